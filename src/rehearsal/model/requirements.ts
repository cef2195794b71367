// Turns a pod's spec into what the scheduler needs, and works out the spec of its replacement.
import type { TextMap } from "../../cluster/fields.ts";
import type { Container, PodSpec } from "../../cluster/inputs/pod-spec.ts";
import type { Pod } from "../../cluster/inputs/pods.ts";
import { nameOf } from "../../cluster/meta.ts";
import { ObjectIndex } from "../../cluster/object-index.ts";
import { projectNodeSelector, tieOf, type VolumeTie } from "../../platform/nodes/node-fit.ts";
import { type Amounts, podAmounts, raiseTo } from "../../platform/workloads/requests.ts";
import { hasLabels } from "../../platform/workloads/selectors.ts";
import { EligibleNodes } from "./eligible-nodes.ts";
import {
  type HostPort,
  type ModelNode,
  type ModelPod,
  type Owner,
  podsResource,
  type RehearsalInputs,
  type Relations,
  type Requirements,
} from "./model.ts";
import type { PodSets } from "./relations.ts";

type Storage = Pick<Requirements, "attachments" | "exclusivePvcs" | "unplaceable"> & { ties: VolumeTie[] };

/** What pods of one owner and revision have in common. */
interface Rules {
  spec: PodSpec;
  pinnedTo: string;
  signature: string;
  relations: Relations;
  hostPorts: HostPort[];
  /** For a pod that no volume ties down. */
  withoutVolumes?: EligibleNodes;
}

interface Lineage {
  own: Rules;
  next: Rules;
  /** The template's requests, where it has changed since the pod was made. */
  raised?: Amounts;
  refusal?: string;
}

type PodRequirements = Pick<ModelPod, "requirements" | "replacement" | "refusal">;

const noStorage: Storage = { ties: [], attachments: [], exclusivePvcs: [] };

export class RequirementsBuilder {
  readonly #inputs: RehearsalInputs;
  readonly #nodes: readonly ModelNode[];
  readonly #resources: string[];
  readonly #podSets: PodSets;
  readonly #pvcs: ObjectIndex<RehearsalInputs["pvcs"]["items"][number]>;
  readonly #volumes: ReadonlyMap<string, RehearsalInputs["volumes"]["items"][number]>;
  readonly #projectSelectors: ReadonlyMap<string, TextMap | undefined>;
  readonly #eligible = new Map<string, EligibleNodes>();
  readonly #lastByOwner = new Map<Owner, { pod: Pod; lineage: Lineage; storage: Storage; built: PodRequirements }>();

