// Follows who holds each pool. Every report of a pause comes from what the pool shows, whoever wrote it.

import type { Pool } from "../../cluster/inputs/pools.ts";
import { nameOf } from "../../cluster/meta.ts";
import {
  type Cause,
  describeCauses,
  holdOf,
  keyOf,
  overridesOf,
  recordOf,
  wasLastSetByGuard,
} from "../../cluster/pause-record.ts";
import type { EventBody, EventOf } from "../../report/events.ts";
import { commandLine } from "../../util/wording.ts";
import { resumeCommand } from "./findings.ts";
import type { Hazard } from "./policy.ts";
import type { PoolView } from "./pool-views.ts";

export function aboutPause(
  pool: string,
  [cause]: readonly Cause[],
): Pick<EventOf<"paused">, "pool" | "hazard" | "node"> {
  return { pool, hazard: cause?.hazard ?? null, node: cause?.node ?? null };
}

export class PauseTracker {
  /** The pools that the guard holds, with their causes. */
  readonly #own = new Map<string, Cause[]>();
  /** What this process has asked to write. */
  readonly #asked = new Map<string, { time: string; hazards: readonly Hazard[]; picked: ReadonlySet<string> }>();
  /** Overrides that the pool itself does not record, as the person removed the annotation. */
  readonly #unrecorded = new Map<string, Cause[]>();
  #hasLooked = false;

  held(): string[] {
    return [...this.#own.keys()];
  }

  overridden(pool: Pool): Cause[] {
    return [...overridesOf(pool).causes, ...this.unrecorded(pool)];
  }

  unrecorded(pool: Pool): Cause[] {
    const recorded = new Set(overridesOf(pool).causes.map(keyOf));
    return this.#unrecorded.get(nameOf(pool))?.filter((cause) => !recorded.has(keyOf(cause))) ?? [];
  }

  pickedBefore(pool: Pool): ReadonlySet<string> | undefined {
    const asked = this.#asked.get(nameOf(pool));
    return asked?.time === recordOf(pool)?.time ? asked?.picked : undefined;
  }

  asking({ name, inFlight }: PoolView, hazards: readonly Hazard[], now: number): void {
    this.#asked.set(name, { time: new Date(now).toISOString(), hazards, picked: new Set(inFlight.map(nameOf)) });
  }

  update(pools: readonly Pool[]): EventBody[] {
    const events = pools.flatMap((pool) => this.#changeIn(pool) ?? []);
    for (const name of this.#own.keys()) if (!pools.some((pool) => nameOf(pool) === name)) this.#own.delete(name);
    this.#hasLooked = true;
    return events;
  }

  #changeIn(pool: Pool): EventBody | undefined {
    const name = nameOf(pool);
    const before = this.#own.get(name);
    const record = recordOf(pool);
    if (holdOf(pool) === "own") {
      const causes = record?.causes ?? [];
      this.#own.set(name, causes);
      if (before) return undefined;
      const asked = this.pickedBefore(pool) && this.#asked.get(name);
      const why = asked
        ? `Paused the ${name} pool. ${asked.hazards.map(({ message }) => message).join(" ")}`
        : `A guard has paused the ${name} pool, for ${describeCauses(causes)}.`;
      const message = `${why} To lift it: ${commandLine(resumeCommand(name))}`;
      return { type: "paused", ...aboutPause(name, causes), adopted: !asked, message };
    }

    this.#own.delete(name);
    const overrides = overridesOf(pool).causes;
    const causes = before ?? (this.#hasLooked || overrides.length === 0 ? undefined : overrides);
    if (!causes) return undefined;
    const isOverridden = causes.some((cause) => overrides.some((other) => keyOf(other) === keyOf(cause)));
    if (!pool.spec.paused && wasLastSetByGuard(pool) && !isOverridden) {
      const message = `Resumed the ${name} pool: ${describeCauses(causes)} is over.`;
      return { type: "resumed", ...aboutPause(name, causes), message };
    }
    this.#unrecorded.set(name, [...(this.#unrecorded.get(name) ?? []), ...causes]);
    const deed = pool.spec.paused ? "has taken over the pause of" : "has unpaused";
    const message = `Someone ${deed} the ${name} pool. The guard stays quiet about ${describeCauses(causes)}.`;
    return { type: "overridden", ...aboutPause(name, causes), message };
  }
}
