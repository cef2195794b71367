// Cuts the rollout into maintenance windows.
import type { Context } from "../engine/check.ts";
import { describeRef } from "../engine/findings.ts";
import type { FewerWindows, Window } from "../report/plan.ts";
import { groupBy } from "../util/collections.ts";
import { inWholeMinutes, type Minutes, type Round, roundingError, sumOf } from "./duration.ts";
import type { Forecast } from "./forecast.ts";
import { bisect, meetsNoNewStall, withMaxUnavailable } from "./max-unavailable.ts";
import type { RehearsalInputs } from "./model/model.ts";
import { interruptions, type Outage, outagesOf } from "./outages.ts";
import { poolRolloutsOf, type Stage, stagesOf } from "./schedule.ts";

interface Filled extends Minutes {
  controlPlane: boolean;
  rounds: Round[];
}

/** How far a track has come: a window, and the time into it. */
interface Cursor extends Minutes {
  window: number;
}

/** The high estimate decides. What is longer than a whole window starts at the opening of one, and overruns it. */
function fill(stages: readonly Stage[], length: number): Filled[] {
  const windows: Filled[] = [];
  let start: Cursor = { window: 0, lowMinutes: 0, highMinutes: 0 };
  for (const { tracks, isLater } of stages) {
    for (const { rounds, isControlPlane } of tracks) {
      let at = start;
      for (const round of rounds) {
        const mayWait = at.highMinutes > 0 && (isLater || !isControlPlane);
        at =
          mayWait && at.highMinutes + round.highMinutes > length
            ? { ...sumOf([round]), window: at.window + 1 }
            : { ...sumOf([at, round]), window: at.window };
        const filled = windows[at.window] ?? { controlPlane: false, rounds: [], lowMinutes: 0, highMinutes: 0 };
        windows[at.window] = filled;
        filled.controlPlane ||= isControlPlane;
        filled.rounds.push(round);
        filled.lowMinutes = Math.max(filled.lowMinutes, at.lowMinutes);
        filled.highMinutes = Math.max(filled.highMinutes, at.highMinutes);
      }
    }
    start = { ...sumOf(windows.slice(-1)), window: Math.max(0, windows.length - 1) };
  }
  return windows;
}

export class Windows {
  readonly #inputs: RehearsalInputs;
  readonly #context: Context;
  readonly #minutes: number;

  constructor(inputs: RehearsalInputs, context: Context, minutes: number) {
    this.#inputs = inputs;
    this.#context = context;
    this.#minutes = minutes + roundingError;
  }

  of(forecast: Forecast): Window[] {
    const outages = this.#interruptions(forecast).flatMap(({ object, nodes }) =>
      [...nodes].map((node) => ({ node, object })),
    );
    const byNode = groupBy(outages, ({ node }) => node);
    return this.#fill(forecast).map(({ controlPlane, rounds, ...minutes }) => {
      const nodes = [...new Set(rounds.flatMap(({ turns }) => turns.map(({ node }) => node)))];
      const objects = nodes.flatMap((node) => byNode.get(node) ?? []).map(({ object }) => object);
      return {
        controlPlane,
        nodes: nodes.map(({ name }) => name),
        ...inWholeMinutes(minutes),
        fits: minutes.highMinutes <= this.#minutes,
        interrupted: [...new Set(objects)],
      };
    });
  }

  /**
   * The least raising of `maxUnavailable` that gives the fewest windows, and is safe: no drain stalls, no further
   * application goes down, and no pool is down as a whole. `largest` has what each pool's drains bear alone.
   */
  fewer(forecast: Forecast, largest: ReadonlyMap<string, number>): FewerWindows | null {
    const downIn = (one: Forecast): Set<string> =>
      new Set(this.#interruptions(one).map(({ object }) => describeRef(object)));
    const down = downIn(forecast);
    const chosen = new Map<string, number>();
    const trying = (name: string, value: number): Forecast =>
      withMaxUnavailable(forecast, new Map([...chosen, [name, value]]));
    const isSafe = (tried: Forecast): boolean =>
      meetsNoNewStall(tried, forecast) && [...downIn(tried)].every((object) => down.has(object));

    const now = this.#fill(forecast).length;
    if (now < 2) return null;
    const pools = forecast.model.pools.filter(({ name }) => largest.has(name));
    for (const { name, size, maxUnavailable } of pools) {
      const most = Math.min(largest.get(name) ?? 0, size - 1);
      chosen.set(
        name,
        bisect(maxUnavailable, most, (value) => isSafe(trying(name, value))),
      );
    }
    const windows = this.#fill(withMaxUnavailable(forecast, chosen)).length;
    if (windows >= now) return null;
    for (const { name, maxUnavailable } of pools) {
      const isTooFew = (value: number): boolean => {
        const tried = trying(name, value);
        return this.#fill(tried).length > windows || !isSafe(tried);
      };
      chosen.set(name, 1 + bisect(maxUnavailable - 1, (chosen.get(name) ?? 0) - 1, isTooFew));
      if (chosen.get(name) === maxUnavailable) chosen.delete(name);
    }
    return { windows, maxUnavailable: Object.fromEntries(chosen) };
  }

  #fill(forecast: Forecast): Filled[] {
    const rollouts = poolRolloutsOf(forecast, this.#inputs, this.#context);
    return rollouts.length > 0 ? fill(stagesOf(rollouts, this.#inputs, this.#context), this.#minutes) : [];
  }

  #interruptions(forecast: Forecast): Outage[] {
    const outages = outagesOf(forecast, this.#inputs, this.#context.topology === "SingleReplica");
    return outages.filter(({ kind }) => interruptions.includes(kind));
  }
}
