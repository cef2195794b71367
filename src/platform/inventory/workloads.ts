// How many pods each workload wants, and how many are ready. Pods decide; a controller's status stands in without them.
import type { TextMap } from "../../cluster/fields.ts";
import { containerStatusesOf, isFinished, isTerminating, type Pod } from "../../cluster/inputs/pods.ts";
import type { VirtualMachine } from "../../cluster/inputs/virtual-machines.ts";
import type { Controller } from "../../cluster/inputs/workloads.ts";
import { conditionAt, conditionOf, controllerOf, type KubeObject, minutesSince, nameOf } from "../../cluster/meta.ts";
import { ObjectIndex } from "../../cluster/object-index.ts";
import { covers, fieldShortfall, type Reading } from "../../cluster/reading.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import type { ObjectRef } from "../../report/report.ts";
import { cached, groupBy } from "../../util/collections.ts";
import { crashes, isCrashing, troubleOf } from "../workloads/pod-trouble.ts";
import { deployedReplicas, laterRevision } from "../workloads/revisions.ts";
import { creationFailureOf, workloadOf } from "../workloads/workloads.ts";

export const controllerInputs = [
  "deployments",
  "statefulSets",
  "daemonSets",
  "replicationControllers",
  "virtualMachines",
  "virtualMachineInstances",
] as const;
export const availabilityInputs = ["pods", "replicaSets", ...controllerInputs] as const;
export type AvailabilityInputs = Pick<Inputs, (typeof availabilityInputs)[number]>;

export type Named = Required<ObjectRef>;

export interface Workload {
  ref: Named;
  /** Undefined where only its pods show it, or a VM is started by hand. */
  wanted?: number;
  /** Undefined if neither its pods nor its status were read. */
  ready?: number;
  /** Its own object was read. */
  isDeclared?: true;
  /** Those that have not succeeded. */
  pods: Pod[];
  /** What its pods would have. */
  labels?: TextMap;
  /** Its controller's own words on why it runs no pod. */
  complaint?: string;
}

/** As `Deployment shop/web`. */
export function keyOf({ kind, namespace, name }: Named): string {
  return `${kind} ${namespace}/${name}`;
}

/** The input that would show the workload's own object. Other operators' kinds have none. */
export function declaringInput(inputs: AvailabilityInputs, kind: string): Reading<unknown> | undefined {
  const byKind: Record<string, Reading<unknown>> = {
    Deployment: inputs.deployments,
    ReplicaSet: inputs.replicaSets,
    StatefulSet: inputs.statefulSets,
    DaemonSet: inputs.daemonSets,
    DeploymentConfig: inputs.replicationControllers,
    ReplicationController: inputs.replicationControllers,
    VirtualMachine: inputs.virtualMachines,
  };
  return Object.hasOwn(byKind, kind) ? byKind[kind] : undefined;
}

const known = new WeakMap<object, Map<string, Workload>>();

/** By key. Several checks ask, and the pods are gone through once. */
export function workloadsIn(inputs: AvailabilityInputs, now: number): ReadonlyMap<string, Workload> {
  const workloads = known.get(inputs) ?? collect(inputs, now);
  known.set(inputs, workloads);
  return workloads;
}

function collect(inputs: AvailabilityInputs, now: number): Map<string, Workload> {
  const workloads = new Map<string, Workload>();
  const at = (ref: Named): Workload => cached(workloads, keyOf(ref), () => ({ ref, pods: [] }));
  const ownerOf = podOwners(inputs);
  for (const pod of inputs.pods.items) {
    const owner = pod.status.phase === "Succeeded" ? undefined : ownerOf(pod);
    if (owner) at(owner).pods.push(pod);
  }
  for (const [ref, object, facts] of declared(inputs)) {
    Object.assign(at(ref), { isDeclared: true, ...facts }, object.metadata.deletionTimestamp && { wanted: 0 });
  }
  for (const set of inputs.replicaSets.items) {
    const complaint = set.spec.replicas > 0 && creationFailureOf(set)?.message;
    const workload = complaint && workloads.get(keyOf(topOf("ReplicaSet", set)));
    if (workload) workload.complaint = complaint;
  }
  for (const workload of workloads.values()) {
    const ready = workload.pods.filter((pod) => !troubleOf(pod) && !crashes(pod, now)).length;
    // A guest can be down in a pod that is up.
    if (workload.ref.kind === "VirtualMachine" && workload.ready !== undefined) continue;
    if (covers(inputs.pods, workload.ref.namespace)) workload.ready = ready;
    else if (ready > 0) workload.ready ??= ready;
  }
  return workloads;
}

