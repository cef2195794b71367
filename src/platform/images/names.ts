// What the name in a pod's `image` means to a node.
import type { Container } from "../../cluster/inputs/pod-spec.ts";
import { containerStatusesOf, type Pod } from "../../cluster/inputs/pods.ts";
import { type ImageReference, parseImage } from "../release/image-reference.ts";

const defaultSearchRegistries = ["registry.access.redhat.com", "docker.io"];

export function containersOf({ spec }: Pick<Pod, "spec">): readonly Container[] {
  return spec.initContainers.length > 0 ? [...spec.initContainers, ...spec.containers] : spec.containers;
}

export function isShortName(image: string): boolean {
  return !/^([^/]*[.:][^/]*|localhost)\//.test(image);
}

function withTag(image: string): string {
  return /[:@][^/]*$/.test(image) ? image : `${image}:latest`;
}

/** With the defaults that a node adds: `latest`, and Docker Hub's `library`. */
export function fullName(image: string): ImageReference | undefined {
  return parseImage(withTag(image).replace(/^(?:index\.)?docker\.io\/(?=([^/]+$)?)/, dockerHub));
}

function dockerHub(_: string, bare: string | undefined): string {
  return bare ? "docker.io/library/" : "docker.io/";
}

/** What the API server fills in. */
export function defaultPullPolicy(image: string): string {
  return withTag(image).endsWith(":latest") ? "Always" : "IfNotPresent";
}

export function searchListOf(configured: readonly string[] = []): readonly string[] {
  return configured.length > 0 ? configured : defaultSearchRegistries;
}

/** What a short name stood for when this pod pulled it. Only this shows an alias on the host. */
export function resolvedIn(pod: Pod, { name, image }: Container): ImageReference | undefined {
  if (!isShortName(image)) return undefined;
  const imageID = containerStatusesOf(pod).find((status) => status.name === name)?.imageID ?? "";
  const repository = parseImage(imageID.replace(/^[\w-]+:\/\//, ""))?.repository;
  return repository ? fullName(repository + (/[:@].*/.exec(image)?.[0] ?? "")) : undefined;
}

/** The full names that a node may try, the likeliest first. */
export function candidatesFor(image: string, search: readonly string[], resolved?: ImageReference): ImageReference[] {
  const names = isShortName(image) ? search.map((registry) => `${registry}/${image}`) : [image];
  const others = names.flatMap((name) => fullName(name) ?? []);
  return resolved ? [resolved, ...others.filter(({ repository }) => repository !== resolved.repository)] : others;
}

const internalHost = /^image-registry\.openshift-image-registry\.svc(\.cluster\.local)?(:\d+)?\//;

export function isInternal(image: string): boolean {
  return internalHost.test(image);
}

/** The ImageStream that stands behind an image of the internal registry. */
export function streamOf(image: string): (ImageReference & { namespace: string; name: string }) | undefined {
  const reference = isInternal(image) ? fullName(image) : undefined;
  const [, namespace, name] = reference?.repository.split("/") ?? [];
  return reference && namespace && name ? { ...reference, namespace, name } : undefined;
}

export function streamNamespacesOf(pods: readonly Pod[]): string[] {
  const images = new Set<string>();
  for (const pod of pods) for (const { image } of containersOf(pod)) images.add(image);
  return [...images].flatMap((image) => streamOf(image)?.namespace ?? []);
}

/** Pods with the same keyring pull with the same credentials. Admission has already added the ServiceAccount's. */
export function keyringOf({ metadata, spec }: Pod): string {
  return spec.imagePullSecrets.map(({ name }) => `${metadata.namespace}/${name}`).join();
}
