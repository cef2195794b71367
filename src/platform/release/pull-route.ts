// Which of an image's endpoints count. The machine that asks often reaches what nodes cannot.
import type { RegistrySources } from "../../cluster/inputs/image-config.ts";
import type { PullRoute } from "../../cluster/inputs/payload.ts";
import { formatImage, type ImageReference } from "./image-reference.ts";
import { forbiddingPolicy, inScopes, routeFor, type SourcedRule } from "./mirrors.ts";
import { type ProxySettings, proxyFor } from "./proxy.ts";

export interface Routing {
  rules: readonly SourcedRule[];
  registries: RegistrySources;
  proxy: ProxySettings;
  currentRelease?: ImageReference;
  /** The cluster has been seen to get out. */
  reachesInternet: boolean;
  /** The user says that nodes reach mirrors only, whatever proxy the cluster has. */
  isCutOff?: boolean;
}

/** `release` is the one that lists the image, or the image itself. */
export function pullRoute(image: ImageReference, release: ImageReference, routing: Routing): PullRoute {
  const forbiddenBy = forbiddingPolicy(image, routing.registries, routing.currentRelease);
  if (forbiddenBy) return { endpoints: [], forbiddenBy };

  const { mirrors, neverContactSource, origin: rule, malformed } = routeFor(image, routing.rules);
  if (malformed) return { endpoints: [], rule, malformedMirror: malformed.replace(/@.*/, "") };
  const isBlocked = (endpoint: ImageReference): boolean => inScopes(routing.registries.blockedRegistries, endpoint);
  // NeverContactSource blocks its source for every purpose, even as another rule's mirror.
  const barred = mirrors.filter((mirror) => routeFor(mirror, routing.rules).neverContactSource);
  const endpoints = mirrors.filter((mirror) => !isBlocked(mirror) && !barred.includes(mirror)).map(formatImage);
  const wantsMirror = mirrors.length > 0 || lacksRule(image, release, routing);
  let sourceLeftOut: PullRoute["sourceLeftOut"];
  if (isBlocked(image)) sourceLeftOut = "blocked";
  else if (neverContactSource) sourceLeftOut = "never-contact";
  else if (wantsMirror && !isShownReachable(new URL(`https://${image.host}`), routing))
    sourceLeftOut = "not-shown-reachable";
  else endpoints.push(formatImage(image));

  const allBlocked = endpoints.length === 0 && (mirrors.some(isBlocked) || sourceLeftOut === "blocked");
  return {
    endpoints,
    rule,
    sourceLeftOut,
    ...(barred.length > 0 && { barredMirrors: barred.map(({ repository }) => repository) }),
    ...(allBlocked && { forbiddenBy: "blockedRegistries" }),
  };
}

/** By offers from the public service, or by a cluster proxy that takes requests for this host. */
export function isShownReachable(url: URL, { reachesInternet, isCutOff, proxy }: Routing): boolean {
  if (reachesInternet || isCutOff) return reachesInternet;
  const exempted = proxyFor(url, proxy) !== proxyFor(url, { ...proxy, noProxy: "" });
  return proxy.httpsProxy !== "" && !exempted;
}

/** The cluster takes its releases from a mirror, so it may well have no other way to get them. */
export function mirrorsReleases(release: ImageReference, routing: Routing): boolean {
  const isMirrored = (image?: ImageReference): boolean => image !== undefined && hasRule(image, routing);
  return routing.isCutOff || isMirrored(release) || isMirrored(routing.currentRelease) || isAtMirror(release, routing);
}

function hasRule(image: ImageReference, { rules }: Routing): boolean {
  return routeFor(image, rules).origin !== undefined;
}

function isAtMirror({ host }: ImageReference, { rules }: Routing): boolean {
  return rules.some(({ mirrors }) => mirrors.some((mirror) => mirror.split("/")[0] === host));
}

/** No mirror serves the image, although the cluster mirrors its kin. Rules for other software say nothing of it. */
function lacksRule(image: ImageReference, release: ImageReference, routing: Routing): boolean {
  if (isAtMirror(image, routing)) return false;
  if (routing.isCutOff) return true;
  const organisation = image.repository.replace(/[^/]+$/, "");
  const { currentRelease, rules } = routing;
  return (
    hasRule(image, routing) ||
    hasRule(release, routing) ||
    (currentRelease?.host === image.host && hasRule(currentRelease, routing)) ||
    (organisation !== `${image.host}/` && rules.some(({ source }) => source.startsWith(organisation)))
  );
}

const officialReleases = "quay.io/openshift-release-dev/ocp-release";

/** Where an official release keeps its components, for when its own list cannot be read. */
export function usualComponentRepository({ repository }: ImageReference, major: number): string | undefined {
  return repository === officialReleases ? `quay.io/openshift-release-dev/ocp-v${major}.0-art-dev` : undefined;
}
