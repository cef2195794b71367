// Cordons and pauses that a controller set for work of its own. Lifting one defeats that work, or does not last.
import { type Node, sriovStateAnnotations } from "../../cluster/inputs/nodes.ts";
import type { Pool } from "../../cluster/inputs/pools.ts";
import { nameOf } from "../../cluster/meta.ts";
import { isDrainRequested } from "../nodes/nodes.ts";
import { manual, type Proposal } from "../proposals.ts";

/** The second is from before the operator moved to medik8s. */
const maintenanceTaints = ["medik8s.io/drain", "kubevirt.io/drain"];

function leaveToSriov(what: string): Proposal {
  const title = `Leave ${what} to the SR-IOV operator, which lifts it when it is done. If that does not happen, see which node holds it up`;
  return manual(title, ["oc", "get", "sriovnetworknodestates", "-A"]);
}

/** What to do in place of an uncordon. */
export function cordonHold(node: Node): Proposal | undefined {
  const name = nameOf(node);
  if (node.spec.taints.some(({ key }) => maintenanceTaints.includes(key)))
    return manual(`Delete the NodeMaintenance that holds ${name}, once its work is done. Find it`, [
      "oc",
      "get",
      "nodemaintenance",
      "-o",
      "yaml",
    ]);
  if (isDrainRequested(node)) {
    const title = `Get the update of ${name} to finish: the machine-config operator keeps it cordoned until then. Start with`;
    return manual(title, ["oc", "describe", "node", name]);
  }
  const isSriovs = sriovStateAnnotations.some((key) => (node.metadata.annotations[key] || "Idle") !== "Idle");
  return isSriovs ? leaveToSriov(`the cordon of ${name}`) : undefined;
}

/** What to do in place of an unpause. */
export function pauseHold(pool: Pool): Proposal | undefined {
  const { name, annotations, managedFields } = pool.metadata;
  if (annotations[sriovStateAnnotations[0]] === "Paused") return leaveToSriov(`the pause of the ${name} pool`);
  // The machine-config operator is listed as a pool's creator, and SR-IOV says above whether it still needs its pause.
  const holder = managedFields
    .filter(({ fieldsV1 }) => fieldsV1["f:spec"]["f:paused"])
    .find(({ manager }) => /controller|operator|^manager$/.test(manager) && !/^(machine-config|sriov)/.test(manager));
  return holder && manual(`Have ${holder.manager}, which paused the ${name} pool, lift its pause`);
}
