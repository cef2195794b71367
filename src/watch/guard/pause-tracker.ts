// Follows who holds each pool. Every report of a pause comes from what the pool shows, whoever wrote it.

import type { Pool } from "../../cluster/inputs/pools.ts";
import { nameOf } from "../../cluster/meta.ts";
import {
  type Causes,
  describeCauses,
  holdOf,
  isEmpty,
  isHeldByPerson,
  keyOf,
  kindsOf,
  merged,
  type Overrides,
  overridesOf,
  recordOf,
  wasLastSetByGuard,
} from "../../cluster/pause-record.ts";
import { describeGuardCauses, explainPause, resumeCommand } from "../../platform/nodes/pauses.ts";
import type { EventBody, EventOf } from "../../report/events.ts";
import { commandLine } from "../../util/wording.ts";
import type { PoolView } from "./pool-views.ts";

export function aboutPause(pool: string, all: Causes): Pick<EventOf<"paused">, "pool" | "hazard" | "node" | "causes"> {
  const [cause] = all.causes;
  return { pool, hazard: cause?.hazard ?? null, node: cause?.node ?? null, causes: kindsOf(all) };
}

/** Those of `all` that `overrides` do not record. */
function beyond(overrides: Overrides, { causes, window, soak }: Overrides): Overrides {
  const recorded = new Set(overrides.causes.map(keyOf));
  const isLater = window && !(Date.parse(overrides.window?.until ?? "") >= Date.parse(window.until));
  return {
    causes: causes.filter((cause) => !recorded.has(keyOf(cause))),
    window: isLater ? window : undefined,
    soak: overrides.soak ? undefined : soak,
  };
}

function isOverridden({ causes, window, soak }: Causes, overrides: Overrides): boolean {
  return (
    beyond(overrides, { causes }).causes.length < causes.length ||
    (window !== undefined && window.until === overrides.window?.until && !overrides.window.followedBy) ||
    (soak !== undefined && soak.release === overrides.soak?.release)
  );
}

export class PauseTracker {
  /** The pools that the guard holds, with their causes. */
  readonly #own = new Map<string, Causes>();
  /** What this process has asked to write. */
  readonly #asked = new Map<string, { time: string; reasons: readonly string[]; picked: ReadonlySet<string> }>();
  /** Overrides that the pool itself does not record, as the person removed the annotation. */
  readonly #unrecorded = new Map<string, Overrides>();
  readonly #clusterFlags: readonly string[];
  #hasLooked = false;

  constructor(clusterFlags: readonly string[]) {
    this.#clusterFlags = clusterFlags;
  }

  held(): string[] {
    return [...this.#own.keys()];
  }

  overridden(pool: Pool): Overrides {
    return merged([overridesOf(pool), this.unrecorded(pool)]);
  }

  unrecorded(pool: Pool): Overrides | undefined {
    const known = this.#unrecorded.get(nameOf(pool));
    const rest = known && beyond(overridesOf(pool), known);
    return rest && !isEmpty(rest) ? rest : undefined;
  }

  pickedBefore(pool: Pool): ReadonlySet<string> | undefined {
    const asked = this.#asked.get(nameOf(pool));
    return asked?.time === recordOf(pool)?.time ? asked?.picked : undefined;
  }

  asking({ name, inFlight }: PoolView, reasons: readonly string[], now: number): void {
    this.#asked.set(name, { time: new Date(now).toISOString(), reasons, picked: new Set(inFlight.map(nameOf)) });
  }

  update(pools: readonly Pool[]): EventBody[] {
    const events = pools.flatMap((pool) => (holdOf(pool) === "own" ? this.#held(pool) : this.#notHeld(pool)) ?? []);
    for (const name of this.#own.keys()) if (!pools.some((pool) => nameOf(pool) === name)) this.#own.delete(name);
    this.#hasLooked = true;
    return events;
  }

  #liftCommand(pool: string): string {
    return commandLine([...resumeCommand(pool), ...this.#clusterFlags]);
  }

  #held(pool: Pool): EventBody | undefined {
    const name = nameOf(pool);
    const before = this.#own.get(name);
    const all = recordOf(pool) ?? { causes: [] };
    this.#own.set(name, all);
    if (before) {
      if (kindsOf(before).join() === kindsOf(all).join()) return undefined;
      const message = `The ${name} pool stays paused, now for ${describeGuardCauses(all)}.`;
      return { type: "pause-changed", ...aboutPause(name, all), message };
    }
    const asked = this.pickedBefore(pool) && this.#asked.get(name);
    const why = asked
      ? `Paused the ${name} pool. ${asked.reasons.join(" ")}`
      : `A guard has paused the ${name} pool, for ${describeGuardCauses(all)}.`;
    const message = `${why} To lift it: ${this.#liftCommand(name)}`;
    return { type: "paused", ...aboutPause(name, all), adopted: !asked, message };
  }

  #notHeld(pool: Pool): EventBody | undefined {
    const name = nameOf(pool);
    const before = this.#own.get(name);
    this.#own.delete(name);
    const pause = before && isHeldByPerson(pool) && explainPause(pool);
    if (pause) {
      const message = `${pause.sentence} Now only this lifts it: ${this.#liftCommand(name)}`;
      return { type: "pause-changed", ...aboutPause(name, pause), message };
    }
    const overrides = overridesOf(pool);
    const all = before ?? (this.#hasLooked || overrides.causes.length === 0 ? undefined : { causes: overrides.causes });
    if (!all) return undefined;
    if (!pool.spec.paused && wasLastSetByGuard(pool) && !isOverridden(all, overrides)) {
      const message =
        all.window || all.soak
          ? `Resumed the ${name} pool, which was paused for ${describeGuardCauses(all)}.`
          : `Resumed the ${name} pool: ${describeCauses(all.causes)} is over.`;
      return { type: "resumed", ...aboutPause(name, all), message };
    }
    this.#unrecorded.set(name, merged([this.#unrecorded.get(name), all]));
    const deed = pool.spec.paused ? "has taken over the pause of" : "has unpaused";
    const message = `Someone ${deed} the ${name} pool. The guard stays quiet about ${describeGuardCauses(all)}.`;
    return { type: "overridden", ...aboutPause(name, all), message };
  }
}
