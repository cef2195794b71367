// A node in flight is excused from much, but not for ever: with its daemon dead, nothing reports that it is stuck.

import type { Node } from "../../src/cluster/inputs/nodes.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import { ref, wholeMinutes } from "../../src/engine/check.ts";
import { badCondition } from "../../src/platform/nodes/nodes.ts";
import type { NodeWait } from "../../src/platform/progress/pools.ts";
import { manual, ocIn, type Proposal } from "../../src/platform/proposals.ts";
import { duration } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

const namespace = "openshift-machine-config-operator";

export function stuckUpdate({ node, pool, step, pace, minutes }: NodeWait): Found | undefined {
  // One that is degraded or NotReady has a finding of its own.
  if (pace === "usual" || pace === "unknown" || step === "degraded" || badCondition(node, "Ready")) return undefined;
  const state = {
    picked: "was picked for its update, which has not begun",
    draining: "has not finished its drain",
    rebooting: "is drained, and has not finished its OS update and reboot",
    returning: "is updated, and has not been put back in service",
  }[step];
  const controllerLog = ocIn(namespace, "logs", "deployment/machine-config-controller");
  const controllerFix = step === "draining" ? "Free the pod that cannot be evicted. It is named in" : "See why";
  return {
    code: "nodes/update-stuck",
    severity: pace === "stuck" ? "blocker" : "warning",
    objects: [ref("Node", node), ...(pool ? [ref("MachineConfigPool", pool)] : [])],
    message: `${nameOf(node)} ${state}, with no progress for ${duration(minutes)}. It holds a slot of ${pool ? `the ${nameOf(pool)} pool` : "its NodePool"}, with no error.`,
    remedy: !pool
      ? [
          {
            ...manual("Look at the NodePool, on the management cluster", ["oc", "get", "nodepools", "-A"]),
            elsewhere: true,
          },
        ]
      : step === "draining" || step === "returning"
        ? [manual(controllerFix, controllerLog)]
        : machineConfigLogs(node),
    evidence: { minutes: wholeMinutes(minutes), step },
  };
}

export function machineConfigLogs(node: Node): Proposal[] {
  const pods = ocIn(namespace, "get", "pods", "--field-selector", `spec.nodeName=${nameOf(node)}`);
  return [manual("Read the log of its machine-config-daemon pod", pods)];
}
