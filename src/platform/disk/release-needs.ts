// What an update adds to a disk, from the sizes of the target's own layers.

import type { Node } from "../../cluster/inputs/nodes.ts";
import type { ReleaseSizes } from "../../cluster/inputs/payload.ts";
import type { Pod } from "../../cluster/inputs/pods.ts";
import { nameOf } from "../../cluster/meta.ts";
import { groupBy } from "../../util/collections.ts";
import { isMaster, isWindows } from "../nodes/nodes.ts";
import { imagesOf } from "./images.ts";
import { type DiskNeeds, estimatedNeeds, osImageBytes, type Range } from "./need.ts";

/** Manifests give only compressed sizes. The machine-config operator budgets twice those; Go programs grow more. */
const usualExpansion: Range = { low: 2, high: 3 };

/** Around an expansion that the nodes' own images show. Releases tend to grow, so it leans upward. */
const margin: Range = { low: 0.95, high: 1.1 };
const minSamples = 10;

/** The OS image's tag, over the releases. The first that is present counts. */
const osTags = ["rhel-coreos", "rhel-coreos-8", "stream-coreos", "fedora-coreos", "machine-os-content"];

/** Every pod's sandbox, and the base of the release image itself. */
const unnamedTags = ["pod", "cluster-version-operator"];

type Component = ReleaseSizes["components"][number];

/** Replaces the built-in estimate of each role that can be sized. A need that the user gave stands. */
export function sizedNeeds(
  needs: DiskNeeds,
  sizes: ReleaseSizes | undefined,
  nodes: readonly Node[],
  pods: readonly Pod[] | undefined,
): DiskNeeds {
  if (!sizes || !pods) return needs;
  const needOf = (role: keyof DiskNeeds): Range => {
    const members = nodes.filter((node) => !isWindows(node) && isMaster(node) === (role === "master"));
    return (needs[role] === estimatedNeeds[role] && roleNeed(sizes, members, pods)) || needs[role];
  };
  return { master: needOf("master"), worker: needOf("worker") };
}

function digestIn(image: string): string {
  return image.split("@")[1] ?? "";
}

/** Drains move pods among a role's nodes, so each may pull the successor of whatever runs on any of them. */
function roleNeed(sizes: ReleaseSizes, nodes: readonly Node[], pods: readonly Pod[]): Range | undefined {
  const { components, runningComponents } = sizes;
  const podsByNode = groupBy(pods, ({ spec }) => spec.nodeName);
  const digests = new Set(digestsUsedBy(nodes.flatMap((node) => podsByNode.get(nameOf(node)) ?? [])));
  const names = new Set([...digests].flatMap((digest) => runningComponents[digest] ?? []));
  const used = components.filter(
    (component) => digests.has(digestIn(component.image)) || component.names.some((name) => names.has(name)),
  );
  if (used.length === 0) return undefined;

  const architectures = [...new Set(nodes.map(({ status }) => status.nodeInfo.architecture))];
  if (architectures.some((architecture) => compressedBytes(used, architecture) === 0)) return undefined;
  const added = (images: readonly Component[], present: readonly Component[]): number =>
    Math.max(...architectures.map((name) => compressedBytes(images, name) - compressedBytes(present, name)));

  const [os] = osTags.flatMap((tag) => components.filter((component) => component.names.includes(tag)));
  const osBytes = os ? added([os], []) * usualExpansion.low : osImageBytes;
  const unchanged = used.filter(({ image }) => digestIn(image) in runningComponents);
  const held = nodes.map((node) => digestsOn(node, podsByNode.get(nameOf(node)) ?? []));
  const everywhere = unchanged.filter(({ image }) => held.every((own) => own.has(digestIn(image))));
  const expansion = expansionOn(nodes, sizes);
  return {
    low: osBytes + added(used, unchanged) * expansion.low,
    high: osBytes + added([...used, ...unforeseen(sizes, os)], everywhere) * expansion.high,
  };
}

function digestsUsedBy(pods: readonly Pod[]): string[] {
  return [...imagesOf(pods)].map(digestIn);
}

function digestsOn({ status }: Node, pods: readonly Pod[]): Set<string> {
  return new Set([...digestsUsedBy(pods), ...status.images.flatMap(({ names }) => names.map(digestIn))]);
}

/** What a node may pull although no pod names it today: the target's new components, and those that pods never name. */
function unforeseen({ components, runningComponents }: ReleaseSizes, os: Component | undefined): Component[] {
  const known = new Set(Object.values(runningComponents).flat());
  const unnamed = [...unnamedTags, ...(os?.names ?? []).map((name) => `${name}-extensions`)];
  const isNew = (name: string): boolean => !known.has(name) && !osTags.some((tag) => name.startsWith(tag));
  return components.filter(({ names }) => names.some((name) => isNew(name) || unnamed.includes(name)));
}

/** A node lists its images' unpacked sizes, and a component's successor is much like it. */
function expansionOn(nodes: readonly Node[], { components, runningComponents }: ReleaseSizes): Range {
  const byName = new Map(components.flatMap((component) => component.names.map((name) => [name, component] as const)));
  const sampled = new Set<Component>();
  let [unpacked, compressed] = [0, 0];
  for (const { images, nodeInfo } of nodes.map(({ status }) => status)) {
    for (const { names, sizeBytes } of images) {
      const [tag = ""] = names.flatMap((name) => runningComponents[digestIn(name)] ?? []);
      const successor = byName.get(tag);
      if (!successor) continue;
      sampled.add(successor);
      unpacked += sizeBytes;
      compressed += compressedBytes([successor], nodeInfo.architecture);
    }
  }
  const ratio = unpacked / compressed;
  // Outside these bounds, the runtime lists some other size than the unpacked one.
  if (sampled.size < minSamples || !(ratio >= 1.5 && ratio <= 4)) return usualExpansion;
  return { low: ratio * margin.low, high: ratio * margin.high };
}

function compressedBytes(images: readonly Component[], architecture: string): number {
  const layers = images.flatMap((image) => image.layers[architecture] ?? []);
  return [...new Map(layers.map(({ digest, size }) => [digest, size])).values()].reduce((sum, size) => sum + size, 0);
}
