// Which nodes already hold an image.
import type { Node } from "../../cluster/inputs/nodes.ts";
import { isReady, type Pod } from "../../cluster/inputs/pods.ts";
import { nameOf } from "../../cluster/meta.ts";
import { cached } from "../../util/collections.ts";
import { formatImage } from "../release/image-reference.ts";
import { candidatesFor, containersOf } from "./names.ts";

/** The kubelet lists only this many, the largest first. */
const mostListed = 50;

export function listsAllImages({ status }: Node): boolean {
  return status.images.length < mostListed;
}

/** Gives the names of the nodes that list an image, or that run it. */
export function holdersIn(
  nodes: readonly Node[],
  pods: readonly Pod[],
  search: readonly string[],
): (image: string) => ReadonlySet<string> {
  const byName = new Map<string, string[]>();
  const add = (name: string, node: string): unknown => cached(byName, name, () => []).push(node);
  for (const node of nodes)
    for (const { names } of node.status.images) for (const name of names) add(name, nameOf(node));
  for (const pod of pods) if (isReady(pod)) for (const { image } of containersOf(pod)) add(image, pod.spec.nodeName);
  const known = new Map<string, Set<string>>();
  return (image) =>
    cached(known, image, () => {
      const names = [image, ...candidatesFor(image, [...search, "localhost"]).map(formatImage)];
      return new Set(names.flatMap((name) => byName.get(name) ?? []));
    });
}
