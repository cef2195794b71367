import * as z from "zod";
import { list, listWhere, struct, text } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

export const unservable = "UnservableInFutureVersions";

/** sha1WithRSAEncryption, ecdsa-with-SHA1 and dsa-with-sha1, as DER writes them. */
const sha1Algorithms = ["06092a864886f70d010105", "06072a8648ce3d0401", "06072a8648ce380403"];

/** The first certificate of a PEM text, if SHA-1 signs it. People paste keys into this field, so no more is kept. */
function sha1Leaf(pem: string): string {
  const [whole = "", base64 = ""] = /-----BEGIN CERTIFICATE-----([\w\s+/=]+)-----END CERTIFICATE-----/.exec(pem) ?? [];
  // The algorithm follows the version and a serial number of at most 20 bytes.
  const head = Buffer.from(base64, "base64").subarray(0, 64);
  return sha1Algorithms.some((algorithm) => head.includes(algorithm, 0, "hex")) ? whole : "";
}

const conditions = listWhere(z.object({ type: text, status: text }), unservable, ({ type }) => type === unservable);

export const routes = defineResource("route.openshift.io/v1", "Route", {
  namespaced: true,
  holdsSecrets: true,
  schema: z.object({
    metadata: metadata(),
    spec: struct({ tls: struct({ certificate: text.transform(sha1Leaf) }) }),
    status: struct({ ingress: list(z.object({ conditions })) }),
  }),
});
