// What to say of a hosted cluster's NodePools: what was taken for granted, and what a stall means there.

import { refsNamed } from "../../src/engine/check.ts";
import { manual } from "../../src/platform/proposals.ts";
import type { Forecast } from "../../src/rehearsal/forecast.ts";
import { isTiedToOldNodes } from "../../src/rehearsal/losses.ts";
import type { Stall } from "../../src/rehearsal/simulation/stall.ts";
import { groupBy } from "../../src/util/collections.ts";
import { listOf } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

const defaults = {
  Replace:
    "replaced one at a time, in any order. Each new node is taken to join first, with only the labels and taints that its whole pool has, and the drain to have no timeout.",
  InPlace: "rebooted in place, one at a time, in any order.",
};

export function nodePoolAssumptions({ model }: Forecast): Found[] {
  const pools = model.pools.flatMap(({ queue }) => queue[0]?.nodePool ?? []);
  return [...groupBy(pools, ({ upgradeType }) => upgradeType)].map(([upgradeType, [first, ...others]]) => {
    const names = [first, ...others].map(({ name }) => name);
    const guessed = [first, ...others].filter(({ isAssumed }) => isAssumed).map(({ name }) => name);
    const guess =
      guessed.length > 0 ? ` Nothing shows the upgradeType of ${listOf(guessed, 3)}; Replace is the usual one.` : "";
    return {
      code: "drains/node-pool-assumed",
      qualifier: upgradeType,
      severity: "note",
      objects: [{ kind: "NodePool", name: first.name }, ...refsNamed("NodePool", names.slice(1))],
      message: `NodePools cannot be read from here. The nodes of ${listOf(names, 3)} were rehearsed as ${defaults[upgradeType]}${guess}`,
      remedy: [
        {
          ...manual("Compare that with spec.management and spec.nodeDrainTimeout, on the management cluster", [
            "oc",
            "get",
            "nodepools",
            "-A",
            "-o",
            "yaml",
          ]),
          elsewhere: true,
        },
      ],
      evidence: { upgradeType, nodePools: names, typeAssumed: guessed },
    };
  });
}

export function nodePoolRemarks({ node, unavailable }: Stall): string[] {
  if (!node.nodePool) return [];
  const gone = [...new Set(unavailable.flatMap(({ lostNode }) => lostNode ?? []))];
  return [
    ...(gone.length > 0 ? [`${listOf(gone, 2)} ${gone.length === 1 ? "has" : "have"} been replaced by then.`] : []),
    "This holds the NodePool's update, not the control plane's.",
    ...(node.successor ? ["With a nodeDrainTimeout, the node is deleted with its pods instead."] : []),
  ];
}

/** For pods that went with their node. A looser budget would only let the next replica be lost too. */
export function lostNodeRemedy({ unavailable }: Stall): string | undefined {
  if (!unavailable.some(({ lostNode, modelPod }) => lostNode && isTiedToOldNodes(modelPod))) return undefined;
  return "Move the pods' data off the nodes' own disks, and select only labels that the NodePool sets. If replicas can rebuild their data, delete each lost PVC and its pod as its node goes.";
}
