// Which endpoints a node tries for an image, and in what order.
import type { MirrorRule, MirrorSet, RegistrySources } from "../../cluster/inputs/image-config.ts";
import { formatImage, type ImageReference, parseImage } from "./image-reference.ts";

export interface SourcedRule extends MirrorRule {
  serves: "digest" | "tag";
  origin: { kind: string; name: string };
}

export function rulesOf(kind: string, { metadata, spec }: MirrorSet): SourcedRule[] {
  const origin = { kind, name: metadata.name };
  const rules = [
    ...[...spec.imageDigestMirrors, ...spec.repositoryDigestMirrors].map(
      (rule): SourcedRule => ({ ...rule, origin, serves: "digest" }),
    ),
    ...spec.imageTagMirrors.map((rule): SourcedRule => ({ ...rule, origin, serves: "tag" })),
  ];
  // The operator writes no entry for a rule that names no other place.
  return rules.filter(({ source, mirrors }) => mirrors.some((mirror) => mirror !== source));
}

/** The leading part of an image that a scope such as `quay.io/org` or `*.example.com` covers. */
function matchedPart(scope: string, image: ImageReference): string | undefined {
  if (scope.startsWith("*.")) {
    const hostname = image.host.replace(/:\d+$/, "");
    return hostname.endsWith(scope.slice(1)) ? hostname : undefined;
  }
  const name = formatImage(image);
  return name.startsWith(scope) && /^([/:@]|$)/.test(name.slice(scope.length)) ? scope : undefined;
}

export function inScopes(scopes: readonly string[], image: ImageReference): boolean {
  return scopes.some((scope) => matchedPart(scope, image) !== undefined);
}

/** Unlike registries.conf, a policy takes a host without a port for another registry than that host with one. */
export function encloses(scope: string, image: ImageReference): boolean {
  const isHost = !scope.includes("/") && !scope.startsWith("*.");
  return isHost ? scope === image.host : matchedPart(scope, image) !== undefined;
}

export interface Route {
  mirrors: ImageReference[];
  neverContactSource: boolean;
  origin?: SourcedRule["origin"];
  /** A name that a mirror gives the image, and that is no pull spec. It fails the whole pull. */
  malformed?: string;
}

export function routeFor(image: ImageReference, rules: readonly SourcedRule[]): Route {
  // Only the longest source counts, even if its rules serve the other kind of reference.
  const [longest] = rules
    .filter(({ source }) => matchedPart(source, image))
    .sort((a, b) => b.source.length - a.source.length);
  if (!longest) return { mirrors: [], neverContactSource: false };
  const sameSource = rules.filter(({ source }) => source === longest.source);
  const serving = sameSource.filter(({ serves }) => serves === (image.digest ? "digest" : "tag"));
  const rest = formatImage(image).slice(matchedPart(longest.source, image)?.length);
  const names = mergeMirrors(longest.source, serving).map((mirror) => mirror + rest);
  return {
    mirrors: names.flatMap((name) => parseImage(name) ?? []),
    malformed: names.find((name) => !parseImage(name)),
    neverContactSource: sameSource.some((rule) => rule.mirrorSourcePolicy === "NeverContactSource"),
    origin: (serving[0] ?? longest).origin,
  };
}

/** One order that respects every list's own; ties and cycles go alphabetically. */
function mergeMirrors(source: string, rules: readonly SourcedRule[]): string[] {
  const predecessors = new Map<string, Set<string>>();
  for (const { mirrors } of rules) {
    const chain = mirrors.includes(source) ? mirrors : [...mirrors, source];
    chain.forEach((mirror, index) => {
      const before = predecessors.get(mirror) ?? new Set();
      const previous = chain[index - 1];
      predecessors.set(mirror, previous === undefined ? before : before.add(previous));
    });
  }
  const order: string[] = [];
  let waiting = [...predecessors.keys()].sort();
  const queue: string[] = [];
  while (waiting.length + queue.length > 0) {
    const free = waiting.filter((mirror) =>
      [...(predecessors.get(mirror) ?? [])].every((before) => order.includes(before)),
    );
    queue.push(...(free.length + queue.length > 0 ? free : waiting.slice(0, 1)));
    waiting = waiting.filter((mirror) => !queue.includes(mirror));
    order.push(...queue.splice(0, 1));
  }
  return order.at(-1) === source ? order.slice(0, -1) : order;
}

/** The policy that rejects an image under its original name, wherever it would come from. */
export function forbiddingPolicy(
  image: ImageReference,
  { allowedRegistries, blockedRegistries }: RegistrySources,
  currentRelease: ImageReference | undefined,
): "allowedRegistries" | "blockedRegistries" | undefined {
  const names = (scope: string): boolean => encloses(scope, image);
  if (allowedRegistries.length > 0 && !allowedRegistries.some(names)) return "allowedRegistries";
  const exempt = image.repository === currentRelease?.repository;
  return blockedRegistries.some(names) && !exempt ? "blockedRegistries" : undefined;
}