function refOf(kind: string, { metadata: { namespace, name } }: KubeObject): Named {
  return { kind, namespace, name };
}

/** A revision stands for whatever controls it. */
function topOf(kind: string, object: KubeObject): Named {
  const owner = controllerOf(object);
  return owner ? { kind: owner.kind, namespace: object.metadata.namespace, name: owner.name } : refOf(kind, object);
}

/** Their pods are meant to end, or are the control plane's, which its operators answer for. */
const notWorkloads = ["Job", "Build", "TaskRun", "Workflow", "ConfigMap"];

function podOwners(inputs: AvailabilityInputs): (pod: Pod) => Named | undefined {
  const revisions = new Map([
    ["ReplicaSet", new ObjectIndex(inputs.replicaSets.items)],
    ["ReplicationController", new ObjectIndex(inputs.replicationControllers.items)],
  ]);
  const deployments = new ObjectIndex(inputs.deployments.items);
  return (pod) => {
    const guess = workloadOf(pod);
    if (!guess || notWorkloads.includes(guess.kind)) return undefined;
    const { namespace, labels } = pod.metadata;
    const { kind = "", name = "" } = controllerOf(pod) ?? {};
    const revision = revisions.get(kind)?.get(namespace, name);
    if (revision) return topOf(kind, revision);
    if (kind === "VirtualMachineInstance") return { ...guess, kind: "VirtualMachine" };
    if (kind === "ReplicationController" && labels.deploymentconfig)
      return { kind: "DeploymentConfig", namespace, name: labels.deploymentconfig };
    const deployment = kind === "ReplicaSet" && deployments.get(namespace, name.replace(/-[^-]+$/, ""));
    return deployment ? refOf("Deployment", deployment) : guess;
  };
}

type Facts = Pick<Workload, "wanted" | "ready" | "labels" | "complaint">;

function* declared(inputs: AvailabilityInputs): Generator<[Named, KubeObject, Facts]> {
  const { deployments, statefulSets, daemonSets, replicationControllers } = inputs;
  const scaled = [
    ["Deployment", deployments.items, fieldShortfall(deployments, "status.readyReplicas")],
    ["StatefulSet", statefulSets.items, fieldShortfall(statefulSets, "status.readyReplicas")],
  ] as const;
  for (const [kind, items, lacksStatus] of scaled) {
    for (const one of items) {
      const ready = lacksStatus ? undefined : one.status.readyReplicas;
      yield [refOf(kind, one), one, { wanted: one.spec.replicas, ready, labels: one.spec.template?.metadata.labels }];
    }
  }

  const lacksCounts = fieldShortfall(daemonSets, "status.numberReady");
  for (const one of daemonSets.items) {
    const { desiredNumberScheduled, currentNumberScheduled, numberReady } = one.status;
    const wanted = lacksCounts ? currentNumberScheduled : desiredNumberScheduled;
    const ready = lacksCounts ? undefined : numberReady;
    // Nobody scales a DaemonSet, so one that finds no node is not known to be stopped on purpose.
    yield [
      refOf("DaemonSet", one),
      one,
      { wanted: wanted || undefined, ready, labels: one.spec.template?.metadata.labels },
    ];
  }

  yield* declaredByRevisions("ReplicationController", replicationControllers);
  yield* declaredByRevisions("ReplicaSet", inputs.replicaSets);
  yield* declaredMachines(inputs);
}

