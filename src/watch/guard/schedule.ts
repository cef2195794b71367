// The state behind --until and --soak, with no I/O. All that must outlast the process is on the pools.
import type { Overrides, SoakCause, WindowCause } from "../../cluster/pause-record.ts";
import type { Observation } from "../../engine/codes.ts";
import { resumeCommand } from "../../platform/nodes/pauses.ts";
import { manual } from "../../platform/proposals.ts";
import type { WindowEnd } from "../../util/window-end.ts";
import type { Change } from "./cause-change.ts";
import type { codes } from "./codes.ts";
import type { Ending } from "./ending.ts";
import { measuredMs, paceFrom, type Timings, timed } from "./node-pace.ts";
import type { ScheduleFacts } from "./schedule-facts.ts";
import { type SoakClocks, soakStep } from "./soak.ts";
import { type Window, whyNotResumed, windowChange } from "./window.ts";
import { controlPlaneOverrun, hasNodesLeft, type PacedPool, poolOverruns, windowEnding } from "./window-closing.ts";

type Found = Observation<typeof codes>;

export interface ScheduleOptions {
  windowEnd?: WindowEnd;
  soakMs?: number;
  autoPause: boolean;
  graceMs?: number;
  /** How long past the window's end a node in flight is waited for. */
  allowanceMs: number;
}

export interface PoolChanges {
  window?: Change<WindowCause>;
  soak?: Change<SoakCause>;
  /** Has the guard of an earlier window stand down, should it still be running, and keeps the pace that it measured. */
  overrides?: Overrides;
}

export interface ScheduleStep {
  changes: ReadonlyMap<string, PoolChanges>;
  findings: Found[];
  ending?: Ending;
}

/** A node that was picked just before a pause shows a moment after it. */
const confirmMs = { least: 2000, usual: 10_000 };
/** Pods take a while to settle after any reboot. */
const soakPatienceMs = 10 * 60_000;

export class Schedule {
  /** The clock that gives `now`, less this machine's. */
  clockAheadMs = 0;
  readonly #options: ScheduleOptions;
  readonly #timings = new Map<string, Timings>();
  readonly #soaks = new Map<string, SoakClocks>();
  /** The window's pause on each pool that this guard wrote, or found when it began. */
  readonly #ownToJudge = new Map<string, string | undefined>();
  #controlPlane?: { facts: ScheduleFacts; overrun?: Found };
  #endingSince?: number;

  constructor(options: ScheduleOptions) {
    this.#options = options;
  }

  /** What was not seen is not known to have been healthy. */
  blind(): void {
    this.#soaks.clear();
    this.#endingSince = undefined;
  }

