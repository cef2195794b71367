import type { Pod } from "../../../cluster/inputs/pods.ts";
import { findNamed, minutesSince } from "../../../cluster/meta.ts";
import { isInFlight } from "../../nodes/nodes.ts";
import { isCrashing, troubleOf } from "../../workloads/pod-trouble.ts";
import type { RuleContext } from "./ruling.ts";

/** Whether a database has a replica that its primary can switch over to, now or once that replica's node is back. */
export function hasStandby(
  primary: Pod,
  replicas: readonly Pod[],
  { inputs, now, rollingSince }: RuleContext,
): boolean {
  return replicas.some((replica) => {
    const node = findNamed(inputs.nodes.items, replica.spec.nodeName);
    if (replica.spec.nodeName === primary.spec.nodeName || (node?.spec.unschedulable && !isInFlight(node)))
      return false;
    const trouble = troubleOf(replica);
    return !trouble || (rollingSince !== undefined && !isCrashing(trouble) && minutesSince(trouble.since, now) < 45);
  });
}
