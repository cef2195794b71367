// Workers drain long after an update starts, so each workload is taken as it will stand once its deploy, restart or
// change of scale is over. One that is stuck on the way stays as it is.

import { isReady, type Pod, pods as podResource } from "../../cluster/inputs/pods.ts";
import type { Controller } from "../../cluster/inputs/workloads.ts";
import { conditionAt, nameOf } from "../../cluster/meta.ts";
import { laterRevision } from "../../platform/workloads/revisions.ts";
import { creationFailureOf } from "../../platform/workloads/workloads.ts";
import { groupBy } from "../../util/collections.ts";
import { type ModelPod, type Owner, ordinalOf } from "./model.ts";

type Scaled = Owner & { object: Controller };

export interface PodMaker {
  /** Adds a pod that does not exist yet. */
  add(pod: Pod): ModelPod;
  replacementOf(pod: Pod, owner: Owner): Pick<ModelPod, "replacement" | "refusal" | "admitted">;
}

const mostAdded = 10_000;

const isScaled = (owner: Owner): owner is Scaled => owner.object !== undefined && owner.manner !== "job";
const isLive = ({ start }: ModelPod): boolean => start === "placed" || start === "pending";
const isFailing = (modelPod: ModelPod): boolean => isLive(modelPod) && modelPod.health === "failing";

export function settleWorkloads(owners: readonly Owner[], maker: PodMaker): void {
  for (const [{ scale, paused }, all] of groupBy(owners.filter(isScaled), ({ workload }) => workload)) {
    const current = all.reduce((a, b) => (laterRevision(a.object, b.object) === a.object ? a : b));
    const old = all.filter((owner) => owner !== current);
    const staysMixed = old.some(({ object }) => object.spec.replicas > 0) && (paused || isStuck(current, all));
    if (current.manner !== "replicas") settleOrdinals(current, maker);
    else if (typeof scale === "number" && !staysMixed) settleReplicas(current, old, scale, maker);
    else for (const owner of all) settleReplicas(owner, [], owner.object.spec.replicas, maker);
  }
}

/** The new pods cannot be made, do not come up, or have no node and no old pod is making way. */
function isStuck(current: Scaled, all: readonly Scaled[]): boolean {
  if (creationFailureOf(current.object) || current.pods.some(isFailing)) return true;
  return (
    current.pods.some(({ pod, start }) => start === "pending" && conditionAt(pod, "PodScheduled", "False")) &&
    !all.some(({ pods }) => pods.some(({ start }) => start === "leaving"))
  );
}

function settleReplicas(current: Scaled, old: readonly Scaled[], replicas: number, maker: PodMaker): void {
  const own = current.pods.filter(isLive);
  if (old.length === 0 && own.length === replicas && current.object.spec.replicas === replicas) return;
  const older = old.flatMap(({ pods }) => pods.filter(isLive));
  const like = (own[0] ?? current.pods[0])?.pod ?? fromTemplate(current);
  // Where the new pods will land is not known, so a working old pod stands for the one that takes over from it.
  const standIns = older.filter((modelPod) => modelPod.start === "placed" && !isFailing(modelPod));
  const kept = new Set([...own.sort(longestKept), ...standIns].slice(0, replicas));
  for (const modelPod of [...own, ...older]) if (!kept.has(modelPod)) modelPod.start = "leaving";
  for (const modelPod of standIns) {
    if (!like || !kept.has(modelPod)) continue;
    const { replacement, refusal, admitted } = maker.replacementOf(like, current);
    Object.assign(modelPod, { replacement, refusal, admitted, pod: relabelled(modelPod.pod, like.metadata.labels) });
  }
  for (const owner of old) rescale(owner, owner.pods.filter(isLive).length);
  rescale(current, replicas - standIns.filter((modelPod) => kept.has(modelPod)).length);

  if (!like || creationFailureOf(current.object)) return;
  // A pod that is leaving has its replacement in the rehearsal.
  const missing = replicas - kept.size - current.pods.filter(({ start }) => start === "leaving").length;
  const names = Array.from({ length: Math.min(missing, mostAdded) }, (_, index) => `${current.ref.name}-new-${index}`);
  addPods(current, like, names, maker);
}

