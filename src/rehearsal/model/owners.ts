import { isReady, mirrorPodAnnotation, type Pod } from "../../cluster/inputs/pods.ts";
import type { Controller } from "../../cluster/inputs/workloads.ts";
import { controllerOf, type KubeObject, minutesSince, type OwnerReference } from "../../cluster/meta.ts";
import { ObjectIndex } from "../../cluster/object-index.ts";
import { covers, type Reading } from "../../cluster/reading.ts";
import { describeRef } from "../../engine/findings.ts";
import { guardSetOfPod } from "../../platform/control-plane/guards.ts";
import { deployedReplicas, laterRevision } from "../../platform/workloads/revisions.ts";
import { creationFailureOf } from "../../platform/workloads/workloads.ts";
import type { ObjectRef } from "../../report/report.ts";
import { cached } from "../../util/collections.ts";
import type { ModelPod, Owner, RehearsalInputs, Workload } from "./model.ts";

type ControllerInput = "replicaSets" | "replicationControllers" | "statefulSets" | "jobs" | "daemonSets";

export const controllerInputs = new Map<string, ControllerInput>([
  ["ReplicaSet", "replicaSets"],
  ["ReplicationController", "replicationControllers"],
  ["StatefulSet", "statefulSets"],
  ["Job", "jobs"],
  ["DaemonSet", "daemonSets"],
]);

/** The input that holds a pod's controller, if it is one of Kubernetes' own. */
export function ownerInput({ kind, apiVersion }: OwnerReference): ControllerInput | undefined {
  return /^((apps|batch|extensions)\/)?(v1\w*)?$/.test(apiVersion) ? controllerInputs.get(kind) : undefined;
}

type Ownership = Pick<ModelPod, "role" | "owner" | "workload"> & { missing?: boolean };

/** Finds what would replace each pod. */
export class Owners {
  readonly all: Owner[] = [];
  readonly #inputs: RehearsalInputs;
  readonly #now: number;
  readonly #ownerships = new Map<string, Ownership>();
  readonly #workloads = new Map<string, Workload>();
  readonly #objects = new Map<Reading<KubeObject>, ObjectIndex<KubeObject>>();
  /** By Deployment or DeploymentConfig. */
  readonly #latest = new Map<string, Controller>();
  #last?: { reference: OwnerReference; namespace: string; ownership: Ownership };

  constructor(inputs: RehearsalInputs, now: number) {
    this.#inputs = inputs;
    this.#now = now;
    for (const revision of [...inputs.replicaSets.items, ...inputs.replicationControllers.items]) {
      const parent = deployerOf(revision);
      if (!parent) continue;
      const known = this.#latest.get(describeRef(parent));
      this.#latest.set(describeRef(parent), known ? laterRevision(known, revision) : revision);
    }
  }

