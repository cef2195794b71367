// Whether more replicas would open a budget, and whether they could start.

import type { Budget } from "../../src/cluster/inputs/budgets.ts";
import type { PodSpec } from "../../src/cluster/inputs/pod-spec.ts";
import { findIn, findNamed, nameOf } from "../../src/cluster/meta.ts";
import { fieldShortfall } from "../../src/cluster/reading.ts";
import { chargesOf, quotaLimits } from "../../src/platform/admission/quotas.ts";
import type { Proposal } from "../../src/platform/proposals.ts";
import { countsOf } from "../../src/platform/workloads/budgets.ts";
import { paceOf } from "../../src/platform/workloads/platform-workloads.ts";
import { pvcNamesOf } from "../../src/platform/workloads/workloads.ts";
import type { Model, ModelPod, RehearsalInputs } from "../../src/rehearsal/model/model.ts";
import { type ClusterState, type SimPod, simPodOf } from "../../src/rehearsal/simulation/cluster-state.ts";
import { filterFor } from "../../src/rehearsal/simulation/filters.ts";
import { Simulation } from "../../src/rehearsal/simulation/simulation.ts";
import type { Stall } from "../../src/rehearsal/simulation/stall.ts";
import { Variant } from "../../src/rehearsal/simulation/variants.ts";
import type { ObjectRef } from "../../src/report/report.ts";

/** Gives nothing for a workload that cannot run more replicas. */
export type Scaler = (stall: Stall, budget: Budget) => Proposal[];

export function isConfined({ pods, node }: Stall): boolean {
  return pods[0].replacement.eligible.nodes.every((other) => other === node);
}

export function scalerFor(inputs: RehearsalInputs, model: Model): Scaler {
  const limitsIn = quotaLimits(inputs);
  let today: ClusterState | undefined;

  return (stall, budget) => {
    const { counts, pods } = stall;
    const [first] = pods;
    const { workload, pod } = first;
    if (typeof workload?.scale !== "number" || !counts || first.refusal || first.owner?.refusal) return [];
    // Pods that cannot leave the node need a further replica each.
    const leaving = isConfined(stall) ? pods.length : 1;
    const added = [1, 2, 3].find((more) => {
      const total = counts.expectedPods + more;
      return countsOf(budget, { matching: total, healthy: total, scale: total }).disruptionsAllowed >= leaving;
    });
    if (!added) return [];

    const { namespace } = pod.metadata;
    const further = { ...pod, spec: { ...pod.spec, nodeName: "", volumes: sharedVolumesOf(first) } };
    const claims = pvcNamesOf(further).map((name) => findIn(inputs.pvcs.items, namespace, name));
    if (!claims.every((claim) => claim?.spec.accessModes.some((mode) => mode.endsWith("Many")))) return [];
    const limits = limitsIn(namespace, findNamed(inputs.namespaces.items, namespace));
    const charges = chargesOf(pod.spec, limits).map(({ limit, amount }) => ({ limit, amount: added * amount }));
    if (charges.some(({ limit, amount }) => amount > limit.spare)) return [];
    today ??= new Simulation(model, new Variant(0)).state;
    if (!fitElsewhere(today, model.newPod(further), added, stall)) return [];

    const wanted = workload.scale + added;
    const isSafe = runsTwiceInRollouts(workload.ref, inputs);
    return [
      {
        title: `Run ${wanted} replicas${isSafe ? "" : " if they can work side by side"}`,
        risk: isSafe ? "none" : "manual",
        changes: [{ object: workload.ref, path: ["spec", "replicas"], seen: workload.scale, wanted }],
        charges,
      },
    ];
  };
}

/** A StatefulSet makes each replica its own claims, and calls them after the pod. */
function sharedVolumesOf({ pod, workload }: ModelPod): PodSpec["volumes"] {
  const isOwn = (claim = ""): boolean => workload?.ref.kind === "StatefulSet" && claim.endsWith(`-${nameOf(pod)}`);
  return pod.spec.volumes.filter(({ persistentVolumeClaim }) => !isOwn(persistentVolumeClaim?.claimName));
}

/** On the stalled node, a further replica would only have to leave too. */
function fitElsewhere(state: ClusterState, replica: ModelPod, copies: number, { node }: Stall): boolean {
  const placed: SimPod[] = [];
  while (placed.length < copies) {
    const pod = simPodOf(replica, true);
    const filter = filterFor(state, pod);
    const host = replica.requirements.unplaceable
      ? undefined
      : state.hosts.find((one) => one.exists && one.node !== node && !filter(one));
    if (!host) break;
    state.bind(pod, host);
    placed.push(pod);
  }
  for (const pod of placed) state.unbind(pod);
  return placed.length === copies;
}

/** Then its authors have already made two copies work side by side. */
function runsTwiceInRollouts(ref: ObjectRef, { deployments }: RehearsalInputs): boolean {
  const spec = ref.kind === "Deployment" && findIn(deployments.items, ref.namespace ?? "", ref.name)?.spec;
  if (!spec || fieldShortfall(deployments, "spec.strategy.type")) return false;
  return paceOf({ ref, strategy: spec.strategy }, spec.replicas).surge > 0;
}
