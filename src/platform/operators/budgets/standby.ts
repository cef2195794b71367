import type { Pod } from "../../../cluster/inputs/pods.ts";
import { isDown } from "./controller.ts";
import { isSetAside, type RuleContext } from "./ruling.ts";

/** Whether a database has a replica that its primary can switch over to, now or once that replica is back. */
export function hasStandby(primary: Pod, replicas: readonly Pod[], context: RuleContext): boolean {
  return replicas.some((replica) => {
    const { nodeName } = replica.spec;
    if (!nodeName && context.rollingSince === undefined) return false;
    return nodeName !== primary.spec.nodeName && !isSetAside(nodeName, context) && !isDown(replica, context);
  });
}
