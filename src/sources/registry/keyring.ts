// A pod's pull secrets, as the kubelet reads and matches them.
import * as z from "zod";
import { type TextMap, text } from "../../cluster/fields.ts";
import type { ImageReference } from "../../platform/release/image-reference.ts";
import { parseJson } from "../../util/json.ts";
import { wildcardMatcher } from "../../util/wildcards.ts";
import type { Credential } from "./credentials.ts";

const entry = z.object({ auth: text, username: text, password: text }).transform(
  ({ auth, username, password }): Credential => ({
    auth: (auth ? Buffer.from(auth, "base64") : Buffer.from(username && `${username}:${password}`)).toString("base64"),
    identitytoken: "",
  }),
);
const entries = z.record(z.string(), entry);
const wrapped = z.object({ auths: entries }).transform(({ auths }) => auths);

export type Keyring = readonly (readonly [key: string, credential: Credential])[];

/** A malformed secret gives nothing. */
export function keyringIn(data: TextMap): Keyring {
  const current = data[".dockerconfigjson"];
  const json = parseJson(Buffer.from(current ?? data[".dockercfg"] ?? "", "base64"));
  return Object.entries((current ? wrapped : entries).safeParse(json).data ?? {});
}

/** A tenant writes the pattern, and each further `*` multiplies the time that it takes to match. */
function fits(label: string, pattern = ""): boolean {
  return label === pattern || (pattern.split("*").length === 2 && wildcardMatcher([pattern])(label));
}

function names(key: string, { host, repository }: ImageReference): boolean {
  const [, named = "", path = ""] = /^(?:https?:\/\/)?([^/]*)(?:\/v[12](?=\/))?(.*)$/s.exec(key) ?? [];
  // A wildcard stands within one label, and never for a port.
  const labelsOf = (name: string): string[] => (name.includes(":") ? name : `${name}:`).split(/[.:]/);
  const [patterns, labels] = [labelsOf(named.replace(/^index\.(?=docker\.io$)/, "")), labelsOf(host)];
  return (
    patterns.length === labels.length &&
    patterns.at(-1) === labels.at(-1) &&
    labels.every((label, index) => fits(label, patterns[index])) &&
    repository.slice(host.length).startsWith(path)
  );
}

/** Every credential that names the image, the most specific first. */
export function matching(keyring: Keyring, image: ImageReference): Credential[] {
  return keyring
    .filter(([key, { auth, identitytoken }]) => (auth || identitytoken) && names(key, image))
    .sort(([a], [b]) => (a < b ? 1 : -1))
    .map(([, credential]) => credential);
}
