// A stall as a finding.
import { qualifiedName } from "../../src/cluster/meta.ts";
import { ref } from "../../src/engine/check.ts";
import { type Doubt, doubtAbout, type NewNodeSource } from "../../src/rehearsal/doubts.ts";
import type { Forecast, Obstacle } from "../../src/rehearsal/forecast.ts";
import type { Stall } from "../../src/rehearsal/simulation/stall.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { type Found, linksOf, stallCodes } from "./codes.ts";
import { lostNodeRemedy, nodePoolRemarks } from "./node-pools.ts";
import { fixesFor } from "./remedies.ts";
import type { Scaler } from "./scaling.ts";
import { ownerOf, stallMessage, whyUnavailable } from "./words.ts";

/** What all the stalls of one forecast share. */
interface Setting extends Pick<Forecast, "model" | "variants"> {
  newNodes?: NewNodeSource;
  scaler: Scaler;
}

/** It tells of the first cause that is met. Other causes, on this node or a later one, stand behind it. */
export function stallFinding(obstacle: Obstacle, setting: Setting): Found {
  const all = obstacle.stalls.flatMap((stall) => [stall, ...(stall.behind ?? [])]);
  const byCause = groupBy(all, ({ cause, budget }) => `${cause} ${budget?.index}`);
  const front = findingOf(obstacle, setting);
  if (byCause.size === 1) return front;
  const behind = [...byCause.values()].map((stalls) => findingOf({ ...obstacle, stalls }, setting));
  return { ...front, behind };
}

/** A hosted control plane updates without a drain, so there a stall does not stop the update that is being judged. */
function findingOf({ stalls, certain, met }: Obstacle, setting: Setting): Found {
  const { variants, newNodes } = setting;
  const stall = stalls.find(({ deferred }) => !deferred) ?? stalls[0];
  const { node, pool, position, poolSize, deferred, pods, counts } = stall;
  const odds: Doubt | undefined = met < variants ? { kind: "choices", met, variants } : undefined;
  const doubt = doubtAbout(stall, newNodes) ?? (certain ? undefined : odds);
  const nodes = [...new Set(stalls.map((other) => other.node.name))];
  const workload = pods[0].workload?.ref;
  const later = nodes.filter((name) => name !== node.name);
  return {
    code: doubt ? "drains/may-stall" : stallCodes[stall.cause],
    severity: doubt || deferred || node.nodePool ? "warning" : "blocker",
    objects: [
      ...culpritsOf(stall),
      ...nodes.map((name) => ({ kind: "Node", name })),
      ...(workload && !pods[0].vm ? [workload] : []),
      ...(stall.cause === "overdue" ? [] : pods.map(({ pod }) => ref("Pod", pod))),
    ],
    message: [stallMessage(stall, later, doubt ?? odds), ...nodePoolRemarks(stall)].join(" "),
    remedy: lostNodeRemedy(stall) ?? fixesFor(stall, setting.model, setting.scaler),
    links: linksOf(stall),
    evidence: {
      cause: stallCodes[stall.cause],
      pool,
      node: node.name,
      position,
      poolSize,
      nodes,
      pods: pods.map(({ pod }) => qualifiedName(pod)),
      owner: ownerOf(stall) ?? null,
      workload: workload ?? null,
      ...(counts && {
        disruptionsAllowed: counts.disruptionsAllowed,
        currentHealthy: counts.currentHealthy,
        desiredHealthy: counts.desiredHealthy,
        expectedPods: counts.expectedPods,
      }),
      unavailable: stall.unavailable.map((one) => ({ pod: qualifiedName(one.modelPod.pod), why: whyUnavailable(one) })),
      rehearsals: { stalled: met, total: variants },
    },
  };
}

function culpritsOf({ budget, cause, pods: [{ pod, vm, budgets }] }: Stall): [ObjectRef, ...ObjectRef[]] {
  const own = budgets
    .filter((other) => other !== budget && (cause === "overlap" || !budget))
    .map((other) => ref("PodDisruptionBudget", other.budget));
  if (budget) return [ref("PodDisruptionBudget", budget.budget), ...own];
  return vm
    ? [{ kind: "VirtualMachineInstance", namespace: pod.metadata.namespace, name: vm.name }, ...own]
    : [ref("Pod", pod)];
}
