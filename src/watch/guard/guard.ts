// The watch's whole state, with no I/O: snapshots and the clock go in, events and pool writes come out.

import { type Causes, keyOf, overridePatch, type PoolPatch } from "../../cluster/pause-record.ts";
import type { Snapshot } from "../../cluster/snapshot.ts";
import { type Observation, withCode } from "../../engine/codes.ts";
import { identify } from "../../engine/runner.ts";
import type { EventBody } from "../../report/events.ts";
import type { WindowEnd } from "../../util/window-end.ts";
import { duration } from "../../util/wording.ts";
import { type Assessment, Assessor, type AssessorOptions } from "./assessment.ts";
import { codes } from "./codes.ts";
import { advance, type Clocks, type Ending, freshClocks, withCommand } from "./ending.ts";
import { blind, cannotPause } from "./findings.ts";
import { OpenFindings } from "./open-findings.ts";
import { pauseChange, type Wishes } from "./pause-changes.ts";
import { aboutPause, PauseTracker } from "./pause-tracker.ts";
import { decide, type History, type HoldingTimes } from "./policy.ts";
import type { PoolView } from "./pool-views.ts";
import { describeProgress } from "./progress.ts";
import { Schedule } from "./schedule.ts";

export interface GuardOptions extends AssessorOptions {
  graceMs?: number;
  holdingTimes?: HoldingTimes;
  windowEnd?: WindowEnd;
  soakMs?: number;
}

export interface PoolWrite {
  pool: string;
  patch: PoolPatch;
}

export interface Step {
  events: EventBody[];
  writes: PoolWrite[];
  ending?: Ending;
}

/** Progress is repeated this often when nothing happens, to show that the watch is alive. */
const repeatMs = 300_000;

const mayFlicker = withCode(codes, "watch/hazard", "watch/input-unread", "watch/drain-held");

/** The watch's findings about itself and its pauses are reported at once. All others have to last. */
function isCertain(finding: { code: string }): boolean {
  return finding.code in codes && !mayFlicker(finding);
}

export class Guard {
  readonly pauses: PauseTracker;
  readonly assessor: Assessor;
  readonly findings: OpenFindings;
  readonly schedule: Schedule;
  /** The latest, which may be stale. */
  assessment?: Assessment;
  outage?: { reason: string; since: number };
  readonly #options: GuardOptions;
  /** Findings about the watch itself, which last until they are withdrawn. */
  readonly #notes = new Map<string, Observation[]>();
  readonly #unwritable = new Map<string, string>();
  #history: History = new Map();
  #clocks: Clocks = freshClocks;
  #announced = new Set<string>();
  #lastProgress = { text: "", at: 0 };
  #pauseEvents: EventBody[] = [];

  constructor(options: GuardOptions) {
    this.#options = options;
    this.pauses = new PauseTracker(options.question.clusterFlags);
    this.assessor = new Assessor(options, this.pauses);
    const allowanceMs = options.question.settings.rebootAllowanceMinutes * 60_000;
    this.schedule = new Schedule({ ...options, allowanceMs });
    this.findings = new OpenFindings(Math.min(10_000, Math.max(3000, options.graceMs ?? 10_000)));
  }

  see(snapshot: Snapshot): Assessment {
    this.#pauseEvents.push(...this.pauses.update(snapshot.inputs.pools.items));
    this.assessment = this.assessor.assess(snapshot);
    return this.assessment;
  }

  note(topic: string, findings: Observation[]): void {
    this.#notes.set(topic, findings);
  }

  /** `refusal` is undefined once a write to the pool has gone through. */
  noteWrite(pool: string, refusal: string | undefined): void {
    if (refusal) this.#unwritable.set(pool, refusal);
    else this.#unwritable.delete(pool);
  }

