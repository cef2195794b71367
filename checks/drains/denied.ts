// Evictions that an operator's webhook denies for good. Where the pod has a budget, the rehearsal reports that instead.

import { ref } from "../../src/engine/check.ts";
import { rollingSince } from "../../src/platform/nodes/rollout.ts";
import { brokerDenial, drainCleaner, isBroker } from "../../src/platform/operators/budgets/strimzi.ts";
import type { Forecast } from "../../src/rehearsal/forecast.ts";
import type { RehearsalInputs } from "../../src/rehearsal/model/model.ts";
import type { Found } from "./codes.ts";
import { podNames } from "./words.ts";

export function deniedEvictions(inputs: RehearsalInputs, { likeliest }: Forecast, now: number): Found[] {
  const denied = likeliest.turns.flatMap(({ node, pool, moves }) =>
    moves
      .filter(({ modelPod }) => modelPod.node === node && modelPod.budgets.length === 0 && isBroker(modelPod.pod))
      .map(({ modelPod }) => ({ modelPod, node, stopsUpdate: !pool.paused && !node.nodePool })),
  );
  if (denied.length === 0) return [];
  const denial = brokerDenial({ inputs, now, rollingSince: rollingSince(inputs, now), podsIn: () => [] });
  if (!denial) return [];
  const brokers = [...new Set(denied.map(({ modelPod }) => modelPod))];
  const nodes = [...new Set(denied.map(({ node }) => node.name))];
  return [
    {
      code: "drains/eviction-denied",
      severity: denied.some(({ stopsUpdate }) => stopsUpdate) ? "blocker" : "warning",
      objects: [
        { kind: "ValidatingWebhookConfiguration", name: drainCleaner },
        ...brokers.map(({ pod }) => ref("Pod", pod)),
      ],
      message: `The drain of ${nodes[0]} would never finish. ${podNames(brokers)} cannot be evicted, even with no PDB: ${denial.reason}.`,
      remedy: denial.remedy,
      evidence: { nodes, pods: brokers.length },
    },
  ];
}
