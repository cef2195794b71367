import { createHash, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import * as z from "zod";
import { parseJson } from "../../util/json.ts";
import type { ApiClient } from "../live/api-client.ts";
import type { Identity } from "../live/kubeconfig.ts";

const claims = z.object({ exp: z.number() });
const accessToken = z.object({
  expiresIn: z.number().positive(),
  metadata: z.object({ creationTimestamp: z.string() }),
});
const oauthPrefix = "sha256~";

/** When the credentials stop working, if that can be known. A plugin or a token file renews its own. */
export async function credentialExpiry(
  { token, tokenFile, certData, certFile }: Identity,
  client: ApiClient,
): Promise<number | undefined> {
  try {
    if (certData || certFile)
      return Date.parse(
        new X509Certificate(certFile ? readFileSync(certFile) : Buffer.from(certData ?? "", "base64")).validTo,
      );
    if (!token || tokenFile) return undefined;
    if (!token.startsWith(oauthPrefix))
      return claims.parse(parseJson(Buffer.from(token.split(".")[1] ?? "", "base64url"))).exp * 1000;
    // OpenShift stores a token under its hash, which is no credential.
    const name = oauthPrefix + createHash("sha256").update(token.slice(oauthPrefix.length)).digest("base64url");
    const { expiresIn, metadata } = accessToken.parse(
      await client.get(`/apis/oauth.openshift.io/v1/useroauthaccesstokens/${name}`),
    );
    return Date.parse(metadata.creationTimestamp) + expiresIn * 1000;
  } catch {
    return undefined;
  }
}
