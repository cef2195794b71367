// Turns a pod's spec into what the scheduler needs, and works out the spec of its replacement.
import type { TextMap } from "../../cluster/fields.ts";
import type { Container, PodSpec } from "../../cluster/inputs/pod-spec.ts";
import type { Pod } from "../../cluster/inputs/pods.ts";
import { nameOf } from "../../cluster/meta.ts";
import { ObjectIndex } from "../../cluster/object-index.ts";
import { projectNodeSelector, tieOf, type VolumeTie } from "../../platform/nodes/node-fit.ts";
import { type Amounts, podAmounts, raiseTo } from "../../platform/workloads/requests.ts";
import { hasLabels } from "../../platform/workloads/selectors.ts";
import {
  type Actor,
  type Blueprint,
  type HostPort,
  type Owner,
  podsResource,
  type RehearsalInputs,
  type Relations,
  type Site,
} from "./model.ts";
import { Reach } from "./reach.ts";
import type { Cohorts } from "./relations.ts";

type Storage = Pick<Blueprint, "attachments" | "exclusivePvcs" | "unplaceable"> & { ties: VolumeTie[] };

/** What pods of one owner and revision have in common. */
interface Rules {
  spec: PodSpec;
  pinnedTo: string;
  signature: string;
  relations: Relations;
  hostPorts: HostPort[];
  /** For a pod that no volume ties down. */
  freeReach?: Reach;
}

interface Lineage {
  own: Rules;
  next: Rules;
  /** The template's requests, where it has changed since the pod was made. */
  raised?: Amounts;
  refusal?: string;
}

type Drawn = Pick<Actor, "blueprint" | "replacement" | "refusal">;

const noStorage: Storage = { ties: [], attachments: [], exclusivePvcs: [] };

export class Blueprints {
  readonly #inputs: RehearsalInputs;
  readonly #sites: readonly Site[];
  readonly #resources: string[];
  readonly #cohorts: Cohorts;
  readonly #claims: ObjectIndex<RehearsalInputs["pvcs"]["items"][number]>;
  readonly #volumes: ReadonlyMap<string, RehearsalInputs["volumes"]["items"][number]>;
  readonly #projectSelectors: ReadonlyMap<string, TextMap | undefined>;
  readonly #reaches = new Map<string, Reach>();
  readonly #lastByOwner = new Map<Owner, { pod: Pod; lineage: Lineage; storage: Storage; drawn: Drawn }>();

  constructor(inputs: RehearsalInputs, sites: readonly Site[], resources: string[], cohorts: Cohorts) {
    const clusterDefault = inputs.scheduler.items[0]?.spec.defaultNodeSelector ?? "";
    this.#inputs = inputs;
    this.#sites = sites;
    this.#resources = resources;
    this.#cohorts = cohorts;
    this.#claims = new ObjectIndex(inputs.pvcs.items);
    this.#volumes = new Map(inputs.volumes.items.map((volume) => [nameOf(volume), volume]));
    this.#projectSelectors = new Map(
      inputs.namespaces.items.map((namespace) => [nameOf(namespace), projectNodeSelector(namespace, clusterDefault)]),
    );
  }

  of(pod: Pod, owner: Owner | undefined): Drawn {
    // An operator's own pods may each differ, and so may pods that admission has treated one by one.
    const known = owner?.object && this.#lastByOwner.get(owner);
    const isKin =
      known &&
      revisionOf(known.pod) === revisionOf(pod) &&
      isSameMap(known.pod.spec.nodeSelector, pod.spec.nodeSelector);
    const storage = this.#storageOf(pod, owner);
    if (isKin && storage === noStorage && known.storage === noStorage && asksTheSame(known.pod.spec, pod.spec))
      return known.drawn;

    const lineage = isKin ? known.lineage : this.#newLineage(pod, owner);
    const { own, next, raised, refusal } = lineage;
    const amounts = podAmounts(pod.spec);
    const blueprint = this.#blueprint(own, amounts, storage);
    const replacement =
      next === own ? blueprint : this.#blueprint(next, raised ? raiseTo({ ...amounts }, raised) : amounts, storage);
    const drawn = { blueprint, replacement, refusal };
    if (owner) this.#lastByOwner.set(owner, { pod, lineage, storage, drawn });
    return drawn;
  }

  #blueprint(rules: Rules, amounts: Amounts, { ties, attachments, exclusivePvcs, unplaceable }: Storage): Blueprint {
    const requests: Blueprint["requests"] = [{ resource: podsResource, amount: 1 }];
    for (const name in amounts) {
      if (!this.#resources.includes(name)) this.#resources.push(name);
      if (amounts[name]) requests.push({ resource: this.#resources.indexOf(name), amount: amounts[name] });
    }
    const { relations, hostPorts, spec } = rules;
    return {
      requests,
      reach: this.#reachOf(rules, ties),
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
      relations: this.#cohorts.relationsOf(spec, metadata.namespace, metadata.labels),
      freeReach: undefined,
      hostPorts: ports
        .filter(({ hostPort }) => hostPort > 0)
        .map(({ hostPort, protocol, hostIP }) => ({
          port: hostPort,
          protocol: protocol || "TCP",
          ip: hostIP || "0.0.0.0",
        })),
    };
  }

  #reachOf(rules: Rules, ties: readonly VolumeTie[]): Reach {
    if (ties.length === 0 && rules.freeReach) return rules.freeReach;
    const { spec, pinnedTo, signature } = rules;
    const key = ties.length > 0 ? signature + JSON.stringify(ties) : signature;
    const reach = this.#reaches.get(key) ?? new Reach(this.#sites, spec, pinnedTo, ties);
    this.#reaches.set(key, reach);
    if (ties.length === 0) rules.freeReach = reach;
    return reach;
  }

  #storageOf(pod: Pod, owner: Owner | undefined): Storage {
    if (!pod.spec.volumes.some((volume) => volume.persistentVolumeClaim)) return noStorage;
    const storage: Storage = { ties: [], attachments: [], exclusivePvcs: [] };
    for (const { persistentVolumeClaim } of pod.spec.volumes) {
      if (!persistentVolumeClaim) continue;
      const name = `${pod.metadata.namespace}/${persistentVolumeClaim.claimName}`;
      const claim = this.#claims.get(pod.metadata.namespace, persistentVolumeClaim.claimName);

      if (claim?.metadata.deletionTimestamp || (!claim && !this.#inputs.pvcs.shortfall)) {
        // A StatefulSet makes a new claim for a new pod.
        const isRemade = owner?.ref.kind === "StatefulSet" && name.endsWith(`-${nameOf(pod)}`);
        if (!isRemade) storage.unplaceable = `its claim ${name} ${claim ? "is being deleted" : "does not exist"}`;
        continue;
      }
      if (claim?.spec.accessModes.includes("ReadWriteOncePod")) storage.exclusivePvcs.push(name);
      const volume = this.#volumes.get(claim?.spec.volumeName ?? "");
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
