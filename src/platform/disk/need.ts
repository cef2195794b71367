// What an update adds to a node's disk, and what image collection can give back.
import type { Node } from "../../cluster/inputs/nodes.ts";
import { isFinished, type Pod } from "../../cluster/inputs/pods.ts";
import { groupBy } from "../../util/collections.ts";

export interface Range {
  low: number;
  high: number;
}

export interface DiskNeeds {
  master: Range;
  worker: Range;
}

/** One more release plus its OS, estimated from real nodes' image lists; not measured across an update. */
export const estimatedNeeds: DiskNeeds = { master: { low: 13e9, high: 16e9 }, worker: { low: 9e9, high: 12e9 } };

/** The part of the need that is staged outside the image store. */
export const osImageBytes = 2.62e9;

/** A real kubelet's image store held about 20,000 inodes per GB. */
export const inodesPerByte = 20_000 / 1e9;

const baseLayerBytes = 378e6;

type Image = Node["status"]["images"][number];

export function imagesOf(pods: readonly Pod[]): Set<string> {
  const images = new Set<string>();
  for (const { spec } of pods) {
    for (const { image } of spec.containers) images.add(image);
    for (const { image } of spec.initContainers) images.add(image);
  }
  return images;
}

function imagesUsedBy(node: Node, pods: readonly Pod[]): Image[] {
  const names = imagesOf(pods);
  for (const { status } of pods) {
    for (const { imageID } of status.containerStatuses) names.add(imageID);
    for (const { imageID } of status.initContainerStatuses) names.add(imageID);
  }
  return node.status.images.filter((image) => image.names.some((name) => names.has(name)));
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

/** The kubelet's default for `nodeStatusMaxImages`. */
const longestImageList = 50;

/** An estimate, for when the kubelet cannot be asked. Undefined if the node's list may have been cut short. */
export function imageStoreBytes({ status: { images } }: Node): number | undefined {
  return images.length > 0 && images.length < longestImageList ? sizeOnDisk(images) : undefined;
}

/** Generous, since a node lists only its 50 largest images. */
export function reclaimableBytes(node: Node, pods: readonly Pod[], storeBytes: number): number {
  return Math.max(0, storeBytes - sizeOnDisk(imagesUsedBy(node, pods)));
}

/** The platform's images that came into use since the update began: part of its need is already on the disk. */
export function pulledBytes(node: Node, pods: readonly Pod[], updateStartedAt: string): number {
  const isNew = (pod: Pod): boolean => Date.parse(pod.metadata.creationTimestamp) > Date.parse(updateStartedAt);
  const older = pods.filter((pod) => !isNew(pod));
  const before = new Set(imagesUsedBy(node, older));
  const since = pods.filter((pod) => isNew(pod) && !isFinished(pod) && pod.metadata.namespace.startsWith("openshift-"));
  return sizeOnDisk(imagesUsedBy(node, since).filter((image) => !before.has(image)));
}
