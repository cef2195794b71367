// What a node's list of images shows of its image store.
import type { Kubelet } from "../../cluster/inputs/kubelet.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import { containerStatusesOf, isFinished, type Pod } from "../../cluster/inputs/pods.ts";
import { groupBy } from "../../util/collections.ts";
import { atLeast, minorOf } from "../release/versions.ts";
import type { Range } from "./need.ts";

type Image = Node["status"]["images"][number];

const baseLayerBytes = 378e6;
/** The kubelet's default for `nodeStatusMaxImages`. */
const stockListCap = 50;
/** An allowance, not a bound: a whole unused release would show among the largest. */
const unlistedUnusedImages = 10;

export function imagesOf(pods: readonly Pod[]): Set<string> {
  const images = new Set<string>();
  for (const { spec } of pods) {
    for (const { image } of spec.containers) images.add(image);
    for (const { image } of spec.initContainers) images.add(image);
  }
  return images;
}

/** An image that came through a mirror may be listed under another repository than its pod names. */
function identityOf(name: string): string {
  return name.slice(name.indexOf("@") + 1);
}

function identitiesUsedBy(pods: readonly Pod[]): Set<string> {
  const ids = pods.flatMap(containerStatusesOf).map(({ imageID }) => imageID);
  return new Set([...imagesOf(pods), ...ids].map(identityOf));
}

function isAmong({ names }: Image, identities: ReadonlySet<string>): boolean {
  return names.some((name) => identities.has(identityOf(name)));
}

/** `sizeBytes` counts shared layers again for each image. Those of one repository, as a release's are, share a base. */
function sizeOnDisk(images: readonly Image[]): number {
  const byRepository = groupBy(images, ({ names }) => names[0]?.replace(/(@.*|:[^/]*)$/, ""));
  let total = 0;
  for (const kin of byRepository.values()) {
    const sizes = kin.map(({ sizeBytes }) => sizeBytes);
    const base = Math.min(baseLayerBytes, ...sizes);
    total += sizes.reduce((sum, bytes) => sum + bytes - base, base);
  }
  return total;
}

/** The most that an image which is not listed can take: a node lists its largest. */
function largestUnlisted({ status: { images } }: Node, { config }: Kubelet): number {
  if (images.length === 0) return Number.POSITIVE_INFINITY;
  const cap = config?.kubeletconfig.nodeStatusMaxImages ?? stockListCap;
  return cap < 0 || images.length < cap ? 0 : Math.min(...images.map(({ sizeBytes }) => sizeBytes));
}

/**
 * With CRI-O, `imageFs.usedBytes` is never the store's size. Up to Kubernetes 1.30 it is the sum of every image's
 * `sizeBytes`, and from 1.31 the size of their manifests. The node's kubelet decides, as a paused pool lags.
 */
function unlistedUnusedBytes(node: Node, kubelet: Kubelet): number {
  const each = largestUnlisted(node, kubelet);
  if (each === 0 || each === Number.POSITIVE_INFINITY) return each;
  const allowance = unlistedUnusedImages * each;
  const { images, nodeInfo } = node.status;
  const isVersionKnown = minorOf(nodeInfo.kubeletVersion) !== null;
  if (isVersionKnown && atLeast(nodeInfo.kubeletVersion, 1, 31)) return allowance;
  const summed = kubelet.stats?.node.runtime.imageFs.usedBytes ?? Number.POSITIVE_INFINITY;
  const rest = images.reduce((bytes, { sizeBytes }) => bytes - sizeBytes, summed);
  // Less than the list alone is no such sum.
  return isVersionKnown && rest >= 0 ? rest : Math.max(rest, allowance);
}

/** What image collection can free. `pods` are the node's own, if they were read. The high end is infinite if unknown. */
export function reclaimableBytes(node: Node, kubelet: Kubelet, pods: readonly Pod[] | undefined): Range {
  const used = identitiesUsedBy(pods ?? []);
  const unused = sizeOnDisk(node.status.images.filter((image) => !isAmong(image, used)));
  return { low: pods ? unused : 0, high: unused + unlistedUnusedBytes(node, kubelet) };
}

/** The platform's images that came into use since the update began: part of its need is already on the disk. */
export function pulledBytes(node: Node, kubelet: Kubelet, pods: readonly Pod[], updateStartedAt: string): Range {
  const isNew = (pod: Pod): boolean => Date.parse(pod.metadata.creationTimestamp) > Date.parse(updateStartedAt);
  const before = identitiesUsedBy(pods.filter((pod) => !isNew(pod)));
  const since = pods.filter((pod) => isNew(pod) && !isFinished(pod) && pod.metadata.namespace.startsWith("openshift-"));
  const used = identitiesUsedBy(since);
  const { images } = node.status;
  const low = sizeOnDisk(images.filter((image) => isAmong(image, used) && !isAmong(image, before)));
  const listed = new Set(images.flatMap(({ names }) => names.map(identityOf)));
  const unlisted = [...imagesOf(since)].map(identityOf).filter((one) => !listed.has(one) && !before.has(one));
  const each = Math.max(0, largestUnlisted(node, kubelet) - baseLayerBytes);
  return { low, high: low + (unlisted.length > 0 ? unlisted.length * each : 0) };
}
