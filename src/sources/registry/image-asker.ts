// Asks registries whether they serve images that tenants named: gently, and going nowhere that a reply points to.
import { setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import type { ImageAnswer } from "../../cluster/inputs/workload-images.ts";
import { formatImage, type ImageReference, parseImage } from "../../platform/release/image-reference.ts";
import { pullRoute } from "../../platform/release/pull-route.ts";
import { cached } from "../../util/collections.ts";
import { type Credential, credentialFor } from "./credentials.ts";
import { type Keyring, matching } from "./keyring.ts";
import { Network } from "./network.ts";
import type { PullSettings } from "./pull-settings.ts";
import { answerOf, ReferralError, RegistryError } from "./refusals.ts";

type Outcome = ImageAnswer["outcome"];
type Result = Pick<ImageAnswer, "outcome" | "hosts" | "partial">;

const hostsAtOnce = 8;
/** Between one host's images, which go one at a time. */
const restMs = 100;
/** More could lock an account. */
const mostRefusalsRunning = 3;

/** These names lead to one place from a node, and to another from this machine. */
const nodeLocal = /^(localhost|0\.0\.0\.0|169\.254\.[\d.]+|\[(fe80|fd00:ec2|::ffff):.*|.*\.(svc|cluster\.local))\.?$/;

interface Host {
  turn: LimitFunction;
  /** Once set, it is the answer for all of the host's images. */
  givenUp?: Outcome;
  refusals: Map<string, number>;
}

export class ImageAsker {
  readonly #settings: PullSettings;
  readonly #network: Network;
  readonly #limit = pLimit(hostsAtOnce);
  readonly #hosts = new Map<string, Host>();
  readonly #asked = new Map<string, Promise<Outcome>>();

  constructor(settings: PullSettings, timeoutMs: number) {
    this.#settings = settings;
    this.#network = new Network(settings, timeoutMs, { confined: true });
  }

  /** Tries each full name of one image, and each of its endpoints, until one serves it. */
  async ask(candidates: readonly ImageReference[], keyring: Keyring): Promise<Result> {
    const tried: { host: string; outcome: Outcome }[] = [];
    let partial = false;
    for (const image of candidates) {
      const route = pullRoute(image, image, this.#settings);
      partial ||= route.sourceLeftOut === "not-shown-reachable";
      for (const endpoint of route.endpoints.flatMap((name) => parseImage(name) ?? [])) {
        const outcome = await this.#askEndpoint(endpoint, image, keyring);
        if (outcome === "served") return { outcome, hosts: [endpoint.host], partial: false };
        tried.push({ host: endpoint.host, outcome });
      }
    }
    const { outcome = "not-asked" } = tried.find((one) => one.outcome !== "missing") ?? tried[0] ?? {};
    const hosts = new Set(tried.filter((one) => one.outcome === outcome).map(({ host }) => host));
    return { outcome, hosts: [...hosts], partial };
  }

  close(): void {
    this.#network.close();
  }

  async #askEndpoint(endpoint: ImageReference, image: ImageReference, keyring: Keyring): Promise<Outcome> {
    if (nodeLocal.test(new URL(`https://${endpoint.host}`).hostname)) return "not-asked";
    const { credentials } = this.#settings;
    // The kubelet chooses credentials for the original name, and the runtime drops them for another host.
    const chosen =
      endpoint.host === image.host ? [...matching(keyring, image), ...matching([...credentials], image)] : [];
    const role = endpoint.repository === image.repository ? "source" : "mirror";
    const outcomes: Outcome[] = [];
    for (const credential of chosen.length > 0 ? chosen : [credentialFor(credentials, endpoint)]) {
      const outcome = await this.#askOnce(endpoint, role, credential);
      if (outcome === "served") return outcome;
      outcomes.push(outcome);
    }
    const unknown = outcomes.find((outcome) => outcome !== "missing" && outcome !== "unauthorized");
    return unknown ?? (outcomes.includes("missing") ? "missing" : "unauthorized");
  }

  #askOnce(endpoint: ImageReference, role: "source" | "mirror", credential: Credential | undefined): Promise<Outcome> {
    const login = JSON.stringify(credential ?? null);
    const host = cached(this.#hosts, endpoint.host, (): Host => ({ turn: pLimit(1), refusals: new Map() }));
    const ask = async (): Promise<Outcome> => {
      const refusals = host.refusals.get(login) ?? 0;
      if (host.givenUp) return host.givenUp;
      if (credential && refusals >= mostRefusalsRunning) return "unauthorized";
      const outcome = await this.#network
        .repository(endpoint, role, { credential })
        .requireManifest(endpoint.digest ?? endpoint.tag ?? "")
        .then(
          (): Outcome => "served",
          (error: unknown) => {
            const failure = error instanceof ReferralError ? "refers-elsewhere" : answerOf(error).outcome;
            if (!(error instanceof RegistryError) || failure === "rate-limited") host.givenUp = failure;
            return failure;
          },
        );
      host.refusals.set(login, outcome === "unauthorized" ? refusals + 1 : 0);
      await sleep(restMs);
      return outcome;
    };
    return cached(this.#asked, `${formatImage(endpoint)} ${login}`, () => host.turn(() => this.#limit(ask)));
  }
}
