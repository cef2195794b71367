// A pool that has a config to roll out, and does nothing about it.
import { nameOf } from "../../src/cluster/meta.ts";
import { ref, wholeMinutes } from "../../src/engine/check.ts";
import type { PoolWait } from "../../src/platform/progress/pools.ts";
import { manual, ocIn } from "../../src/platform/proposals.ts";
import { count, duration } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

export function stuckRollout({ pool, left, pace, minutes }: PoolWait): Found | undefined {
  if (pace === "usual" || !Number.isFinite(minutes)) return undefined;
  const controllerLog = ocIn("openshift-machine-config-operator", "logs", "deployment/machine-config-controller");
  const builds = manual("If it has an OS image of its own, see whether the build failed", [
    "oc",
    "get",
    "machineosbuilds",
  ]);
  return {
    code: "pools/update-stuck",
    severity: pace === "stuck" ? "blocker" : "warning",
    objects: [ref("MachineConfigPool", pool)],
    message:
      left > 0
        ? `The ${nameOf(pool)} pool has ${count(left, "node")} left to update, and has picked none for ${duration(minutes)}.`
        : `Every node of the ${nameOf(pool)} pool has had its new config for ${duration(minutes)}, and the pool is still not Updated.`,
    remedy: [manual("See why", controllerLog), ...(left > 0 ? [builds] : [])],
    evidence: { minutes: wholeMinutes(minutes), nodesLeft: left },
  };
}