  /** Nothing is done while the view is stale, and every holding time starts again afterwards. */
  stepBlind(reason: string, now: number): Step {
    const message = `The view is stale (${reason}). Nothing is paused or resumed until it is back.`;
    const events: EventBody[] = this.outage ? [] : [{ type: "disconnected", reason, message }];
    this.outage = { reason, since: this.outage?.since ?? now };
    this.#history = decide(this.#history, undefined, now).history;
    this.#clocks = advance(this.#clocks, undefined, now).clocks;
    this.schedule.blind();
    const minutes = (now - this.outage.since) / 60_000;
    const isOverdue = minutes > this.#options.question.settings.rebootAllowanceMinutes;
    this.note("blind", isOverdue ? [blind(minutes, reason)] : []);
    return { events: [...events, ...this.#findingEvents(now)], writes: [] };
  }

  /** A pool that is not `isFree` gets no write, so that what is remembered as asked for is what was sent. */
  step(now: number, isFree: (pool: string) => boolean = () => true): Step {
    const { assessment } = this;
    if (!assessment) return { events: [], writes: [] };
    const { graceMs, holdingTimes } = this.#options;
    const scheduled = this.schedule.step(assessment.schedule, now);
    this.note("schedule", scheduled.findings);
    const events = [
      ...this.#reconnection(now),
      ...this.#pauseEvents.splice(0),
      ...this.#progressEvents(assessment, now),
      ...this.#findingEvents(now),
    ];
    const { history, actions } = decide(this.#history, assessment.situations, now, graceMs, holdingTimes);
    const { clocks, ending = scheduled.ending } = advance(this.#clocks, assessment.status, now, graceMs);
    this.#history = history;
    this.#clocks = clocks;
    const wishes = new Map(
      assessment.situations.map(({ name, hazards }): [string, Wishes] => {
        const action = actions.find(({ pool }) => pool === name);
        return [name, { ...scheduled.changes.get(name), action, hasHazard: hazards.length > 0 }];
      }),
    );
    events.push(...this.#wouldPause(assessment.pools, wishes));
    const writable = assessment.pools.filter(({ name }) => this.#options.autoPause && isFree(name));
    const writes = this.#writesFor(writable, wishes, now);
    return { events, writes, ending: ending && withCommand(ending, this.#options.question.clusterFlags) };
  }

  #reconnection(now: number): EventBody[] {
    if (!this.outage) return [];
    const blindSeconds = Math.max(0, Math.round((now - this.outage.since) / 1000));
    this.outage = undefined;
    this.note("blind", []);
    const message = `The view is current again, after ${duration(blindSeconds / 60)}.`;
    return [{ type: "reconnected", blindSeconds, message }];
  }

  #progressEvents({ progress }: Assessment, now: number): EventBody[] {
    const text = describeProgress(progress);
    if (text === this.#lastProgress.text && now - this.#lastProgress.at < repeatMs) return [];
    this.#lastProgress = { text, at: now };
    return [{ type: "progress", message: text, ...progress }];
  }

  #findingEvents(now: number): EventBody[] {
    const refusals = [...this.#unwritable].map(([pool, reason]) => cannotPause(pool, reason));
    const own = identify([...this.#notes.values(), refusals].flat(), this.#options.question.clusterFlags);
    const judged = this.assessment?.findings ?? [];
    // The first view comes from lists, as a preflight's does, and is believed at once.
    const isFirst = !this.#clocks.hasLooked;
    return this.findings.update([...judged, ...own], now, (finding) => isFirst || isCertain(finding));
  }

  #wouldPause(pools: readonly PoolView[], wishes: ReadonlyMap<string, Wishes>): EventBody[] {
    const announced = new Set<string>();
    const events = pools.flatMap(({ name, hold }) => {
      if (hold !== "none" || (this.#options.autoPause && !this.#unwritable.has(name))) return [];
      const hindrance = this.#options.autoPause ? "could it write to it" : "with --auto-pause";
      const announce = (what: string, causes: Causes, why: string): EventBody[] => {
        const key = `${name} ${what}`;
        announced.add(key);
        const message = `Would pause the ${name} pool, ${hindrance}. ${why}`;
        return this.#announced.has(key) ? [] : [{ type: "would-pause", ...aboutPause(name, causes), message }];
      };
      const { action, window, soak } = wishes.get(name) ?? {};
      return [
        ...(action?.type === "pause" ? action.hazards : []).flatMap((hazard) =>
          announce(keyOf(hazard), { causes: [hazard] }, hazard.message),
        ),
        ...(window?.type === "set" ? announce("window", { causes: [], window: window.cause }, window.message) : []),
        ...(soak?.type === "set" ? announce("soak", { causes: [], soak: soak.cause }, soak.message) : []),
      ];
    });
    this.#announced = announced;
    return events;
  }

  #writesFor(pools: readonly PoolView[], wishes: ReadonlyMap<string, Wishes>, now: number): PoolWrite[] {
    return pools.flatMap((view): PoolWrite[] => {
      const { name, pool, hold } = view;
      const unrecorded = this.pauses.unrecorded(pool);
      if (unrecorded) return [{ pool: name, patch: overridePatch(pool, unrecorded) }];
      const wished = wishes.get(name);
      const change = wished && pauseChange(pool, wished, now);
      if (!change) return [];
      if (hold === "none") this.pauses.asking(view, change.reasons, now);
      return [{ pool: name, patch: change.patch }];
    });
  }
}
