import { type PayloadProbe, payloadInput } from "../../cluster/inputs/payload.ts";
import { unread } from "../../cluster/reading.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import type { Target } from "../../platform/release/target.ts";
import { messageOf } from "../../util/errors.ts";
import { excerpt } from "../../util/wording.ts";
import { liveSource } from "../live/live-source.ts";
import { metadataIn, type RegistryAccess, readPayload, sizesIn } from "../payload.ts";
import type { Link } from "./link.ts";

export type PayloadInputs = Pick<Inputs, "payload" | "releaseMetadata" | "releaseSizes">;

/** A mirror may be fixed while a request waits for it. */
const againMs = 180_000;

/** Probes the target's release beside the watch, which must not wait for a registry. */
export class PayloadProber {
  version = 0;
  readonly #link: Link;
  readonly #registry: RegistryAccess | undefined;
  #last?: { image: string; stage: Target["stage"]; endedAt: number; inputs?: PayloadInputs };

  constructor(link: Link, registry: RegistryAccess | undefined) {
    this.#link = link;
    this.#registry = registry;
  }

  /** Undefined until there is an answer for this target. */
  inputsFor(target: Target | null, { clusterVersion, infrastructure, nodes }: Inputs): PayloadInputs | undefined {
    if (!target?.image) return undefined;
    const { image, stage } = target;
    const last = this.#last?.image === image ? this.#last : undefined;
    const isDue =
      !last || (last.stage !== "under-way" && Date.now() - last.endedAt > (stage === last.stage ? againMs : 0));
    if (isDue) {
      const probe = { image, stage, endedAt: Number.POSITIVE_INFINITY, inputs: last?.inputs };
      this.#last = probe;
      const facts = {
        clusterVersion: Promise.resolve(clusterVersion),
        infrastructure: Promise.resolve(infrastructure),
        nodes: Promise.resolve(nodes),
      };
      const order = {
        inputs: new Set(["payload", "releaseSizes"] as const),
        target: { image },
        registry: this.#registry,
      };
      void readPayload(liveSource(this.#link.client, this.#link.groups), facts, order)
        // A failed probe leaves the payload unknown, and must not end the guard.
        .catch((error) =>
          unread<PayloadProbe>(payloadInput, {
            reason: `the probe failed (${excerpt(messageOf(error))})`,
            remedy: "Run the preflight beside the watch.",
          }),
        )
        .then((payload) => {
          probe.inputs = { payload, releaseMetadata: metadataIn(payload), releaseSizes: sizesIn(payload) };
          probe.endedAt = Date.now();
          this.version++;
        });
    }
    return last?.inputs;
  }
}