  /** Adds the controllers that have no pod just now, where a budget may select those that they will make. */
  includeEmpty(): void {
    const { budgets, pods } = this.#inputs;
    const namespaces = new Set(budgets.items.map(({ metadata }) => metadata.namespace));
    for (const [kind, input] of controllerInputs) {
      if (input === "jobs" || input === "daemonSets") continue;
      for (const object of this.#inputs[input].items) {
        const { namespace, name } = object.metadata;
        if (!namespaces.has(namespace) || !covers(pods, namespace)) continue;
        const parent = deployerOf(object);
        if (parent ? this.#latest.get(describeRef(parent)) === object : object.spec.replicas > 0)
          this.#ownershipOf({ apiVersion: "", kind, name, uid: "", controller: true }, namespace);
      }
    }
  }

  of(pod: Pod): Ownership {
    const { namespace, annotations, creationTimestamp } = pod.metadata;
    // OLM recreates a catalog's pod, although older releases do not mark it as the controller.
    const reference = controllerOf(pod) ?? pod.metadata.ownerReferences.find(({ kind }) => kind === "CatalogSource");
    if (mirrorPodAnnotation in annotations) return { role: "resident" };
    if (!reference) return { role: guardSetOfPod(pod) ? "guard" : "lost" };
    const ownership = this.#ownershipOf(reference, namespace);
    // A pod that is only starting may have a controller that was created after its kind was listed.
    return ownership.missing && (isReady(pod) || minutesSince(creationTimestamp, this.#now) >= 10)
      ? { role: "lost", workload: ownership.workload }
      : ownership;
  }

  #ownershipOf(reference: OwnerReference, namespace: string): Ownership {
    // Pods come sorted by name, so most have the owner of the one before.
    const last = this.#last;
    const isSame = last?.reference.name === reference.name && last.reference.kind === reference.kind;
    if (isSame && last.namespace === namespace) return last.ownership;
    const key = `${reference.kind} ${namespace}/${reference.name}`;
    const ownership = cached(this.#ownerships, key, () => this.#resolve(reference, namespace));
    this.#last = { reference, namespace, ownership };
    return ownership;
  }

  #resolve(reference: OwnerReference, namespace: string): Ownership {
    const ref = { kind: reference.kind, namespace, name: reference.name };
    const input = ownerInput(reference);
    if (input === "daemonSets") {
      const missing = !this.#find(this.#inputs.daemonSets, ref) && covers(this.#inputs.daemonSets, namespace);
      return { role: "resident", workload: this.#workload(ref, "none"), missing };
    }
    const object = input && this.#find(this.#inputs[input], ref);
    const failure = object && creationFailureOf(object);
    const owner: Owner = {
      index: this.all.length,
      ref,
      manner: mannerOf(ref.kind, object),
      object,
      workload: this.#workloadOf(ref, object, input === "jobs"),
      pods: [],
      // An eviction gives quota back, so quotas are played through instead.
      refusal: failure?.message && !failure.overQuota ? { kind: "refused", message: failure.message } : undefined,
    };
    this.all.push(owner);
    const missing = input && !object && covers(this.#inputs[input], namespace);
    return { role: "owned", owner, workload: owner.workload, missing };
  }

  #workloadOf(ref: Required<ObjectRef>, object: Controller | undefined, isJob: boolean): Workload {
    const parent = object && deployerOf(object);
    if (isJob) return this.#workload(ref, "none");
    if (!object || !parent) return this.#workload(ref, object?.spec.replicas ?? "unknown", object);
    if (parent.kind === "DeploymentConfig")
      return this.#workload(parent, deployedReplicas(this.#latest.get(describeRef(parent)) ?? object), object);
    const deployment = this.#find(this.#inputs.deployments, parent);
    return this.#workload(parent, deployment?.spec.replicas ?? "unknown", deployment, deployment?.spec.paused);
  }

  #workload(ref: Required<ObjectRef>, scale: Workload["scale"], object?: KubeObject, paused = false): Workload {
    const createdAt = object?.metadata.creationTimestamp;
    return cached(this.#workloads, describeRef(ref), () => ({
      index: this.#workloads.size,
      ref,
      scale,
      paused,
      createdAt,
    }));
  }

  #find<T extends KubeObject>(reading: Reading<T>, { namespace, name }: Required<ObjectRef>): T | undefined {
    const index = cached(this.#objects, reading, () => new ObjectIndex(reading.items));
    return index.get(namespace, name) as T | undefined;
  }
}

/** The Deployment or DeploymentConfig that this is a revision of. */
function deployerOf(object: Controller): Required<ObjectRef> | undefined {
  const parent = controllerOf(object);
  return parent?.kind === "Deployment" || parent?.kind === "DeploymentConfig"
    ? { kind: parent.kind, namespace: object.metadata.namespace, name: parent.name }
    : undefined;
}

function mannerOf(kind: string, object: Controller | undefined): Owner["manner"] {
  if (!object) return "other";
  if (kind === "StatefulSet") return object.spec.podManagementPolicy === "Parallel" ? "parallel" : "ordered";
  return kind === "Job" ? "job" : "replicas";
}
