// Whether a pod that is created again would get its images. Each distinct image is judged once.
import type { Node } from "../../cluster/inputs/nodes.ts";
import type { Container } from "../../cluster/inputs/pod-spec.ts";
import { isFinished, type Pod } from "../../cluster/inputs/pods.ts";
import type { ImageAnswer } from "../../cluster/inputs/workload-images.ts";
import { controllerOf, nameOf } from "../../cluster/meta.ts";
import { ObjectIndex } from "../../cluster/object-index.ts";
import { fieldShortfall } from "../../cluster/reading.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import { cached } from "../../util/collections.ts";
import type { ImageReference } from "../release/image-reference.ts";
import { type PlatformInputs, platformPodsOf } from "../workloads/platform-pods.ts";
import { barringRules, type Cause, internalCause, mirrorInputs, refusesShortNames, siblingCauses } from "./causes.ts";
import {
  candidatesFor,
  containersOf,
  defaultPullPolicy,
  isShortName,
  keyringOf,
  resolvedIn,
  searchListOf,
} from "./names.ts";
import { holdersIn, listsAllImages } from "./node-caches.ts";

/** What is read for images alone. Without any of them, less is found. */
export const imageInputs = ["imageConfig", ...mirrorInputs, "imageRegistry", "imageStreams", "imageAnswers"] as const;
const pullInputs = [
  ...imageInputs,
  "pods",
  "namespaces",
  "operators",
  "clusterVersion",
  "nodes",
  "statefulSets",
] as const;
export type PullInputs = Pick<Inputs, (typeof pullInputs)[number]>;

export interface PullFault {
  image: string;
  cause: Cause;
  /** The nodes that need no pull. Absent under `imagePullPolicy: Always`, where a cached copy is of no use. */
  holders?: ReadonlySet<string>;
}

export function failsOn({ holders }: PullFault, node: Node): boolean {
  return !holders?.has(nameOf(node));
}

export function surelyFailsOn(fault: PullFault, node: Node): boolean {
  return fault.cause.certain && failsOn(fault, node) && (!fault.holders || listsAllImages(node));
}

/** The pods of workloads and add-ons. The platform's own get new images from the release. */
export function workloadPodsOf(inputs: PlatformInputs): Pod[] {
  const platform = new Set(platformPodsOf(inputs));
  return inputs.pods.items.filter((pod) => !platform.has(pod) && !isFinished(pod) && controllerOf(pod));
}

type PullFaults = ReadonlyMap<Pod, readonly PullFault[]>;

const lastFound = new WeakMap<PullInputs["pods"], { from: unknown[]; faults: PullFaults }>();

/** Only the pods that have a fault. The trial of a fix seldom changes what they follow from, and then reuses them. */
export function pullFaultsOf(inputs: PullInputs, now: number, target?: string | null): PullFaults {
  const from = [now, target, ...pullInputs.map((id) => inputs[id])];
  const last = lastFound.get(inputs.pods);
  if (last?.from.every((part, index) => part === from[index])) return last.faults;
  const faults = findPullFaults(inputs, now, target);
  lastFound.set(inputs.pods, { from, faults });
  return faults;
}

function findPullFaults(inputs: PullInputs, now: number, target?: string | null): PullFaults {
  const search = searchListOf(inputs.imageConfig.items[0]?.spec.registrySources.containerRuntimeSearchRegistries);
  const knowsPolicy = !fieldShortfall(inputs.pods, "spec.containers.imagePullPolicy");
  const knowsSearch = !fieldShortfall(inputs.imageConfig, "spec.registrySources.containerRuntimeSearchRegistries");
  const siblingCause = siblingCauses(inputs.pods.items, now);
  const barringRule = barringRules(inputs);
  const streams = new ObjectIndex(inputs.imageStreams.items);
  const statefulSets = new ObjectIndex(inputs.statefulSets.items);
  const missing = new Map(
    inputs.imageAnswers.items.flatMap((answer): [string, ImageAnswer][] =>
      answer.outcome === "missing" ? [[`${answer.image} ${answer.keyring}`, answer]] : [],
    ),
  );

  function causesOfName(image: string, resolved: ImageReference | undefined): (Cause | undefined)[] {
    const isShort = isShortName(image);
    if (isShort && !knowsSearch) return [];
    const barred = candidatesFor(image, search, resolved).map(barringRule);
    const [first] = barred;
    const everywhere = barred.every(Boolean);
    return [
      // Another registry of the search list may have the image too, and an unseen alias may lead anywhere.
      first && (everywhere || resolved) && { ...first, certain: everywhere && (!isShort || resolved !== undefined) },
      internalCause(image, inputs, streams),
      isShort && search.length > 1 && refusesShortNames(target) ? { kind: "short-name", certain: false } : undefined,
    ];
  }

  const byName = new Map<string, (Cause | undefined)[]>();
  function causeOf(pod: Pod, container: Container): Cause | undefined {
    const { image } = container;
    if (container.imagePullPolicy === "Never") return { kind: "never-pulled", certain: true };
    const resolved = resolvedIn(pod, container);
    const answer = missing.size > 0 ? missing.get(`${image} ${keyringOf(pod)}`) : undefined;
    const causes: (Cause | undefined)[] = [
      ...cached(byName, resolved ? `${image} ${resolved.repository}` : image, () => causesOfName(image, resolved)),
      answer && { kind: "missing", hosts: answer.hosts, certain: !answer.partial },
      siblingCause(image, pod),
    ];
    return causes.find((cause) => cause?.certain) ?? causes.find(Boolean);
  }

  /** Under OnDelete, it is the eviction that brings in a template which may have waited for months. */
  function nextContainersOf(pod: Pod): readonly Container[] {
    const owner = controllerOf(pod);
    const set = owner?.kind === "StatefulSet" ? statefulSets.get(pod.metadata.namespace, owner.name) : undefined;
    const revision = pod.metadata.labels["controller-revision-hash"];
    const isOutdated = set?.spec.updateStrategy.type === "OnDelete" && revision !== set.status.updateRevision;
    return containersOf((revision && isOutdated && set.spec.template) || pod);
  }

  let holdersOf: ReturnType<typeof holdersIn> | undefined;
  const faults = new Map<Pod, PullFault[]>();
  for (const pod of workloadPodsOf(inputs)) {
    for (const container of nextContainersOf(pod)) {
      const cause = causeOf(pod, container);
      if (!cause) continue;
      const { image, imagePullPolicy } = container;
      const isAlways = knowsPolicy && (imagePullPolicy || defaultPullPolicy(image)) === "Always";
      holdersOf ??= holdersIn(inputs.nodes.items, inputs.pods.items, search);
      cached(faults, pod, () => []).push({ image, cause, holders: isAlways ? undefined : holdersOf(image) });
    }
  }
  return faults;
}
