import type { PayloadProbe, PullAttempt, PullOutcome } from "../cluster/payload.ts";
import { messageOf } from "../errors.ts";
import { isTlsTrustError } from "../net/retry.ts";
import { formatImage, type ImageReference, parseImage } from "../platform/image-reference.ts";
import { forbiddingPolicy, inScopes, type Route, routeFor } from "../platform/mirrors.ts";
import { proxyFor } from "../platform/proxy.ts";
import { excerpt } from "../wording.ts";
import { credentialFor } from "./credentials.ts";
import type { PullSettings } from "./pull-settings.ts";
import { readReleaseMetadata } from "./release.ts";
import { type Manifest, RegistryError, Repository } from "./repository.ts";
import { Transport } from "./transport.ts";

/** Asks for the release's manifest at each endpoint that a node would try, until one serves it. */
export async function probePayload(name: string, settings: PullSettings, timeoutMs: number): Promise<PayloadProbe> {
  const probe: PayloadProbe = { image: name, attempts: [], unreadSettings: settings.unread };
  const image = parseImage(name);
  // Without the rules, a request could go where the cluster forbids it, and would prove nothing.
  if (!image || settings.unread.some(({ affects }) => affects === "route")) return probe;
  const forbiddenBy = forbiddingPolicy(image, settings.registries, settings.currentRelease);
  if (forbiddenBy) return { ...probe, forbiddenBy };

  const route = routeFor(image, settings.rules);
  const isBlocked = (endpoint: ImageReference): boolean => inScopes(settings.registries.blockedRegistries, endpoint);
  const sourceLeftOut = isBlocked(image) ? "blocked" : whySourceIsLeftOut(image, route, settings);
  const endpoints = [...route.mirrors.filter((mirror) => !isBlocked(mirror)), ...(sourceLeftOut ? [] : [image])];
  const routed: PayloadProbe = { ...probe, rule: route.origin, sourceLeftOut };
  if (endpoints.length === 0 && sourceLeftOut === "blocked") return { ...routed, forbiddenBy: "blockedRegistries" };
  for (const endpoint of endpoints) {
    const { attempt, ...release } = await tryEndpoint(endpoint, settings, timeoutMs);
    routed.attempts.push({ ...attempt, role: endpoint.repository === image.repository ? "source" : "mirror" });
    if (attempt.outcome === "served") return { ...routed, ...release };
  }
  return routed;
}

/** This machine often reaches what nodes cannot, so beside mirrors the source counts only on evidence. */
function whySourceIsLeftOut(
  image: ImageReference,
  route: Route,
  settings: PullSettings,
): PayloadProbe["sourceLeftOut"] {
  if (route.neverContactSource) return "never-contact";
  if (route.mirrors.length === 0 || settings.reachesInternet) return undefined;
  const url = new URL(`https://${image.host}`);
  const exempted = proxyFor(url, settings.proxy) !== proxyFor(url, { ...settings.proxy, noProxy: "" });
  return settings.proxy.httpsProxy && !exempted ? undefined : "not-shown-reachable";
}

type EndpointResult = Pick<PayloadProbe, "metadata" | "metadataFault"> & { attempt: Omit<PullAttempt, "role"> };

async function tryEndpoint(image: ImageReference, settings: PullSettings, timeoutMs: number): Promise<EndpointResult> {
  const transport = new Transport(image, settings, timeoutMs);
  const repository = new Repository(image, transport, credentialFor(settings.credentials, image));
  const attempt = (outcome: PullOutcome, detail: string): EndpointResult["attempt"] => {
    const proxy = transport.proxyFor(repository.url);
    return {
      image: formatImage(image),
      outcome,
      detail,
      ...(proxy && URL.canParse(proxy) && { proxy: new URL(proxy).host }),
    };
  };
  try {
    const manifest = await confirmedManifest(repository, image.digest ?? image.tag ?? "");
    const release = await readReleaseMetadata(repository, manifest).then(
      (metadata) => ({ metadata }),
      (error: unknown) => ({ metadataFault: excerpt(messageOf(error)) }),
    );
    return { attempt: attempt("served", "HTTP 200"), ...release };
  } catch (error) {
    const outcome =
      error instanceof RegistryError ? error.outcome : isTlsTrustError(error) ? "untrusted" : "unreachable";
    return { attempt: attempt(outcome, excerpt(messageOf(error))) };
  } finally {
    transport.close();
  }
}

/** A refusal blocks the upgrade, so it has to be heard twice. */
async function confirmedManifest(repository: Repository, reference: string): Promise<Manifest> {
  const fetchManifest = async (): Promise<Manifest> => {
    await repository.signIn();
    return repository.manifest(reference);
  };
  try {
    return await fetchManifest();
  } catch (first) {
    if (!(first instanceof RegistryError) || first.outcome === "rate-limited") throw first;
    return fetchManifest().catch((second: unknown) => {
      const differs = second instanceof RegistryError && second.outcome !== first.outcome;
      throw differs
        ? new RegistryError("unreachable", `its answers differ: ${first.message}, then ${second.message}`)
        : second;
    });
  }
}
