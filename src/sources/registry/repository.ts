// The pull side of the OCI distribution protocol, for one repository.
import { createHash } from "node:crypto";
import type { Readable } from "node:stream";
import type { LimitFunction } from "p-limit";
import * as z from "zod";
import { integer, list, optional, struct, text, textMap } from "../../cluster/fields.ts";
import type { Layer } from "../../cluster/inputs/payload.ts";
import { cached } from "../../util/collections.ts";
import { parseJson } from "../../util/json.ts";
import type { Consumer, Reply } from "../net/http.ts";
import { answerOf, confirmed, RegistryError, refusalIn } from "./refusals.ts";
import { type Login, type Session, secretsOf, signIn } from "./sign-in.ts";
import { type Request, readSmall, type Transport } from "./transport.ts";

const accept = [
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.docker.distribution.manifest.v2+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
].join(", ");

const descriptor = z.object({
  digest: z.string().regex(/^sha256:[0-9a-f]{64}$/),
  size: integer,
  platform: struct({ architecture: text, os: text }),
  annotations: textMap(),
});
// A schema 1 manifest has no `layers`, and would pass for an image that needs none.
const manifestSchema = z.object({
  schemaVersion: z.literal(2),
  config: optional(descriptor),
  layers: list(descriptor),
  manifests: list(descriptor),
});
export type Manifest = z.output<typeof manifestSchema> & { digest: string };

/** Hundreds of requests must not each wait out a dead server. */
const maxFailuresRunning = 4;

function sha256(content: Buffer): string {
  return `sha256:${createHash("sha256").update(content).digest("hex")}`;
}

export class Repository {
  readonly #login: Login;
  readonly #transport: Transport;
  readonly #limit: LimitFunction;
  readonly #blobs = new Map<string, Promise<void>>();
  #session?: Promise<Session>;
  #origin: string;
  #firstCall?: Promise<unknown>;
  #failuresRunning = 0;
  /** Once set, it is the answer to every call. */
  #givenUp?: unknown;

  constructor(login: Login, transport: Transport, limit: LimitFunction) {
    this.#login = login;
    this.#transport = transport;
    this.#limit = limit;
    this.#origin = `https://${login.host}`;
  }

  /** The host of the proxy that its requests go through. */
  get proxy(): string | undefined {
    const proxy = this.#transport.proxyFor(new URL(this.#origin));
    return proxy && URL.canParse(proxy) ? new URL(proxy).host : undefined;
  }

  manifest(reference: string): Promise<Manifest> {
    return this.#call(async () => {
      const { body } = await this.#fetch(`manifests/${reference}`, { headers: { accept } }, readSmall);
      const manifest = manifestSchema.safeParse(parseJson(body)).data;
      const digest = sha256(body);
      if (!manifest || (reference.startsWith("sha256:") && reference !== digest))
        throw new RegistryError("unreachable", "it answered with something other than that manifest");
      return { ...manifest, digest };
    });
  }

  /** Docker Hub counts a GET as a pull, so that is left for a 404, which only its body can prove. */
  requireManifest(reference: string): Promise<void> {
    const ask = (method: Request["method"]): Promise<Reply> =>
      this.#fetch(`manifests/${reference}`, { method, headers: { accept } }, readSmall);
    return this.#call(async () => {
      const { headers } = await ask("HEAD").catch((error: unknown) => {
        if (!(error instanceof RegistryError)) throw error;
        if ([404, 405].includes(error.status)) return ask("GET");
        throw [401, 403].includes(error.status)
          ? new RegistryError("unauthorized", error.message, error.status)
          : error;
      });
      if (!/json|jws/.test(headers["content-type"] ?? ""))
        throw new RegistryError("unreachable", "it answered with something other than that manifest");
    });
  }

  /** `read` must check the digest. */
  blob<T>(digest: string, read: (body: Readable) => Promise<T>): Promise<T> {
    return this.#call(async () => (await this.#fetch(`blobs/${digest}`, {}, read)).body);
  }

  smallBlob(digest: string): Promise<Buffer> {
    return this.blob(digest, async (body) => {
      const content = await readSmall(body, 200);
      if (sha256(content) !== digest) throw new Error("it answered with something other than that blob");
      return content;
    });
  }

  /** Downloads nothing, and asks once however many images share the layer. */
  requireBlob(layer: Layer): Promise<void> {
    return cached(this.#blobs, layer.digest, () => this.#call(() => this.#findBlob(layer)));
  }

  async #findBlob({ digest, size }: Layer): Promise<void> {
    const path = `blobs/${digest}`;
    const head = await this.#fetch(path, { method: "HEAD" }, readSmall).catch((error: unknown) => {
      if (!(error instanceof RegistryError) || error.status === 429) throw error;
    });
    if (head?.headers["content-length"] === String(size)) return;
    // A refused HEAD has no body to prove anything with, and a signed storage URL may be good for GET only.
    const { headers } = await this.#fetch(path, { headers: { range: "bytes=0-0" } }, async () => {});
    const length = headers["content-range"]?.split("/")[1] ?? headers["content-length"];
    if (length ? length !== String(size) : headers["content-type"]?.startsWith("text/html"))
      throw new RegistryError("unreachable", `it answered with something other than that layer of ${size} bytes`);
  }

  /** The first call goes alone, so that a wrong password is not tried often enough to lock an account. */
  async #call<T>(ask: () => Promise<T>): Promise<T> {
    if (this.#firstCall) return this.#firstCall.then(() => this.#limited(ask, false));
    const result = this.#limited(ask, true);
    this.#firstCall = result.catch(() => {});
    return result;
  }

  #limited<T>(ask: () => Promise<T>, isFirst: boolean): Promise<T> {
    return this.#limit(async () => {
      if (this.#givenUp) throw this.#givenUp;
      try {
        const result = await confirmed(ask);
        this.#failuresRunning = 0;
        return result;
      } catch (error) {
        const { outcome } = answerOf(error);
        this.#failuresRunning = outcome === "missing" ? 0 : this.#failuresRunning + 1;
        const hopeless = isFirst && outcome !== "missing" && (!this.#session || outcome === "unauthorized");
        if (hopeless || this.#failuresRunning >= maxFailuresRunning) this.#givenUp = error;
        throw error;
      }
    });
  }

  async #fetch<T>(path: string, request: Request, read: Consumer<T>): Promise<Reply<T>> {
    this.#session ??= signIn(this.#login, this.#transport);
    const signingIn = this.#session;
    // Requests that fail side by side share one new sign-in.
    const signOut = (): void => {
      if (this.#session === signingIn) this.#session = undefined;
    };
    const session = await signingIn.catch((error: unknown) => {
      signOut();
      throw error instanceof RegistryError ? this.#explained(error) : error;
    });
    this.#origin = session.origin;
    const { body, ...reply } = await this.#transport.request(
      new URL(`${session.origin}/v2/${this.#login.path}/${path}`),
      { ...request, authorization: session.authorization },
      async (stream, status) =>
        status === 200 || status === 206 ? { content: await read(stream, status) } : readSmall(stream, status),
    );
    if ("content" in body) return { ...reply, body: body.content };
    // A token may last only a minute.
    if (reply.status === 401) signOut();
    throw this.#explained(refusalIn({ ...reply, body }, secretsOf(this.#login.credential, session)));
  }

  #explained(error: RegistryError): RegistryError {
    if (error.outcome !== "unauthorized") return error;
    const sent = this.#login.credential ? "with the credentials for it" : "with no credentials for it";
    return new RegistryError(error.outcome, `${error.message}; asked ${sent}`, error.status);
  }
}
