// Turns a pod's spec into what the scheduler needs, and works out the spec of its replacement.

import type { TextMap } from "../../cluster/fields.ts";
import type { Container, PodSpec } from "../../cluster/inputs/pod-spec.ts";
import type { Pod } from "../../cluster/inputs/pods.ts";
import { nameOf } from "../../cluster/meta.ts";
import { ObjectIndex } from "../../cluster/object-index.ts";
import type { Admission, Admitted } from "../../platform/admission/admission.ts";
import { cordonTaint, tieOf, type VolumeTie, waitingTaint } from "../../platform/nodes/node-fit.ts";
import { type Amounts, podAmounts, raiseTo } from "../../platform/workloads/requests.ts";
import { hasLabels } from "../../platform/workloads/selectors.ts";
import { pvcNamesOf } from "../../platform/workloads/workloads.ts";
import { cached } from "../../util/collections.ts";
import { EligibleNodes, type Signature } from "./eligible-nodes.ts";
import type { HostPort, ModelNode, ModelPod, Owner, RehearsalInputs, Relations, Requirements } from "./model.ts";
import type { PodSets } from "./relations.ts";

type Storage = Pick<Requirements, "attachments" | "exclusivePvcs" | "unplaceable"> & { ties: VolumeTie[] };

/** What pods of one owner and revision have in common. */
interface Rules {
  spec: PodSpec;
  pinnedTo: string;
  signature: Signature;
  relations: Relations;
  hostPorts: HostPort[];
  /** For a pod that no volume ties down. */
  withoutVolumes?: EligibleNodes;
}

interface Revision {
  own: Rules;
  next: Rules;
  admitted?: PodSpec;
  refusal?: ModelPod["refusal"];
}

type PodRequirements = Pick<ModelPod, "requirements" | "replacement" | "refusal" | "admitted">;

const noStorage: Storage = { ties: [], attachments: [], exclusivePvcs: [], unplaceable: undefined };

