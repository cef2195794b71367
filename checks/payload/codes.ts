import type { NodePull, PullAttempt, PullRoute } from "../../src/cluster/inputs/payload.ts";
import { code, type Observation } from "../../src/engine/codes.ts";

/** `images` maps each affected component's name to its pull spec. */
export type Images = { affected: number; total: number; images: Record<string, string> };
type Routed = Images & { sourceLeftOut: NonNullable<PullRoute["sourceLeftOut"]> | null };
type Parts = Images & { layers?: string[]; architectures?: string[] };
type Signature =
  | { scheme: "gpg"; digest: string; searched: string[]; storesLeftOut: string[] }
  | (Images & { scheme: "sigstore"; digests: string[] });

/** A finding about the second hop of --via also has `hop: 2` in its evidence. */
export const codes = {
  "payload/no-mirror-rule": code<Routed & { repository: string }>(),
  "payload/malformed-mirror": code<Images & { repository: string; mirror: string }>(),
  "payload/blocked-by-policy": code<Images & { repository: string; policy: PullRoute["forbiddenBy"] }>(),
  "payload/missing": code<Routed & { attempts: PullAttempt[] }>(),
  "payload/unauthorized": code<(Routed & { attempts: PullAttempt[] }) | Parts>(),
  "payload/missing-layer": code<Parts>(),
  "payload/missing-architecture": code<Parts>(),
  "payload/endpoint-failed": code<Images & { attempt: PullAttempt }>(),
  "payload/untrusted-certificate": code<PullAttempt>(),
  "payload/not-a-release": code<{ image: string }>(),
  "payload/no-verification-keys": code(),
  "payload/signature-missing": code<Signature>(),
  "payload/signature-invalid": code<Signature>(),
  "payload/signature-wrong-key": code<Signature>(),
  "payload/signature-wrong-digest": code<Signature>(),
  "payload/signature-wrong-identity": code<Signature>(),
  "payload/node-pulled": code<NodePull & { image: string }>(),
  "payload/node-pull-failed": code<NodePull & { image: string }>(),
};
export type Found = Observation<typeof codes>;
