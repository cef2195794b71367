// The JSON that GPG and sigstore signatures both sign, and how several signatures add up to one verdict.
import * as z from "zod";
import type { SignatureVerdict } from "../../cluster/inputs/payload.ts";
import { parseJson } from "../../util/json.ts";
import { excerpt } from "../../util/wording.ts";

const critical = z.strictObject({
  type: z.string(),
  image: z.strictObject({ "docker-manifest-digest": z.string() }),
  identity: z.strictObject({ "docker-reference": z.string().min(1) }),
});

const schemas = {
  // The cluster-version operator refuses any field that it does not know, even an optional one.
  "atomic container signature": z.strictObject({
    critical,
    optional: z.strictObject({ creator: z.string().nullish(), timestamp: z.number().nullish() }).nullish(),
  }),
  "cosign container image signature": z.object({ critical }),
};

/** For content whose signature is good. */
export function judgeClaim(
  content: Uint8Array,
  type: keyof typeof schemas,
  digest: string,
  acceptsName: (name: string) => boolean = () => true,
): SignatureVerdict {
  const claim = schemas[type].safeParse(parseJson(Buffer.from(content))).data?.critical;
  if (claim?.type !== type) return { outcome: "invalid", detail: `what it signs is not a valid ${type}` };
  const [signedDigest, name] = [claim.image["docker-manifest-digest"], claim.identity["docker-reference"]];
  if (signedDigest !== digest) return { outcome: "wrong-digest", detail: `it signs ${excerpt(signedDigest, 80)}` };
  if (!acceptsName(name)) return { outcome: "wrong-identity", detail: `it signs the name ${excerpt(name, 200)}` };
  return { outcome: "verified", detail: "" };
}

const nearestFirst: readonly SignatureVerdict["outcome"][] = [
  "verified",
  "unknown",
  "wrong-identity",
  "wrong-digest",
  "wrong-key",
  "invalid",
];

/** One good signature is enough. Short of that, one that was not seen may be the good one. */
export function bestOf(verdicts: readonly SignatureVerdict[]): SignatureVerdict {
  const ranked = nearestFirst.flatMap((outcome) => verdicts.filter((verdict) => verdict.outcome === outcome));
  return ranked[0] ?? { outcome: "missing", detail: "" };
}
