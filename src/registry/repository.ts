// The pull side of the OCI distribution protocol, for one repository.
import { createHash } from "node:crypto";
import type { Readable } from "node:stream";
import * as z from "zod";
import { list, optional, struct, text } from "../cluster/fields.ts";
import type { PullOutcome } from "../cluster/payload.ts";
import { parseJson, type Reply, readAll } from "../net/http.ts";
import type { ImageReference } from "../platform/image-reference.ts";
import { excerpt } from "../wording.ts";
import type { Credential } from "./credentials.ts";
import type { Consumer, Transport } from "./transport.ts";

const manifestTypes = [
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.docker.distribution.manifest.v2+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
].join(", ");

const descriptor = z.object({
  digest: z.string().regex(/^sha256:[0-9a-f]{64}$/),
  platform: struct({ architecture: text }),
});
const manifestSchema = z.object({
  schemaVersion: z.number(),
  config: optional(descriptor),
  layers: list(descriptor),
  manifests: list(descriptor),
});
export type Manifest = z.output<typeof manifestSchema>;

const errorBody = z.object({ errors: z.array(z.object({ code: z.string(), message: text })).min(1) });
const tokenBody = z.object({ token: text, access_token: text });

const readSmall: Consumer<Buffer> = (body) => readAll(body, 8e6);

/** A registry's answer other than what was asked for. */
export class RegistryError extends Error {
  readonly outcome: PullOutcome;

  constructor(outcome: PullOutcome, message: string) {
    super(message);
    this.outcome = outcome;
  }
}

export class Repository {
  readonly #transport: Transport;
  readonly #credential: Credential | undefined;
  readonly #path: string;
  #origin: string;
  #authorization?: string;

  constructor(image: ImageReference, transport: Transport, credential: Credential | undefined) {
    this.#transport = transport;
    this.#credential = credential;
    this.#path = image.repository.slice(image.host.length + 1);
    this.#origin = `https://${image.host}`;
  }

  /** The last URL that was tried for the registry itself. */
  get url(): URL {
    return new URL(this.#origin);
  }

  async signIn(): Promise<void> {
    const challenge = (await this.#ping()).headers["www-authenticate"] ?? "";
    const basic = this.#credential?.auth ? `Basic ${this.#credential.auth}` : undefined;
    if (/^bearer\b/i.test(challenge)) this.#authorization = `Bearer ${await this.#token(challenge, basic)}`;
    else if (/^basic\b/i.test(challenge)) this.#authorization = basic;
  }

  async manifest(reference: string): Promise<Manifest> {
    const reply = await this.#get(`manifests/${reference}`, readSmall, manifestTypes);
    if (reply.status !== 200) throw this.#refusal(reply);
    const manifest = manifestSchema.safeParse(parseJson(reply.body)).data;
    const digest = `sha256:${createHash("sha256").update(reply.body).digest("hex")}`;
    if (!manifest || (reference.startsWith("sha256:") && reference !== digest)) {
      throw new RegistryError("unreachable", "it answered with something other than that manifest");
    }
    return manifest;
  }

  async blob<T>(digest: string, read: (body: Readable) => Promise<T>): Promise<T> {
    const { body, ...reply } = await this.#get(`blobs/${digest}`, async (stream, status) =>
      status === 200 ? { content: await read(stream) } : readSmall(stream, status),
    );
    if ("content" in body) return body.content;
    throw this.#refusal({ ...reply, body });
  }

  #get<Body>(path: string, consume: Consumer<Body>, accept?: string): Promise<Reply<Body>> {
    return this.#transport.get(
      new URL(`${this.#origin}/v2/${this.#path}/${path}`),
      { accept, authorization: this.#authorization },
      consume,
    );
  }

  async #ping(): Promise<Reply> {
    try {
      return await this.#transport.get(new URL(`${this.#origin}/v2/`), {}, readSmall);
    } catch (error) {
      if (!this.#transport.insecure || this.#origin.startsWith("http:")) throw error;
      this.#origin = this.#origin.replace("https:", "http:");
      return this.#ping();
    }
  }

  async #token(challenge: string, basic: string | undefined): Promise<string> {
    const parameter = (name: string): string => new RegExp(`\\b${name}="?([^",]*)`, "i").exec(challenge)?.[1] ?? "";
    const realm = URL.canParse(parameter("realm")) ? new URL(parameter("realm")) : undefined;
    if (!realm) throw new RegistryError("unreachable", "its challenge names no token service");
    if (basic && realm.protocol !== "https:" && !this.#transport.insecure) {
      throw new RegistryError("unreachable", "its token service has no TLS, so the credentials were not sent");
    }
    if (parameter("service")) realm.searchParams.set("service", parameter("service"));
    realm.searchParams.set("scope", `repository:${this.#path}:pull`);
    const reply = await this.#transport.get(realm, { authorization: basic }, readSmall);
    const issued = reply.status === 200 ? tokenBody.safeParse(parseJson(reply.body)).data : undefined;
    if (issued?.token || issued?.access_token) return issued.token || issued.access_token;
    const refusal = this.#refusal(reply);
    // Whatever a token service lacks, it is not the image.
    throw new RegistryError(
      refusal.outcome === "missing" ? "unreachable" : refusal.outcome,
      `its token service answered ${refusal.message}`,
    );
  }

  /** Only the registry's own error body is evidence: a bare status may come from a proxy that nodes never meet. */
  #refusal({ status, body }: Reply): RegistryError {
    const own = errorBody.safeParse(parseJson(body)).data?.errors[0];
    const detail = own
      ? `HTTP ${status}, ${excerpt(this.#withoutSecrets(own.message || own.code), 120)}`
      : `HTTP ${status}`;
    if (status === 429) return new RegistryError("rate-limited", detail);
    if (own && status === 404) return new RegistryError("missing", detail);
    if (!own || (status !== 401 && status !== 403)) return new RegistryError("unreachable", detail);
    // Nodes trade an identity token for access with a POST, which this probe does not make.
    if (this.#credential?.identitytoken)
      return new RegistryError("unreachable", `${detail}; the pull secret's identity token was not tried`);
    return new RegistryError(
      "unauthorized",
      `${detail}; the pull secret has ${this.#credential ? "an" : "no"} entry for it`,
    );
  }

  /** A registry's error may echo what it was sent. */
  #withoutSecrets(message: string): string {
    const auth = this.#credential?.auth ?? "";
    const password = Buffer.from(auth, "base64")
      .toString()
      .replace(/^[^:]*:/, "");
    const secrets = [auth, password, this.#authorization?.split(" ")[1] ?? ""].filter(Boolean);
    return secrets.reduce((clean, secret) => clean.replaceAll(secret, "…"), message);
  }
}
