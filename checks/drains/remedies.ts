// The changes that let a stalled drain go on: the smallest first, and last one that cannot fail.

import type { Budget } from "../../src/cluster/inputs/budgets.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import { ref } from "../../src/engine/check.ts";
import { cordonTaint } from "../../src/platform/nodes/node-fit.ts";
import { type Change, type FieldValue, manual, ocIn, ocOn, type Proposal } from "../../src/platform/proposals.ts";
import { drainAttemptSeconds, stopSecondsOf } from "../../src/rehearsal/model/drained-pods.ts";
import type { Model, ModelBudget } from "../../src/rehearsal/model/model.ts";
import { isShortOf, type Stall } from "../../src/rehearsal/simulation/stall.ts";
import { listOf } from "../../src/util/wording.ts";
import { isConfined, type Scaler } from "./scaling.ts";

/** No pod has this label, so a budget that asks for it selects none. */
const setAsideLabel = "upgrade-preflight/set-aside";

export function fixesFor(stall: Stall, model: Model, scaler: Scaler): Proposal[] {
  const { cause, budget: facts, pods, node } = stall;
  if (cause === "overdue") {
    const title = `Let its finalizer's controller finish, or fix the kubelet on ${node.name}`;
    return [manual(title, ocOn("describe", ref("Pod", pods[0].pod)))];
  }
  if (cause === "returns") return forReturningPod(stall);
  if (!facts) return forVirtualMachine(stall);
  const { budget, ruling } = facts;
  if (cause === "overlap") return forOverlap(facts, pods[0].budgets);
  if (cause === "stale") {
    const look = ["oc", "get", "clusteroperator", "kube-controller-manager"];
    return [manual("Check that the controller manager runs", look), ...(ruling ? [] : [setAside(facts)])];
  }
  if (ruling?.remedy) return ruling.remedy;
  if (cause === "sync-failed") {
    const staying = facts.pods.filter(({ start }) => start === "placed").length - pods.length;
    const changes = setMinAvailable(budget, staying);
    return [{ title: "Give the budget a plain number", risk: "downtime", changes }, setAside(facts)];
  }
  const loosened = [...letUnreadyGo(stall, budget, model), ...relaxed(stall, budget), setAside(facts)];
  if (cause === "never") return [...scaler(stall, budget), ...loosened];
  return [cause === "displaced" ? manual(roomFor(stall)) : fixForMissing(stall), ...loosened];
}

/**
 * The disruption controller recounts only one of a pod's budgets when the pod changes, and none when another budget
 * does. One that has fallen behind would stay closed once it is alone, so it is never the one to keep.
 */
function forOverlap(blamed: ModelBudget, all: readonly ModelBudget[]): Proposal[] {
  const choices = [blamed, ...all.filter((other) => other !== blamed && !other.ruling)];
  const [lagging, ...alsoLagging] = choices.filter(({ lagsPods }) => lagsPods);
  const narrow = manual(`Delete PDB ${nameOf((lagging ?? blamed).budget)}, or narrow its selector`);
  if (!lagging) return [narrow, ...choices.map((one) => setAside(one))];
  const sound = choices.filter(({ lagsPods }) => !lagsPods);
  const allButOne = [lagging, ...alsoLagging, ...sound.slice(0, -1)] as const;
  return [narrow, setAside(...allButOne), ...(sound.at(-1) === blamed ? [setAside(...allButOne, blamed)] : [])];
}

function forReturningPod({ pods: [{ pod, workload }] }: Stall): Proposal[] {
  const object = workload?.ref ?? ref("Pod", pod);
  const title = `Narrow its tolerations to leave out ${cordonTaint.key} (and set no nodeName)`;
  const narrow = manual(title, ocOn("edit", object));
  const path = ["spec", "template", "spec", "terminationGracePeriodSeconds"] as const;
  const changes = [{ object, path, seen: stopSecondsOf(pod).most, wanted: drainAttemptSeconds - 30 }];
  // Only a Deployment is sure to replace its pods when their template changes.
  const risk = object.kind === "Deployment" ? "downtime" : "manual";
  return [narrow, { title: `Have it stop within ${drainAttemptSeconds} s, which restarts it`, risk, changes }];
}

