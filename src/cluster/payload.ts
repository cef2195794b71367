// What the registry probe hands to the checks. All of it is plain data, and none of it is a credential.
import type { Shortfall } from "./reading.ts";

export type PullOutcome = "served" | "missing" | "unauthorized" | "untrusted" | "rate-limited" | "unreachable";

export interface Answer {
  outcome: PullOutcome;
  detail: string;
}

export interface PullAttempt extends Answer {
  /** The image as this endpoint names it. */
  image: string;
  role: "mirror" | "source";
  /** The host of the proxy that the request went through. */
  proxy?: string;
}

/** Where the cluster's settings send a pull. It needs no registry. */
export interface PullRoute {
  /** The image under each name that a node tries, in order. */
  endpoints: string[];
  /** The mirror rule object that matched, if any. */
  rule?: { kind: string; name: string };
  /** Why the image's own registry is not among the endpoints. */
  sourceLeftOut?: "never-contact" | "not-shown-reachable" | "blocked";
  /** Mirrors that another rule forbids, as its NeverContactSource source. */
  barredMirrors?: string[];
  /** A mirror that gives the image no valid name, which fails the pull before any endpoint is tried. */
  malformedMirror?: string;
  /** The registry policy that forbids the image everywhere. */
  forbiddenBy?: "allowedRegistries" | "blockedRegistries";
}

/** A part of an image that was not had from the endpoint which served its manifest. */
export interface PartFault extends Answer {
  /** `listing` is an architecture that the image was not built for; `architecture` one whose manifest failed. */
  part: "listing" | "architecture" | "layer";
  /** The architecture, or the layer's digest. */
  name: string;
}

export type SignatureFault = "missing" | "invalid" | "wrong-key" | "wrong-digest" | "wrong-identity";

export interface SignatureVerdict {
  outcome: "verified" | "unknown" | SignatureFault;
  detail: string;
}

export interface SigstoreVerdict extends SignatureVerdict {
  policy: string;
  /** The policy arrives with the target. */
  fromTarget: boolean;
  /** The manifest that must be signed. */
  digest: string;
}

export interface Layer {
  digest: string;
  /** Compressed. */
  size: number;
}

export interface ImageProof {
  /** Its tags in the release's list, or `release`. */
  names: string[];
  image: string;
  route: PullRoute;
  /** Ends at the first endpoint that serves the manifest. Empty if none was asked. */
  attempts: PullAttempt[];
  faults: PartFault[];
  /** By node architecture. */
  layers: Record<string, Layer[]>;
  sigstore: SigstoreVerdict[];
}

export interface GpgProof extends SignatureVerdict {
  /** Where the cluster would look, in order. */
  searched: string[];
  /** The stores that do not count, since nothing shows that the cluster reaches them. */
  storesLeftOut: string[];
  /** The request is forced, so the cluster goes on without a signature. */
  waived: boolean;
}

export interface ReleaseMetadata {
  version: string;
  /** The versions that may update to it. */
  previous: string[];
}

export interface NodePull {
  node: string;
  /** `refused` is final; `failed` may pass; `no-verdict` means that no pull was seen to end. */
  outcome: "pulled" | "refused" | "failed" | "no-verdict";
  detail: string;
}

export interface UnreadSetting extends Shortfall {
  input: string;
  /** Those that route the pull could change any outcome; credentials and trust only a refusal. */
  affects: "route" | "credentials" | "trust" | "signature" | "architecture";
}

/** What came of asking for the target release, and for all that it lists, as the cluster would. */
export interface PayloadProbe {
  image: string;
  /** Saved state without --online: only what needs no registry was judged. */
  offline: boolean;
  /** Absent if the settings that route a pull were not read. */
  release?: ImageProof;
  metadata?: ReleaseMetadata;
  /** Absent if the release's list was not read. */
  components?: ImageProof[];
  /** Why the list of a served release was not read. It is final if the image was read whole and has none. */
  contentsFault?: { detail: string; final: boolean };
  /** In place of an unread list: where the repository that holds every official release's components leads. */
  usualComponents?: { repository: string; route: PullRoute };
  /** Absent where the cluster verifies nothing. */
  gpg?: GpgProof;
  node?: NodePull;
  /** The running release's component names by digest, which tell what a pod's image will become. */
  runningComponents?: Record<string, string[]>;
  /** The credentials came from --registry-config. */
  ownCredentials: boolean;
  unreadSettings: UnreadSetting[];
}

/** The part of a probe that sizes an update. */
export interface ReleaseSizes {
  components: Pick<ImageProof, "names" | "image" | "layers">[];
  runningComponents: Record<string, string[]>;
}

export function servedBy({ attempts }: Pick<ImageProof, "attempts">): PullAttempt | undefined {
  return attempts.find(({ outcome }) => outcome === "served");
}

export const offline: Shortfall = {
  reason: "saved state is judged without contacting a registry",
  remedy: "Add --online to look for the release from this machine.",
};

export const payloadInput = "registry";
export const releaseInput = "release-metadata";
export const sizesInput = "release-sizes";