/** A ReplicaSet that scales down deletes unscheduled pods first, then unready ones, then the youngest. */
function longestKept({ pod: a, node: aNode }: ModelPod, { pod: b, node: bNode }: ModelPod): number {
  return (
    Number(!aNode) - Number(!bNode) ||
    Number(isReady(b)) - Number(isReady(a)) ||
    a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp)
  );
}

function settleOrdinals(owner: Scaled, maker: PodMaker): void {
  const { replicas, ordinals, template, updateStrategy } = owner.object.spec;
  const { updateRevision } = owner.object.status;
  const isWanted = (modelPod: ModelPod): boolean =>
    !(ordinalOf(modelPod) < ordinals.start || ordinalOf(modelPod) >= ordinals.start + replicas);
  const waits = owner.pods.some((modelPod) => isFailing(modelPod) && isWanted(modelPod));
  const rolls = !waits && updateRevision !== "" && updateStrategy.type !== "OnDelete";
  for (const modelPod of owner.pods) {
    const { labels } = modelPod.pod.metadata;
    const isOutdated = (labels["controller-revision-hash"] ?? updateRevision) !== updateRevision;
    if (!isWanted(modelPod) && isLive(modelPod) && !(waits && owner.manner === "ordered")) modelPod.start = "leaving";
    else if (rolls && isOutdated && ordinalOf(modelPod) >= ordinals.start + updateStrategy.rollingUpdate.partition)
      modelPod.pod = relabelled(modelPod.pod, { ...labels, ...template?.metadata.labels });
  }
  const like = owner.pods[0]?.pod ?? fromTemplate(owner);
  const present = new Set(owner.pods.map(ordinalOf));
  const names = Array.from({ length: Math.min(replicas, mostAdded) }, (_, offset) => ordinals.start + offset)
    .filter((ordinal) => !present.has(ordinal))
    .map((ordinal) => `${owner.ref.name}-${ordinal}`);
  if (like) addPods(owner, like, names, maker);
}

function addPods(owner: Scaled, like: Pod, names: readonly string[], maker: PodMaker): void {
  if (names.length === 0 || owner.object.metadata.deletionTimestamp) return;
  // A pod that has yet to run will fare like its siblings.
  const placed = owner.pods.filter(({ start }) => start === "placed");
  const health = placed.length > 0 && placed.every(isFailing) ? "failing" : "healthy";
  for (const name of names) maker.add(sibling(like, name, "")).health = health;
}

function rescale(owner: Scaled, replicas: number): void {
  owner.object = { ...owner.object, spec: { ...owner.object.spec, replicas } };
}

function relabelled(pod: Pod, labels: Pod["metadata"]["labels"]): Pod {
  return { ...pod, metadata: { ...pod.metadata, labels } };
}

/** Older captures lack a template's labels, and without them its budget cannot be told. */
function fromTemplate({ ref, object }: Scaled): Pod | undefined {
  const { template } = object.spec;
  if (!template || Object.keys(template.metadata.labels).length === 0) return undefined;
  const ownerReferences = [{ kind: ref.kind, name: ref.name, controller: true }];
  const metadata = { name: ref.name, namespace: ref.namespace, labels: template.metadata.labels, ownerReferences };
  return { ...podResource.schema.parse({ metadata }), spec: template.spec };
}

export function sibling(pod: Pod, name: string, nodeName: string): Pod {
  const volumes = pod.spec.volumes.map((volume) => {
    const claimName = volume.persistentVolumeClaim?.claimName;
    return claimName?.endsWith(`-${nameOf(pod)}`)
      ? { ...volume, persistentVolumeClaim: { claimName: claimName.slice(0, -nameOf(pod).length) + name } }
      : volume;
  });
  return {
    ...pod,
    metadata: { ...pod.metadata, name, deletionTimestamp: "", finalizers: [] },
    spec: { ...pod.spec, nodeName, volumes },
  };
}
