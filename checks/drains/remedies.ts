// The smallest change that lets a stalled drain go on.

import type { Budget } from "../../src/cluster/inputs/budgets.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import { cordonTaint } from "../../src/platform/nodes/node-fit.ts";
import { customOwnerOf, editCommand } from "../../src/platform/operators/budgets/ruling.ts";
import { countsOf } from "../../src/platform/workloads/budgets.ts";
import { pvcNamesOf } from "../../src/platform/workloads/workloads.ts";
import { drainAttemptSeconds } from "../../src/rehearsal/model/drained-pods.ts";
import { isShortOf, type Stall } from "../../src/rehearsal/simulation/stall.ts";
import { shell } from "../../src/util/wording.ts";

export function remedyFor(stall: Stall): string {
  const { cause, budget: facts, pods, node } = stall;
  const [{ pod, vm }] = pods;
  const { namespace } = pod.metadata;
  if (cause === "overdue")
    return shell`Let its finalizer's controller finish, or fix the kubelet on ${node.name}: oc -n ${namespace} describe pod ${nameOf(pod)}`;
  if (cause === "returns") {
    const { kind, name } = pods[0].workload?.ref ?? { kind: "Pod", name: nameOf(pod) };
    const edit = shell`oc -n ${namespace} edit ${`${kind.toLowerCase()}/${name}`}`;
    return `Narrow its tolerations to leave out ${cordonTaint.key} (and set no nodeName), or have it stop within ${drainAttemptSeconds} s: ${edit}`;
  }
  if (!facts) {
    if (vm?.remedy) return vm.remedy;
    const shutDown = JSON.stringify({ spec: { template: { spec: { evictionStrategy: "LiveMigrateIfPossible" } } } });
    return cause === "unmigratable"
      ? shell`Make it migratable, or stop it for the update. To let drains shut it down, from its next start: oc -n ${namespace} patch vm ${vm?.name ?? ""} --type merge -p ${shutDown}`
      : "Make room for it on another node that offers its CPU and runs virt-handler, or stop it for the update.";
  }
  const { budget, ruling } = facts;
  if (cause === "overlap")
    return shell`Delete ${nameOf(budget)}, or narrow its selector: oc -n ${namespace} edit poddisruptionbudget ${nameOf(budget)}`;
  if (cause === "stale")
    return "Check that the controller manager runs: oc get clusteroperator kube-controller-manager";
  if (ruling?.remedy) return ruling.remedy;
  const owner = customOwnerOf(budget);
  if (owner) return inOwner(stall, editCommand(budget, owner));
  const viaOwner = budget.metadata.ownerReferences.length > 0 ? " (its owner may undo that; change it there)" : "";
  if (cause === "sync-failed")
    return `Give the budget a plain number${viaOwner}: ${setMinAvailable(budget, facts.pods.filter(({ start }) => start === "placed").length - pods.length)}`;
  const relax = `the budget${viaOwner}: ${relaxed(stall, budget)}`;
  if (cause === "never") return scaleUp(stall, budget) ?? `Relax ${relax}`;
  if (cause === "displaced") return `${roomFor(stall)}, or relax ${relax}`;
  const fix = mendMissing(stall);
  if (!pods.every(({ health }) => health === "failing")) return `${fix}, or relax ${relax}`;
  return `${fix}, or let unready pods go${viaOwner}: ${patch(budget, { unhealthyPodEvictionPolicy: "AlwaysAllow" })}`;
}

function mendMissing({ unavailable: [missing] }: Stall): string {
  if (!missing) return "Find out why replicas are missing";
  const { namespace, name } = missing.modelPod.pod.metadata;
  return shell`Fix ${name} (oc -n ${namespace} describe pod ${name})`;
}

/** An operator would put back both a patched budget and a scaled workload. */
function inOwner(stall: Stall, edit: string): string {
  const where = `in its owner, which would undo a patch: ${edit}`;
  if (stall.cause === "sync-failed") return `Give the budget a plain number ${where}`;
  if (stall.cause === "never") return `Add replicas or relax the budget ${where}`;
  return `${stall.cause === "displaced" ? roomFor(stall) : mendMissing(stall)}, or relax the budget ${where}`;
}

function patch({ metadata }: Budget, spec: object): string {
  return shell`oc -n ${metadata.namespace} patch poddisruptionbudget ${metadata.name} --type merge -p ${JSON.stringify({ spec })}`;
}

function setMinAvailable(budget: Budget, minAvailable: number): string {
  return patch(budget, {
    minAvailable: Math.max(0, minAvailable),
    ...(budget.spec.maxUnavailable !== undefined && { maxUnavailable: null }),
  });
}

/** Just enough for this node's pods to go. Where replacements cannot start, each of them needs room in the budget. */
function relaxed(stall: Stall, budget: Budget): string {
  const { counts, pods, cause } = stall;
  const { currentHealthy = 0, expectedPods = 0 } = counts ?? {};
  const staying =
    currentHealthy - (cause === "displaced" || pods[0].role === "lost" || isConfined(stall) ? pods.length : 1);
  const usesMaximum = budget.spec.maxUnavailable !== undefined && expectedPods > 0;
  return usesMaximum ? patch(budget, { maxUnavailable: expectedPods - staying }) : setMinAvailable(budget, staying);
}

function isConfined({ pods, node }: Stall): boolean {
  return pods[0].replacement.eligible.nodes.every((other) => other === node);
}

function scaleUp(stall: Stall, budget: Budget): string | undefined {
  const { pods, counts } = stall;
  const [{ workload, pod }] = pods;
  // A further replica would land on the same node, unless it is only a volume that ties this one down.
  if (isConfined(stall) && (pods.length > 1 || pvcNamesOf(pod).length === 0)) return undefined;
  if (typeof workload?.scale !== "number" || !counts) return undefined;
  const added = [1, 2, 3].find((more) => {
    const total = counts.expectedPods + more;
    return countsOf(budget, { matching: total, healthy: total, scale: total }).disruptionsAllowed > 0;
  });
  const { kind, namespace = "", name } = workload.ref;
  const command = shell`oc -n ${namespace} scale ${`${kind.toLowerCase()}/${name}`} ${`--replicas=${workload.scale + (added ?? 0)}`}`;
  return added
    ? `If it can run with more replicas: ${command}; if not, accept its outage: ${setMinAvailable(budget, counts.currentHealthy - 1)}`
    : undefined;
}

function roomFor({ unavailable: [first] }: Stall): string {
  if (first?.modelPod.role === "lost") return "Give the pods a controller";
  if (first?.why.kind === "cannot-pull") return "Make the image available (the images check says how)";
  if (!first?.rejections.length) return "Remove what stops the replacement";
  if (isShortOf("room", first)) return "Add a node or free room on one";
  if (isShortOf("separation", first)) return "Add a node or loosen the pods' placement rules";
  return "Give the pods another node that they may use";
}
