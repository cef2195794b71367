import type { Shortfall } from "./reading.ts";

export type PullOutcome = "served" | "missing" | "unauthorized" | "untrusted" | "rate-limited" | "unreachable";

export interface PullAttempt {
  /** The image as this endpoint names it. */
  image: string;
  role: "mirror" | "source";
  outcome: PullOutcome;
  detail: string;
  /** The host of the proxy that the request went through. */
  proxy?: string;
}

export interface ReleaseMetadata {
  version: string;
  /** The versions that may update to it. */
  previous: string[];
}

/** What came of asking for the target release as a node would. It holds no credential. */
export interface PayloadProbe {
  image: string;
  /** In the order that a node tries them, ending at the first that serves. */
  attempts: PullAttempt[];
  /** The mirror rule object that matched, if any. */
  rule?: { kind: string; name: string };
  /** Why the image's own registry was not asked. */
  sourceLeftOut?: "never-contact" | "not-shown-reachable" | "blocked";
  /** The registry policy that forbids the image everywhere. */
  forbiddenBy?: "allowedRegistries" | "blockedRegistries";
  metadata?: ReleaseMetadata;
  /** Why the metadata of a served release was not read. */
  metadataFault?: string;
  /** Settings that were not read. Those that route the pull could change any outcome, the others a refusal. */
  unreadSettings: (Shortfall & { input: string; affects: "route" | "credentials" | "trust" })[];
}

export const payloadInput = "registry";
export const releaseInput = "release-metadata";