  constructor(inputs: RehearsalInputs, nodes: readonly ModelNode[], resources: string[], podSets: PodSets) {
    const clusterDefault = inputs.scheduler.items[0]?.spec.defaultNodeSelector ?? "";
    this.#inputs = inputs;
    this.#nodes = nodes;
    this.#resources = resources;
    this.#podSets = podSets;
    this.#pvcs = new ObjectIndex(inputs.pvcs.items);
    this.#volumes = new Map(inputs.volumes.items.map((volume) => [nameOf(volume), volume]));
    this.#projectSelectors = new Map(
      inputs.namespaces.items.map((namespace) => [nameOf(namespace), projectNodeSelector(namespace, clusterDefault)]),
    );
  }

  of(pod: Pod, owner: Owner | undefined): PodRequirements {
    // An operator's own pods may each differ, and so may pods that admission has treated one by one.
    const known = owner?.object && this.#lastByOwner.get(owner);
    const isSameRevision =
      known &&
      revisionOf(known.pod) === revisionOf(pod) &&
      isSameMap(known.pod.spec.nodeSelector, pod.spec.nodeSelector);
    const storage = this.#storageOf(pod, owner);
    if (isSameRevision && storage === noStorage && known.storage === noStorage && asksTheSame(known.pod.spec, pod.spec))
      return known.built;

    const lineage = isSameRevision ? known.lineage : this.#newLineage(pod, owner);
    const { own, next, raised, refusal } = lineage;
    const amounts = podAmounts(pod.spec);
    const requirements = this.#requirements(own, amounts, storage);
    const replacement =
      next === own
        ? requirements
        : this.#requirements(next, raised ? raiseTo({ ...amounts }, raised) : amounts, storage);
    const built = { requirements, replacement, refusal };
    if (owner) this.#lastByOwner.set(owner, { pod, lineage, storage, built });
    return built;
  }

  #requirements(
    rules: Rules,
    amounts: Amounts,
    { ties, attachments, exclusivePvcs, unplaceable }: Storage,
  ): Requirements {
    const requests: Requirements["requests"] = [{ resource: podsResource, amount: 1 }];
    for (const name in amounts) {
      if (!this.#resources.includes(name)) this.#resources.push(name);
      if (amounts[name]) requests.push({ resource: this.#resources.indexOf(name), amount: amounts[name] });
    }
    const { relations, hostPorts, spec } = rules;
    return {
      requests,
      eligible: this.#eligibleFor(rules, ties),
      relations,
      tolerations: spec.tolerations,
      hostPorts,
      attachments,
      exclusivePvcs,
      unplaceable,
    };
  }

  #newLineage(pod: Pod, owner: Owner | undefined): Lineage {
    const own = this.#rulesOf(pod.spec, pod, "");
    if (!owner) return { own, next: own };
    const template = owner.object?.spec.template?.spec;
    // The live pod shows what admission added, so it stands for its replacement unless the template may have moved on.
    const outdated = template && mayBeOutdated(pod, owner);
    const asked = template?.nodeSelector ?? pod.spec.nodeSelector;
    const project = this.#projectSelectors.get(pod.metadata.namespace);
    const isAsAdmitted = !project || (Object.keys(project).length > 0 && hasLabels(pod.spec.nodeSelector, project));
    const nodeSelector = { ...(isAsAdmitted && !outdated ? pod.spec.nodeSelector : {}), ...asked, ...project };
    const conflict =
      template && Object.keys(project ?? {}).find((key) => key in asked && asked[key] !== project?.[key]);
    const isUnchanged = !outdated && !template?.nodeName && isSameMap(nodeSelector, pod.spec.nodeSelector);
    const next = isUnchanged
      ? own
      : this.#rulesOf({ ...(outdated ? template : pod.spec), nodeSelector }, pod, template?.nodeName ?? "");
    return {
      own,
      next,
      raised: outdated ? podAmounts(template) : undefined,
      refusal: conflict ? `its node selector conflicts with the namespace's on ${conflict}` : undefined,
    };
  }

  #rulesOf(spec: PodSpec, { metadata }: Pod, pinnedTo: string): Rules {
    const required = spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution;
    const ports = [
      ...spec.containers,
      ...spec.initContainers.filter(({ restartPolicy }) => restartPolicy === "Always"),
    ].flatMap((container) => container.ports);
    return {
      spec,
      pinnedTo,
      signature: JSON.stringify([pinnedTo, spec.nodeSelector, required, spec.tolerations]),
      relations: this.#podSets.relationsOf(spec, metadata.namespace, metadata.labels),
      withoutVolumes: undefined,
      hostPorts: ports
        .filter(({ hostPort }) => hostPort > 0)
        .map(({ hostPort, protocol, hostIP }) => ({
          port: hostPort,
          protocol: protocol || "TCP",
          ip: hostIP || "0.0.0.0",
        })),
    };
  }

  #eligibleFor(rules: Rules, ties: readonly VolumeTie[]): EligibleNodes {
    if (ties.length === 0 && rules.withoutVolumes) return rules.withoutVolumes;
    const { spec, pinnedTo, signature } = rules;
    const key = ties.length > 0 ? signature + JSON.stringify(ties) : signature;
    const eligible = this.#eligible.get(key) ?? new EligibleNodes(this.#nodes, spec, pinnedTo, ties);
    this.#eligible.set(key, eligible);
    if (ties.length === 0) rules.withoutVolumes = eligible;
    return eligible;
  }

  #storageOf(pod: Pod, owner: Owner | undefined): Storage {
    if (!pod.spec.volumes.some((volume) => volume.persistentVolumeClaim)) return noStorage;
    const storage: Storage = { ties: [], attachments: [], exclusivePvcs: [] };
    for (const { persistentVolumeClaim } of pod.spec.volumes) {
      if (!persistentVolumeClaim) continue;
      const name = `${pod.metadata.namespace}/${persistentVolumeClaim.claimName}`;
      const pvc = this.#pvcs.get(pod.metadata.namespace, persistentVolumeClaim.claimName);

      if (pvc?.metadata.deletionTimestamp || (!pvc && !this.#inputs.pvcs.shortfall)) {
        // A StatefulSet makes a new claim for a new pod.
        const isRemade = owner?.ref.kind === "StatefulSet" && name.endsWith(`-${nameOf(pod)}`);
        if (!isRemade) storage.unplaceable = `its claim ${name} ${pvc ? "is being deleted" : "does not exist"}`;
        continue;
      }
      if (pvc?.spec.accessModes.includes("ReadWriteOncePod")) storage.exclusivePvcs.push(name);
      const volume = this.#volumes.get(pvc?.spec.volumeName ?? "");
      const tie = volume && tieOf(volume);
      if (tie) storage.ties.push(tie);
      if (volume?.spec.csi.driver) storage.attachments.push({ driver: volume.spec.csi.driver, volume: nameOf(volume) });
    }
    return storage;
  }
}

/** A Deployment makes a new ReplicaSet for a new template, and a Job's cannot change. */
function mayBeOutdated(pod: Pod, { ref, object, workload }: Owner): boolean {
  if (ref.kind !== "StatefulSet") return ref.kind !== "Job" && workload.ref.kind === ref.kind;
  const revision = object?.status.updateRevision;
  return !revision || revisionOf(pod) !== revision;
}

function revisionOf({ metadata }: Pod): string | undefined {
  return metadata.labels["controller-revision-hash"];
}

function isSameMap(a: TextMap, b: TextMap): boolean {
  return hasLabels(a, b) && hasLabels(b, a);
}

function asksTheSame(a: PodSpec, b: PodSpec): boolean {
  const agree = (ours: readonly Container[], theirs: readonly Container[]): boolean =>
    ours.length === theirs.length &&
    ours.every(({ resources }, index) => isSameMap(resources.requests, theirs[index]?.resources.requests ?? {}));
  return agree(a.containers, b.containers) && agree(a.initContainers, b.initContainers);
}
