// What the registry probe hands to the checks. All of it is plain data, and none of it is a credential.
// It is declared as schemas, so that a capture can list its fields and check them when it reads them back.
import * as z from "zod";
import { type Shortfall, shortfall } from "../reading.ts";
import { shippedCrd } from "./crds.ts";

const words = z.array(z.string());

const answer = z.object({
  outcome: z.enum(["served", "missing", "unauthorized", "untrusted", "rate-limited", "unreachable"]),
  detail: z.string(),
});
export type Answer = z.output<typeof answer>;
export type PullOutcome = Answer["outcome"];

const pullAttempt = z.object({
  /** The image as this endpoint names it. */
  image: z.string(),
  role: z.enum(["mirror", "source"]),
  ...answer.shape,
  /** The host of the proxy that the request went through. */
  proxy: z.string().optional(),
});
export type PullAttempt = z.output<typeof pullAttempt>;

/** Where the cluster's settings send a pull. It needs no registry. */
const pullRoute = z.object({
  /** The image under each name that a node tries, in order. */
  endpoints: words,
  /** The mirror rule object that matched, if any. */
  rule: z.object({ kind: z.string(), name: z.string() }).optional(),
  /** Why the image's own registry is not among the endpoints. */
  sourceLeftOut: z.enum(["never-contact", "not-shown-reachable", "blocked"]).optional(),
  /** Mirrors that another rule forbids, as its NeverContactSource source. */
  barredMirrors: words.optional(),
  /** A mirror that gives the image no valid name, which fails the pull before any endpoint is tried. */
  malformedMirror: z.string().optional(),
  /** The registry policy that forbids the image everywhere. */
  forbiddenBy: z.enum(["allowedRegistries", "blockedRegistries"]).optional(),
});
export type PullRoute = z.output<typeof pullRoute>;

/** A part of an image that was not had from the endpoint which served its manifest. */
const partFault = z.object({
  /** `listing` is an architecture that the image was not built for; `architecture` one whose manifest failed. */
  part: z.enum(["listing", "architecture", "layer"]),
  /** The architecture, or the layer's digest. */
  name: z.string(),
  ...answer.shape,
});
export type PartFault = z.output<typeof partFault>;

const signatureFaults = ["missing", "invalid", "wrong-key", "wrong-digest", "wrong-identity"] as const;
export type SignatureFault = (typeof signatureFaults)[number];

const signatureVerdict = z.object({ outcome: z.enum(["verified", "unknown", ...signatureFaults]), detail: z.string() });
export type SignatureVerdict = z.output<typeof signatureVerdict>;

const sigstoreVerdict = z.object({
  ...signatureVerdict.shape,
  policy: z.string(),
  /** The policy arrives with the target. */
  fromTarget: z.boolean(),
  /** The manifest that must be signed. */
  digest: z.string(),
});
export type SigstoreVerdict = z.output<typeof sigstoreVerdict>;

const layer = z.object({
  digest: z.string(),
  /** Compressed. */
  size: z.number(),
});
export type Layer = z.output<typeof layer>;

const imageProof = z.object({
  /** Its tags in the release's list, or `release`. */
  names: words,
  image: z.string(),
  route: pullRoute,
  /** Ends at the first endpoint that serves the manifest. Empty if none was asked. */
  attempts: z.array(pullAttempt),
  faults: z.array(partFault),
  /** By node architecture. */
  layers: z.record(z.string(), z.array(layer)),
  sigstore: z.array(sigstoreVerdict),
});
export type ImageProof = z.output<typeof imageProof>;

const gpgProof = z.object({
  ...signatureVerdict.shape,
  /** Where the cluster would look, in order. */
  searched: words,
  /** The stores that do not count, since nothing shows that the cluster reaches them. */
  storesLeftOut: words,
  /** The request is forced, so the cluster goes on without a signature. */
  waived: z.boolean(),
  /** The running release has no ConfigMap release-verification, so no signature would do. */
  noKeys: z.literal(true).optional(),
});
export type GpgProof = z.output<typeof gpgProof>;

const releaseMetadata = z.object({
  version: z.string(),
  /** The versions that may update to it. */
  previous: words,
});
export type ReleaseMetadata = z.output<typeof releaseMetadata>;

const nodePull = z.object({
  node: z.string(),
  /** `refused` is final; `failed` may pass; `no-verdict` means that no pull was seen to end. */
  outcome: z.enum(["pulled", "refused", "failed", "no-verdict"]),
  detail: z.string(),
});
export type NodePull = z.output<typeof nodePull>;

const unreadSetting = z.object({
  input: z.string(),
  ...shortfall.shape,
  /** Those that route the pull could change any outcome; credentials and trust only a refusal. */
  affects: z.enum(["route", "credentials", "trust", "signature", "architecture"]),
});
export type UnreadSetting = z.output<typeof unreadSetting>;

/** What came of asking for the target release, and for all that it lists, as the cluster would. */
export const payloadProbe = z.object({
  image: z.string(),
  /** Saved state without --online: only what needs no registry was judged. */
  offline: z.boolean(),
  /** Absent if the settings that route a pull were not read. */
  release: imageProof.optional(),
  metadata: releaseMetadata.optional(),
  /** Absent if the release's list was not read. */
  components: z.array(imageProof).optional(),
  /** Absent if the release's manifests were not read. */
  crds: z.array(shippedCrd).optional(),
  /** Why the list of a served release was not read. It is final if the image was read whole and has none. */
  contentsFault: z.object({ detail: z.string(), final: z.boolean() }).optional(),
  /** In place of an unread list: where the repository that holds every official release's components leads. */
  usualComponents: z.object({ repository: z.string(), route: pullRoute }).optional(),
  /** Absent where no verification is ahead. */
  gpg: gpgProof.optional(),
  node: nodePull.optional(),
  /** The running release's component names by digest, which tell what a pod's image will become. */
  runningComponents: z.record(z.string(), words).optional(),
  /** The credentials came from --registry-config. */
  ownCredentials: z.boolean(),
  unreadSettings: z.array(unreadSetting),
});
export type PayloadProbe = z.output<typeof payloadProbe>;

/** The part of a probe that sizes an update. */
export interface ReleaseSizes {
  components: Pick<ImageProof, "names" | "image" | "layers">[];
  runningComponents: Record<string, string[]>;
}

export function servedBy({ attempts }: Pick<ImageProof, "attempts">): PullAttempt | undefined {
  return attempts.find(({ outcome }) => outcome === "served");
}

/**
 * Nothing listens there, no name leads there, or a proxy would not open the tunnel.
 * These are the words of Node and of the proxy agent. Captures keep no more of such a failure than that text.
 */
export function isDown({ outcome, detail }: Answer): boolean {
  return outcome === "unreachable" && /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|Bad response/.test(detail);
}

export const offline: Shortfall = {
  reason: "saved state is judged without contacting a registry",
  remedy: "Add --online to look for the release from this machine.",
};

export const stillProbing: Shortfall = { reason: "the release is still being probed", remedy: "Wait for the probe." };

export const payloadInput = "registry";
export const releaseInput = "release-metadata";
export const sizesInput = "release-sizes";
