// Each reason for which a pull would fail. A cause is `certain` only if every pull must fail.
import { containerStatusesOf, isFinished, isReady, type Pod } from "../../cluster/inputs/pods.ts";
import { conditionOf, minutesSince, qualifiedName } from "../../cluster/meta.ts";
import type { ObjectIndex } from "../../cluster/object-index.ts";
import { covers } from "../../cluster/reading.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import { groupBy } from "../../util/collections.ts";
import { type ImageReference, parseImage } from "../release/image-reference.ts";
import { forbiddingPolicy, rulesOf } from "../release/mirrors.ts";
import { pullRoute } from "../release/pull-route.ts";
import { pullResultOf } from "../workloads/image-pull.ts";
import { containersOf, isInternal, keyringOf, streamOf } from "./names.ts";

export type Cause = { certain: boolean } & (
  | { kind: "sibling-cannot-pull"; pod: string; reason: string; minutes: number }
  | { kind: "never-pulled" }
  | { kind: "registry-barred"; rule: "allowedRegistries" | "blockedRegistries" | "mirrors"; host: string }
  | { kind: "short-name" }
  | { kind: "registry-removed" }
  | { kind: "registry-ephemeral" }
  | {
      kind: "stream-tag-gone";
      namespace: string;
      stream: string;
      lacks: "stream" | "tag" | "image";
      isEphemeral: boolean;
    }
  | { kind: "missing"; hosts: string[] }
);

/** A shorter failure may be a registry's hiccup. */
const lastingMinutes = 10;

/** Gives what the pods that wait for an image say of another pod's pull of it. */
export function siblingCauses(pods: readonly Pod[], now: number): (image: string, pod: Pod) => Cause | undefined {
  const failures = pods
    .filter((pod) => !isReady(pod) && !isFinished(pod))
    .flatMap((pod) =>
      containerStatusesOf(pod).flatMap(({ name, state: { waiting } }) => {
        const result = waiting && pullResultOf(waiting);
        const image = containersOf(pod).find((container) => container.name === name)?.image;
        const minutes = minutesSince(
          conditionOf(pod, "Ready")?.lastTransitionTime || pod.metadata.creationTimestamp,
          now,
        );
        const counts = result === "refused" || (result === "failed" && minutes >= lastingMinutes);
        return waiting && image && counts ? [{ pod, image, reason: waiting.reason, minutes, result }] : [];
      }),
    )
    .sort((a, b) => (qualifiedName(a.pod) < qualifiedName(b.pod) ? -1 : 1));
  const images = new Set(failures.map(({ image }) => image));
  // Other credentials may well get the image.
  const keyOf = (image: string, pod: Pod): string => `${image} ${keyringOf(pod)}`;
  const causes = new Map<string, Cause>();
  for (const [key, own] of groupBy(failures, ({ image, pod }) => keyOf(image, pod))) {
    const { pod, reason, minutes, result } = own.find((failure) => failure.result === "refused") ?? own[0];
    // One node's failure may be that node's own.
    const certain = result === "refused" || new Set(own.map((failure) => failure.pod.spec.nodeName)).size > 1;
    causes.set(key, { kind: "sibling-cannot-pull", pod: qualifiedName(pod), reason, minutes, certain });
  }
  return (image, pod) => (images.has(image) ? causes.get(keyOf(image, pod)) : undefined);
}

export const mirrorInputs = ["digestMirrors", "tagMirrors", "contentSourcePolicies"] as const;
type RuleInputs = Pick<Inputs, "clusterVersion" | "imageConfig" | (typeof mirrorInputs)[number]>;

/** Gives the rule of the cluster's that leaves a node nowhere to pull an image from. */
export function barringRules(inputs: RuleInputs): (image: ImageReference) => Cause | undefined {
  const none = { insecureRegistries: [], allowedRegistries: [], blockedRegistries: [] };
  const routing = {
    rules: mirrorInputs.flatMap((id) => inputs[id].items.flatMap((set) => rulesOf(id, set))),
    registries: inputs.imageConfig.items[0]?.spec.registrySources ?? none,
    proxy: { httpProxy: "", httpsProxy: "", noProxy: "" },
    currentRelease: parseImage(inputs.clusterVersion.items[0]?.status.desired.image ?? ""),
    reachesInternet: true,
  };
  // A rule that was not read may give the image a mirror.
  const knowsMirrors = mirrorInputs.every((id) => covers(inputs[id]));
  return (image) => {
    const route = knowsMirrors ? pullRoute(image, image, routing) : undefined;
    const rule =
      route?.endpoints.length === 0
        ? (route.forbiddenBy ?? "mirrors")
        : forbiddingPolicy(image, routing.registries, routing.currentRelease);
    return rule && { kind: "registry-barred", rule, host: image.host, certain: true };
  };
}

/** Source: the risk ShortNameImageReferences of the update graph. An alias on the host still resolves. */
export function refusesShortNames(version: string | null | undefined): boolean {
  return version === "4.21.0" || version === "4.21.1";
}

export function internalCause(
  image: string,
  { imageRegistry, imageStreams }: Pick<Inputs, "imageRegistry" | "imageStreams">,
  streams: ObjectIndex<Inputs["imageStreams"]["items"][number]>,
): Cause | undefined {
  const wanted = streamOf(image);
  if (!wanted) return undefined;
  const registry = imageRegistry.items[0]?.spec;
  if (registry?.managementState === "Removed") return { kind: "registry-removed", certain: true };

  const { namespace, name, tag, digest } = wanted;
  const tags = streams.get(namespace, name)?.status.tags;
  const item = digest
    ? tags?.flatMap(({ items }) => items).find((one) => one.image === digest)
    : tags?.find((one) => one.tag === tag)?.items[0];
  if (!item && (tags || covers(imageStreams, namespace))) {
    const lacks = tags ? (digest ? "image" : "tag") : "stream";
    return {
      kind: "stream-tag-gone",
      namespace,
      stream: name,
      lacks,
      isEphemeral: !!registry?.storage.emptyDir,
      certain: true,
    };
  }
  // An imported image is fetched from its source again, and the samples in `openshift` are imported.
  const isPushed = item ? isInternal(item.dockerImageReference) : namespace !== "openshift";
  return registry?.storage.emptyDir && isPushed
    ? { kind: "registry-ephemeral", certain: item !== undefined }
    : undefined;
}
