import * as z from "zod";
import { text } from "../../cluster/fields.ts";
import type { ImageReference } from "../../platform/release/image-reference.ts";
import { parseJson } from "../../util/json.ts";

// Nodes do not read `username` and `password`, and their base64 decoder skips line breaks.
const entry = z.object({ auth: text.transform((auth) => auth.replace(/[\r\n]/g, "")), identitytoken: text });
const dockerConfig = z.object({ auths: z.record(z.string(), entry) });

export type Credential = z.output<typeof entry>;
export type Credentials = ReadonlyMap<string, Credential>;

/** Undefined if the pull secret is malformed. */
export function parseCredentials(json: Buffer): Credentials | undefined {
  const auths = dockerConfig.safeParse(parseJson(json)).data?.auths;
  return auths && new Map(Object.entries(auths));
}

/** The repository itself, then each parent up to the host, then URL-style keys. Only the first hit is used. */
export function credentialFor(credentials: Credentials, { host, repository }: ImageReference): Credential | undefined {
  const parts = repository.split("/");
  const scopes = parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join("/"));
  const urlKeys = [...credentials.keys()].filter((key) => /^https?:\/\/([^/]+)/.exec(key)?.[1] === host);
  const found = [...scopes, ...urlKeys].map((key) => credentials.get(key)).find(Boolean);
  return found?.auth || found?.identitytoken ? found : undefined;
}