export function requirementsBuilder(
  inputs: RehearsalInputs,
  nodes: readonly ModelNode[],
  resources: string[],
  podSets: PodSets,
  admission: Admission,
): (pod: Pod, owner: Owner | undefined) => PodRequirements {
  const pvcs = new ObjectIndex(inputs.pvcs.items);
  const volumes = new Map(inputs.volumes.items.map((volume) => [nameOf(volume), volume]));
  const eligibleByRules = new Map<string, EligibleNodes>();
  const taintKeys = new Set([
    "",
    ...[cordonTaint, waitingTaint, ...nodes.flatMap(({ taints }) => taints)].map(({ key }) => key),
  ]);
  const numbers = new Map<string, number>();
  const numberOf = (value: unknown): number => cached(numbers, JSON.stringify(value), () => numbers.size);
  const lastByOwner = new Map<Owner, { pod: Pod; revision: Revision; storage: Storage; built: PodRequirements }>();

  function requirementsOf(pod: Pod, owner: Owner | undefined): PodRequirements {
    // An operator's own pods may each differ, and so may pods that admission has treated one by one.
    const known = owner?.object && lastByOwner.get(owner);
    const isSameRevision =
      known &&
      revisionOf(known.pod) === revisionOf(pod) &&
      isSameMap(known.pod.spec.nodeSelector, pod.spec.nodeSelector);
    const storage = storageOf(pod, owner);
    if (isSameRevision && storage === noStorage && known.storage === noStorage && asksTheSame(known.pod.spec, pod.spec))
      return known.built;

    const revision = isSameRevision ? known.revision : newRevision(pod, owner);
    const { own, next, admitted, refusal } = revision;
    const amounts = podAmounts(pod.spec);
    const requirements = combine(own, amounts, storage);
    const nextAmounts = admitted ? raiseTo({ ...amounts }, podAmounts(admitted)) : amounts;
    const replacement = next === own && !admitted ? requirements : combine(next, nextAmounts, storage);
    const built = { requirements, replacement, refusal, admitted };
    if (owner) lastByOwner.set(owner, { pod, revision, storage, built });
    return built;
  }

  function combine(rules: Rules, amounts: Amounts, { ties, ...storage }: Storage): Requirements {
    const requests: Requirements["requests"] = [{ resource: resources.indexOf("pods"), amount: 1 }];
    for (const name in amounts) {
      if (!resources.includes(name)) resources.push(name);
      if (amounts[name]) requests.push({ resource: resources.indexOf(name), amount: amounts[name] });
    }
    const { relations, hostPorts, spec } = rules;
    return {
      requests,
      eligible: eligibleFor(rules, ties),
      relations,
      tolerations: spec.tolerations,
      hostPorts,
      ...storage,
    };
  }

  function newRevision(pod: Pod, owner: Owner | undefined): Revision {
    const own = rulesOf(pod.spec, pod, "");
    if (!owner) return { own, next: own };
    const template = owner.object?.spec.template?.spec;
    // The live pod shows what admission added, so it stands for its replacement unless the template may have moved on.
    const outdated = template && mayBeOutdated(pod, owner);
    const asked = template?.nodeSelector ?? pod.spec.nodeSelector;
    const { namespace } = pod.metadata;
    const { selector, ranges, limits } = admission.policyOf(namespace);
    const project = selector?.labels;
    const mayDiffer = outdated || ranges.length > 0;
    const { spec, refusal, doubt } =
      template && (mayDiffer || project || limits.length > 0)
        ? admission.admit(namespace, template, { running: outdated ? undefined : pod.spec })
        : asItRuns(pod);
    const isAsAdmitted = !project || (Object.keys(project).length > 0 && hasLabels(pod.spec.nodeSelector, project));
    const nodeSelector = { ...(isAsAdmitted && !outdated ? pod.spec.nodeSelector : {}), ...asked, ...project };
    const isUnchanged = !outdated && !template?.nodeName && isSameMap(nodeSelector, pod.spec.nodeSelector);
    const next = isUnchanged
      ? own
      : rulesOf({ ...(outdated ? spec : pod.spec), nodeSelector }, pod, template?.nodeName ?? "");
    return {
      own,
      next,
      admitted: template && mayDiffer ? spec : undefined,
      refusal: doubt ? undefined : refusal,
    };
  }

  function rulesOf(spec: PodSpec, { metadata }: Pod, pinnedTo: string): Rules {
    const required = spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution;
    const ports = [
      ...spec.containers,
      ...spec.initContainers.filter(({ restartPolicy }) => restartPolicy === "Always"),
    ].flatMap((container) => container.ports);
    return {
      spec,
      pinnedTo,
      signature: {
        selection: numberOf([pinnedTo, spec.nodeSelector, required]),
        tolerance: numberOf(spec.tolerations.filter(({ key }) => taintKeys.has(key))),
      },
      relations: podSets.relationsOf(spec, metadata.namespace, metadata.labels),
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

  function eligibleFor(rules: Rules, ties: readonly VolumeTie[]): EligibleNodes {
    if (ties.length === 0 && rules.withoutVolumes) return rules.withoutVolumes;
    const { spec, pinnedTo, signature } = rules;
    const key = `${signature.selection} ${signature.tolerance} ${ties.length > 0 ? JSON.stringify(ties) : ""}`;
    const eligible = cached(eligibleByRules, key, () => new EligibleNodes(nodes, spec, pinnedTo, ties, signature));
    if (ties.length === 0) rules.withoutVolumes = eligible;
    return eligible;
  }

  function storageOf(pod: Pod, owner: Owner | undefined): Storage {
    if (!pod.spec.volumes.some((volume) => volume.persistentVolumeClaim)) return noStorage;
    const storage: Storage = { ties: [], attachments: [], exclusivePvcs: [], unplaceable: undefined };
    for (const claimName of pvcNamesOf(pod)) {
      const name = `${pod.metadata.namespace}/${claimName}`;
      const pvc = pvcs.get(pod.metadata.namespace, claimName);

      if (pvc?.metadata.deletionTimestamp || (!pvc && !inputs.pvcs.shortfall)) {
        // A StatefulSet makes a new PVC for a new pod.
        const isRemade = owner?.ref.kind === "StatefulSet" && name.endsWith(`-${nameOf(pod)}`);
        if (!isRemade) storage.unplaceable = { kind: pvc ? "pvc-deleted" : "pvc-missing", pvc: name };
        continue;
      }
      if (pvc?.spec.accessModes.includes("ReadWriteOncePod")) storage.exclusivePvcs.push(name);
      const volume = volumes.get(pvc?.spec.volumeName ?? "");
      const tie = volume && tieOf(volume);
      if (tie) storage.ties.push(tie);
      if (volume?.spec.csi.driver) storage.attachments.push({ driver: volume.spec.csi.driver, volume: nameOf(volume) });
    }
    return storage;
  }

  return requirementsOf;
}

const asItRuns = ({ spec }: Pod): Admitted => ({ spec });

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