function forVirtualMachine({ cause, pods: [{ pod, vm }] }: Stall): Proposal[] {
  if (vm?.remedy) return vm.remedy;
  if (cause !== "unmigratable")
    return [
      manual("Make room for it on another node that offers its CPU and runs virt-handler, or stop it for the update"),
    ];
  const shutDown = JSON.stringify({ spec: { template: { spec: { evictionStrategy: "LiveMigrateIfPossible" } } } });
  const patch = ocIn(pod.metadata.namespace, "patch", "vm", vm?.name ?? "", "--type", "merge", "-p", shutDown);
  return [
    manual("Make it migratable, or stop it for the update"),
    manual("Let drains shut it down, from its next start", patch),
  ];
}

function fixForMissing({ unavailable: [missing] }: Stall): Proposal {
  if (!missing) return manual("Find out why replicas are missing");
  const { pod } = missing.modelPod;
  return manual(`Fix ${nameOf(pod)}`, ocOn("describe", ref("Pod", pod)));
}

function setField(budget: Budget, field: Exclude<keyof Budget["spec"], "selector">, wanted: FieldValue): Change[] {
  const value = budget.spec[field];
  const seen = value === undefined || value === "" ? null : value;
  return seen === wanted ? [] : [{ object: ref("PodDisruptionBudget", budget), path: ["spec", field], seen, wanted }];
}

function setMinAvailable(budget: Budget, minAvailable: number): Change[] {
  return [...setField(budget, "minAvailable", Math.max(0, minAvailable)), ...setField(budget, "maxUnavailable", null)];
}

/** Whatever its figures and its status, the Eviction API asks only the budgets that select the pod. */
function setAside(...all: [ModelBudget, ...ModelBudget[]]): Proposal {
  const objects = all.map(({ budget }) => ref("PodDisruptionBudget", budget));
  const path = ["spec", "selector", "matchLabels", setAsideLabel] as const;
  return {
    title: `Have ${listOf(objects.map(({ name }) => `PDB ${name}`))} select no pod until the update is over`,
    risk: "downtime",
    changes: objects.map((object) => ({ object, path, seen: null, wanted: "true" })),
  };
}

/** A pod that is not ready serves nobody, so its eviction costs nothing. */
function letUnreadyGo({ pods }: Stall, budget: Budget, { modern }: Model): Proposal[] {
  const changes = setField(budget, "unhealthyPodEvictionPolicy", "AlwaysAllow");
  const helps = modern && changes.length > 0 && pods.every(({ health }) => health === "failing");
  return helps ? [{ title: "Let unready pods go", risk: "none", changes }] : [];
}

/** Just enough for this node's pods to go. Where replacements cannot start, each of them needs room in the budget. */
function relaxed(stall: Stall, budget: Budget): Proposal[] {
  const { counts, pods, cause } = stall;
  const { currentHealthy = 0, expectedPods = 0 } = counts ?? {};
  const leaving = cause === "displaced" || pods[0].role === "lost" || isConfined(stall) ? pods.length : 1;
  const staying = Math.max(0, currentHealthy - leaving);
  const usesMaximum = budget.spec.maxUnavailable !== undefined && expectedPods > 0;
  const changes = usesMaximum
    ? setField(budget, "maxUnavailable", expectedPods - staying)
    : setMinAvailable(budget, staying);
  // With no healthy pod, no figure allows an eviction.
  if (currentHealthy === 0 || changes.length === 0) return [];
  return [
    { title: staying > 0 ? "Relax the budget" : "Relax the budget, and accept an outage", risk: "downtime", changes },
  ];
}

function roomFor({ unavailable: [first] }: Stall): string {
  if (first?.modelPod.role === "lost") return "Give the pods a controller";
  if (first?.why.kind === "cannot-pull") return "Make the image available (the images check says how)";
  if (!first?.rejections.length) return "Remove what stops the replacement";
  if (isShortOf("room", first)) return "Add a node or free room on one";
  if (isShortOf("separation", first)) return "Add a node or loosen the pods' placement rules";
  return "Give the pods another node that they may use";
}
