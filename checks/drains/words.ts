// The English for the rehearsal's decisions. Nothing reads it back.
import { controllerOf, nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import type { AdmissionRefusal } from "../../src/platform/admission/admission.ts";
import { refusalText } from "../../src/platform/admission/refusal-text.ts";
import { troubleOf } from "../../src/platform/workloads/pod-trouble.ts";
import type { Doubt } from "../../src/rehearsal/doubts.ts";
import { drainAttemptSeconds, stopSecondsOf } from "../../src/rehearsal/model/drained-pods.ts";
import type { ModelPod } from "../../src/rehearsal/model/model.ts";
import type { CannotPull, NotCreated, SyncFailure, Unplaceable } from "../../src/rehearsal/model/reasons.ts";
import type { RejectingNodes, Stall, UnavailablePod } from "../../src/rehearsal/simulation/stall.ts";
import { excerpt, listOf } from "../../src/util/wording.ts";

type Decision = NotCreated | CannotPull | Unplaceable | SyncFailure | Doubt;

const notAdmitted = (refusal: AdmissionRefusal): string => `its replacement would be refused: ${refusalText(refusal)}`;

const phrases: { [Kind in Decision["kind"]]: (decision: Decision & { kind: Kind }) => string } = {
  "no-controller": () => "it has no controller, so nothing replaces it",
  "not-replaced": () => "it is not replaced",
  "job-failed": () => "its Job has run out of retries",
  "operator-down": ({ message }) => `nothing replaces it, as ${message}`,
  "awaits-uncordon": () => "it returns only when its node is uncordoned",
  "awaits-ordinal": ({ pod }) => `its StatefulSet recreates it only once ${pod} is ready`,
  "selector-conflict": notAdmitted,
  scc: notAdmitted,
  "limit-range": notAdmitted,
  "quota-unspecified": notAdmitted,
  quota: notAdmitted,
  refused: ({ message }) => `its replacement would be refused: ${message}`,
  "cannot-pull": ({ image }) => `its replacement cannot pull ${excerpt(image)}`,
  "may-pull": () => "The pull may yet succeed, or the node may hold the image; that cannot be known.",
  "pvc-missing": ({ pvc }) => `its PVC ${pvc} does not exist`,
  "pvc-deleted": ({ pvc }) => `its PVC ${pvc} is being deleted`,
  unschedulable: ({ message }) => message,
  "no-scale": ({ workload }) => `${workload.kind} ${workload.name} has no replica count to measure it against`,
  reported: ({ message }) => message,
  orphan: ({ pod }) => `The owner of ${pod} no longer exists, so its pods may be collected first.`,
  "custom-scheduler": ({ name }) => `Its scheduler, ${name}, may decide otherwise.`,
  "stops-sooner": () => "It may stop well within its grace period; that cannot be known.",
  "lands-elsewhere": () => "The drain ends if the scheduler picks another node, but it favours the emptiest.",
  operator: ({ message }) => message,
  autoscaler: () => "The cluster autoscaler might add a node in time; that cannot be known.",
  "node-pool": () => "A NodePool with autoScaling might add a node in time; that cannot be known.",
  choices: ({ met, variants }) =>
    `That depends on the scheduler's choices: it happens in ${met} of ${variants} rehearsals.`,
};

function phrase<Kind extends Decision["kind"]>(decision: Decision & { kind: Kind }): string {
  return phrases[decision.kind](decision);
}

/** In the manner of the scheduler's own message. */
export function rejectedBy({ rejection, nodes }: RejectingNodes): string {
  const [is, has, does, lacks, its] =
    nodes.length === 1 ? ["is", "has", "does", "lacks", "its"] : ["are", "have", "do", "lack", "their"];
  const predicates = {
    none: `${has} room`,
    down: `${is} down`,
    cordoned: `${is} cordoned`,
    "node-name": `${is} not the node that it names`,
    "node-affinity": `${does} not match its node selector or affinity`,
    "volume-affinity": "cannot reach its volume",
    "pvc-in-use": "cannot share its ReadWriteOncePod volume",
    "pod-limit": `${has} ${its} limit of pods`,
    "volume-limit": `${has} ${its} limit of volumes`,
    "host-port": `${has} its host port in use`,
    affinity: `${lacks} the pods that its affinity wants`,
    "anti-affinity": `${is} ruled out by pod anti-affinity`,
    spread: "would break its topology spread",
    taint: `${has} the taint ${rejection?.name}`,
    resource: `${lacks} ${rejection?.name}`,
    "topology-label": `${has} no label ${rejection?.name}`,
  };
  return `${nodes.length === 1 ? nodes[0] : `${nodes.length} nodes`} ${predicates[rejection?.kind ?? "none"]}`;
}

export function whyUnavailable({ modelPod, why, rejections }: UnavailablePod): string {
  if (why.kind === "not-ready") return `it ${troubleOf(modelPod.pod)?.text ?? "would not become ready"}`;
  if (why.kind !== "no-node") return phrase(why);
  const detail = why.unplaceable ? phrase(why.unplaceable) : listOf(rejections.map(rejectedBy), 6);
  return `no node can take ${why.isReplacement ? "its replacement" : "it"} (${detail})`;
}

export function podNames(pods: readonly ModelPod[]): string {
  const names = pods.map(({ pod }) => qualifiedName(pod));
  return listOf(names, 3);
}

export function whereItStops({ pool, node, position, poolSize }: Stall, inDoubt: boolean): string {
  if (poolSize === 0) return `update ${inDoubt ? "may" : "would"} stop at ${node.name}`;
  return `${pool} pool ${inDoubt ? "may" : "would"} stop at ${node.name}, node ${position} of ${poolSize}`;
}

/** `later` are the other nodes that the same obstacle holds. */
export function stallMessage(stall: Stall, later: readonly string[], doubt: Doubt | undefined): string {
  const { cause, deferred, pods, unavailable } = stall;
  const [{ workload, vm }] = pods;
  const missing = (one: UnavailablePod): string =>
    `${nameOf(one.modelPod.pod)} ${one.displaced ? "would be" : "is"} unavailable: ${whyUnavailable(one)}.`;
  const sentences = [
    `${deferred ? "Once unpaused, the" : "The"} ${whereItStops(stall, doubt !== undefined)}.`,
    `${podNames(pods)} ${cause === "overdue" ? "does not go away" : cause === "returns" ? "would keep coming back" : "cannot be evicted"}: ${reasonFor(stall)}.`,
    workload && !vm && `The pod's owner is ${workload.ref.kind} ${workload.ref.name}.`,
    ...unavailable.slice(0, 2).map(missing),
    later.length > 0 && `The same holds for ${listOf(later)}.`,
    doubt && phrase(doubt),
  ];
  return sentences.filter(Boolean).join(" ");
}

export function ownerOf({ budget }: Stall): string | undefined {
  const owner = budget && (controllerOf(budget.budget) ?? budget.budget.metadata.ownerReferences[0]);
  return budget?.ruling?.operator ?? (owner && `${owner.kind} ${owner.name}`);
}

function reasonFor(stall: Stall): string {
  const { cause, budget, counts, pods } = stall;
  const [{ pod, vm, budgets, workload }] = pods;
  if (cause === "overdue")
    return `it should have ended at ${pod.metadata.deletionTimestamp}${pod.metadata.finalizers.length > 0 ? `, and has the finalizer ${listOf(pod.metadata.finalizers)}` : ""}`;
  if (cause === "returns") {
    const { least, most } = stopSecondsOf(pod);
    const takes = least > drainAttemptSeconds ? `takes ${least} s` : `may take ${most} s`;
    return `it tolerates the cordon and ${takes} to stop, so each ${drainAttemptSeconds} s attempt to drain times out, and the next finds its replacement on the node`;
  }
  if (!budget || !counts) {
    const why = cause === "unmigratable" ? ` (${vm?.reason || "it is not reported as migratable"})` : "";
    return `virtual machine ${vm?.name} must live-migrate, and cannot${why}`;
  }
  const owner = ownerOf(stall);
  const named = `PDB ${qualifiedName(budget.budget)}${owner ? `, which ${owner} owns,` : ""}`;
  if (cause === "overlap")
    return `PDBs ${listOf(budgets.map((other) => qualifiedName(other.budget)))} all select it, and the Eviction API refuses such a pod whatever they allow`;
  if (budget.ruling?.stance === "holds") return `${named} stays closed because ${budget.ruling.reason}`;
  if (cause === "sync-failed" && counts.failure)
    return `${named} cannot be worked out, and so allows nothing (${phrase(counts.failure)})`;
  if (cause === "stale") return `the status of ${named} is not being kept up to date, and evictions go by it`;
  if (counts.expectedPods === 0)
    return `${named} expects no pods, and so allows nothing: ${workload ? "it sets neither minAvailable nor maxUnavailable" : "its pods have no controller to count replicas of"}`;
  const wants = `${named} wants ${counts.desiredHealthy} of ${Math.max(counts.expectedPods, counts.currentHealthy + stall.unavailable.length)} pods available`;
  return cause === "never"
    ? wants
    : `${wants}, and ${cause === "displaced" ? "by then has" : "has"} ${counts.currentHealthy}`;
}