  step(facts: ScheduleFacts, now: number): ScheduleStep {
    const window = this.#window();
    const pools = this.#paced(facts, now);
    const changes = new Map(
      pools.map((pool) => {
        const soak = soakStep(this.#soaks.get(pool.name) ?? {}, pool, facts.release, this.#options.soakMs, now);
        this.#soaks.set(pool.name, soak.clocks);
        return [pool.name, { soak: soak.change, ...(window && this.#windowChanges(pool, window, now)) }];
      }),
    );
    const findings = pools.flatMap((pool) => this.#waits(pool, window, now));
    if (!window) return { changes, findings };
    findings.push(
      ...this.#controlPlaneOverrun(facts, window, now),
      ...pools.flatMap((pool) => poolOverruns(pool, window, now)),
    );
    return { changes, findings, ending: this.#ending(facts, pools, window, now) };
  }

  #paced({ pools }: ScheduleFacts, now: number): PacedPool[] {
    const all = pools.map((pool) => ({ pool, timings: timed(this.#timings.get(pool.name), pool, now) }));
    for (const { pool, timings } of all) this.#timings.set(pool.name, timings);
    const masters = all.find(({ pool }) => pool.name === "master");
    const mastersMs = masters && measuredMs(masters.timings, masters.pool);
    return all.map(({ pool, timings }) => ({ ...pool, pace: paceFrom(timings, pool, mastersMs) }));
  }

  /** Where the two clocks differ, a time of day has come once either shows it. */
  #window(): Window | undefined {
    if (!this.#options.windowEnd) return undefined;
    const { until, label, isDuration } = this.#options.windowEnd;
    return { until, label, closesAt: until + (isDuration ? this.clockAheadMs : Math.min(0, this.clockAheadMs)) };
  }

  #windowChanges(pool: PacedPool, window: Window, now: number): PoolChanges {
    const recorded = pool.record?.window?.until;
    if (!this.#ownToJudge.has(pool.name)) this.#ownToJudge.set(pool.name, recorded);
    const change = windowChange(pool, window, pool.pace, this.#ownToJudge.get(pool.name) === recorded, now);
    if (!recorded) this.#ownToJudge.set(pool.name, change?.type === "set" ? change.cause.until : undefined);
    if (change?.type !== "lift" || !recorded || Date.parse(recorded) >= window.until) return { window: change };
    const followedBy = new Date(window.until).toISOString();
    return {
      window: change,
      overrides: { causes: [], window: { ...pool.record?.window, until: recorded, followedBy } },
    };
  }

  /** Once raised it stands, since the estimate falls by whole nodes and the time left does not. */
  #controlPlaneOverrun(facts: ScheduleFacts, window: Window, now: number): Found[] {
    if (!facts.pools.some((pool) => pool.isControlPlane && hasNodesLeft(pool))) this.#controlPlane = undefined;
    else if (this.#controlPlane?.facts !== facts) {
      const overrun = controlPlaneOverrun(facts.controlPlaneLeft(), window, now) ?? this.#controlPlane?.overrun;
      this.#controlPlane = { facts, overrun };
    }
    return this.#controlPlane?.overrun ? [this.#controlPlane.overrun] : [];
  }

  #ending({ isIdle }: ScheduleFacts, pools: readonly PacedPool[], window: Window, now: number): Ending | undefined {
    const { autoPause, allowanceMs, graceMs = confirmMs.usual } = this.#options;
    if (!autoPause) return undefined;
    const ending: Ending | undefined =
      isIdle && now >= window.closesAt
        ? { result: "window-closed", message: `The window ended at ${window.label}, and no update has begun.` }
        : windowEnding(pools, window, allowanceMs, now);
    this.#endingSince = ending && (this.#endingSince ?? now);
    const waitMs = Math.min(confirmMs.usual, Math.max(confirmMs.least, graceMs));
    return now - (this.#endingSince ?? now) >= waitMs ? ending : undefined;
  }

  /** Why a pause that would otherwise lift by itself does not. */
  #waits(pool: PacedPool, window: Window | undefined, now: number): Found[] {
    const { name, soakHealth: health } = pool;
    const { graceMs = soakPatienceMs } = this.#options;
    const about = {
      severity: "warning",
      objects: [{ kind: "MachineConfigPool", name }],
      evidence: {},
    } satisfies Partial<Found>;
    const found: Found[] = [];
    const why = whyNotResumed(pool, window, pool.pace, now);
    if (why) {
      found.push({
        code: "watch/pause-needs-a-person",
        qualifier: "window",
        ...about,
        message: `The ${name} pool was paused for a maintenance window, and ${why}.`,
        remedy: [manual("Start the guard with a later --until. Or, to go on with no window", resumeCommand(name))],
      });
    }
    const hasLasted = now - (this.#soaks.get(name)?.unhealthySince ?? Number.POSITIVE_INFINITY) >= graceMs;
    if (health?.state === "vanished" || (health?.state === "unhealthy" && hasLasted)) {
      const title =
        health.state === "vanished" ? "Once you are satisfied" : "Fix that, and the soak starts again. To go on anyway";
      found.push({
        code: "watch/soak-failing",
        ...about,
        message: `The soak keeps the ${name} pool paused: ${health.trouble}.`,
        remedy: [manual(title, resumeCommand(name))],
      });
    }
    return found;
  }
}
