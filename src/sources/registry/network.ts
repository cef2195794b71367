// The connections of one probe.
import { rootCertificates } from "node:tls";
import pLimit, { type LimitFunction } from "p-limit";
import type { PullAttempt } from "../../cluster/inputs/payload.ts";
import type { ImageReference } from "../../platform/release/image-reference.ts";
import { encloses, inScopes } from "../../platform/release/mirrors.ts";
import { cached } from "../../util/collections.ts";
import { type Trust, trustIn } from "../net/trust.ts";
import { type Credential, credentialFor } from "./credentials.ts";
import type { PullSettings } from "./pull-settings.ts";
import { Repository } from "./repository.ts";
import { Transport } from "./transport.ts";

/** For each host apart, so that one which hangs holds up no other. */
export const requestsPerHost = 16;

export class Network {
  readonly #settings: PullSettings;
  readonly #timeoutMs: number;
  readonly #confined: boolean;
  readonly #trust = new Map<string, Trust>();
  readonly #transports = new Map<string, Transport>();
  readonly #limits = new Map<string, LimitFunction>();
  readonly #repositories = new Map<string, Repository>();

  constructor(settings: PullSettings, timeoutMs: number, { confined = false } = {}) {
    this.#confined = confined;
    this.#settings = settings;
    this.#timeoutMs = timeoutMs;
  }

  /** With the global pull secret's credential, unless another is given. */
  repository(
    image: ImageReference,
    role: PullAttempt["role"],
    { credential }: { credential?: Credential } = { credential: credentialFor(this.#settings.credentials, image) },
  ): Repository {
    const { host, repository } = image;
    const { registryCAs, registries } = this.#settings;
    const scopes = registries.insecureRegistries;
    // The machine-config operator marks each mirror itself, and wants the port to match.
    const insecure = role === "mirror" ? scopes.some((scope) => encloses(scope, image)) : inScopes(scopes, image);
    return cached(this.#repositories, JSON.stringify([insecure, repository, credential]), () => {
      const ownCA = registryCAs.get(host.replace(/:(\d+)$/, "..$1"));
      return new Repository(
        {
          host: host === "docker.io" ? "registry-1.docker.io" : host,
          path: repository.slice(host.length + 1),
          credential,
        },
        this.transport(ownCA, insecure),
        cached(this.#limits, host, () => pLimit(requestsPerHost)),
      );
    });
  }

  /** Certificates that only this machine trusts are left out: they would not help a node. */
  transport(ownCA = "", insecure = false): Transport {
    const { trustBundles, proxy } = this.#settings;
    return cached(this.#transports, `${insecure} ${ownCA}`, () => {
      const trust = cached(this.#trust, ownCA, () => trustIn([...rootCertificates, ...trustBundles, ownCA]));
      return new Transport({ trust, insecure, confined: this.#confined, proxy, timeoutMs: this.#timeoutMs });
    });
  }

  close(): void {
    for (const transport of this.#transports.values()) transport.close();
  }
}