/** A DeploymentConfig, an Argo Rollout and the like, whose own objects are not read, or a revision that stands alone. */
function* declaredByRevisions(kind: string, reading: Reading<Controller>): Generator<[Named, KubeObject, Facts]> {
  const lacksReady = fieldShortfall(reading, "status.readyReplicas");
  const own = reading.items.filter((one) => controllerOf(one)?.kind !== "Deployment");
  for (const revisions of groupBy(own, (one) => keyOf(topOf(kind, one))).values()) {
    const latest = revisions.reduce(laterRevision);
    const ready = lacksReady ? undefined : revisions.reduce((sum, { status }) => sum + status.readyReplicas, 0);
    const [labels, complaint] = [latest.spec.template?.metadata.labels, creationFailureOf(latest)?.message];
    // After a rollout was aborted, an older revision is the one that serves.
    const wanted = Math.max(...revisions.map(deployedReplicas));
    yield [topOf(kind, latest), latest, { wanted, ready, labels, complaint }];
  }
}

function* declaredMachines(inputs: AvailabilityInputs): Generator<[Named, KubeObject, Facts]> {
  const machines = new ObjectIndex(inputs.virtualMachines.items);
  const instances = new ObjectIndex(inputs.virtualMachineInstances.items);
  for (const machine of inputs.virtualMachines.items) {
    const { namespace } = machine.metadata;
    if (instances.get(namespace, nameOf(machine))) continue;
    const ready = Number(!covers(inputs.virtualMachineInstances, namespace) && machine.status.ready);
    const complaint = machine.status.printableStatus || undefined;
    yield [refOf("VirtualMachine", machine), machine, { wanted: wantedOf(machine), ready, complaint }];
  }
  for (const instance of inputs.virtualMachineInstances.items) {
    const machine = machines.get(instance.metadata.namespace, nameOf(instance));
    const condition = conditionOf(instance, "Ready");
    // An older capture has no phase.
    const runs = ["Running", ""].includes(instance.status.phase);
    const ready = runs && (condition ? condition.status === "True" : instance.status.phase === "Running");
    const isStopped =
      conditionAt(instance, "Paused", "True")?.reason === "PausedByUser" || (machine && wantedOf(machine) === 0);
    const complaint = condition?.message || machine?.status.printableStatus || instance.status.phase || undefined;
    const facts = { wanted: isStopped ? 0 : 1, ready: Number(ready), complaint };
    yield [refOf("VirtualMachine", instance), machine ?? instance, facts];
  }
}

/** Under the other strategies, a machine that is off may have been shut down by its owner or by a drain. */
function wantedOf({ spec: { running, runStrategy }, status }: VirtualMachine): number | undefined {
  if (running === false || runStrategy === "Halted") return 0;
  return running || runStrategy === "Always" || /Err|BackOff/.test(status.printableStatus) ? 1 : undefined;
}

const youngMinutes = 10;

/** A young pod that is on its way, and has not yet been ready. */
function isStarting(pod: Pod, now: number): boolean {
  const trouble = troubleOf(pod);
  if (!trouble || isCrashing(trouble) || minutesSince(pod.metadata.creationTimestamp, now) >= youngMinutes)
    return false;
  if (
    conditionAt(pod, "PodScheduled", "False") ||
    containerStatusesOf(pod).some(({ restartCount }) => restartCount > 1)
  )
    return false;
  const placedAt = conditionAt(pod, "PodScheduled", "True")?.lastTransitionTime || pod.metadata.creationTimestamp;
  return trouble.state !== "unready" || Date.parse(trouble.since) - Date.parse(placedAt) <= 10_000;
}

/** Those that keep it from being whole, the most telling first. Pods that have ended or are leaving come last. */
export function ailingPodsOf({ pods }: Workload, now: number): Pod[] {
  const rank = (pod: Pod): number => (isFinished(pod) || isTerminating(pod) ? 2 : Number(isStarting(pod, now)));
  return pods.filter((pod) => troubleOf(pod) || crashes(pod, now)).sort((a, b) => rank(a) - rank(b));
}

/** All that it lacks is explained by an ordinary young rollout. */
export function isSettling(workload: Workload, now: number): boolean {
  if (workload.complaint && workload.ref.kind !== "VirtualMachine") return false;
  const ailing = ailingPodsOf(workload, now).filter((pod) => !isFinished(pod));
  const isLeaving = (pod: Pod): boolean =>
    isTerminating(pod) && minutesSince(pod.metadata.deletionTimestamp, now) < youngMinutes;
  return ailing.length > 0 && ailing.every((pod) => isLeaving(pod) || isStarting(pod, now));
}
