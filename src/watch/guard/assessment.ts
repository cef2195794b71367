// One judgement of the watched cluster: the checks, the hazards, and where the upgrade stands.

import { codes as poolCodes } from "../../../checks/pools/codes.ts";
import { payloadInput, releaseInput, stillProbing } from "../../cluster/inputs/payload.ts";
import type { Pool } from "../../cluster/inputs/pools.ts";
import { findNamed, nameOf } from "../../cluster/meta.ts";
import { holdOf, keyOf, recordOf } from "../../cluster/pause-record.ts";
import type { Snapshot } from "../../cluster/snapshot.ts";
import type { TargetRequest } from "../../cluster/target-request.ts";
import { withCode } from "../../engine/codes.ts";
import { identify, type Question, report, type View, viewOf } from "../../engine/runner.ts";
import { withPoolSpecs } from "../../engine/what-if.ts";
import { isPastDrain } from "../../platform/nodes/nodes.ts";
import { hasNewConfig, isRequiredForUpgrade } from "../../platform/nodes/pools.ts";
import type { Progress } from "../../report/events.ts";
import type { Finding, Report } from "../../report/report.ts";
import { cached } from "../../util/collections.ts";
import { statusOf, type UpgradeStatus } from "./ending.ts";
import { hazardFindings, heldDrains, missingPools, notTheTarget, pauseFindings, unreadInput } from "./findings.ts";
import { chooseGoal, type Goal, releaseOf, rollingPools, startedGoal } from "./goal.ts";
import { Hazards, type OptionalHazard } from "./hazards.ts";
import { goalOf, type OtherRollout, otherRollout, withoutTarget } from "./other-rollout.ts";
import type { PauseTracker } from "./pause-tracker.ts";
import type { PoolSituation } from "./policy.ts";
import { type PoolView, poolViewsOf } from "./pool-views.ts";
import { progressOf } from "./progress.ts";
import { type ScheduleFacts, scheduleFactsOf } from "./schedule-facts.ts";
import { StandingFindings } from "./standing-findings.ts";

const isPausedPool = withCode(poolCodes, "pools/paused");

export interface Assessment {
  cluster: Report["cluster"];
  goal: Goal;
  pools: PoolView[];
  situations: PoolSituation[];
  schedule: ScheduleFacts;
  findings: Finding[];
  status: UpgradeStatus;
  progress: Progress;
  excused: string[];
}

export interface AssessorOptions {
  question: Question;
  autoPause: boolean;
  pauseOn: readonly OptionalHazard[];
  /** The only pools that may be paused. */
  guardedPools?: readonly string[];
}

/** Judges snapshot after snapshot, and remembers what no single one shows. */
export class Assessor {
  readonly #options: AssessorOptions;
  readonly #pauses: PauseTracker;
  readonly #drainedAt = new Map<string, number>();
  #crashedBefore = new Set<string>();
  /** The pools that have been seen with a config to roll out. */
  readonly #rolled = new Set<string>();
  /** Those that have been seen to roll it out. */
  readonly #followed = new Set<string>();
  readonly #standing = new StandingFindings();
  /** The hazards of each pool at the last judgement, by key. */
  #reported = new Map<string, Set<string>>();
  #goal?: Goal;
  #other?: OtherRollout;
  #excused?: Set<string>;
  #hasBegun = false;
  #progress?: Progress;

  constructor(options: AssessorOptions, pauses: PauseTracker) {
    this.#options = options;
    this.#pauses = pauses;
  }

  mayPause(pool: Pool): boolean {
    return !isRequiredForUpgrade(pool) && this.#options.guardedPools?.includes(nameOf(pool)) !== false;
  }

  /** What the checks are to be asked about, now that the goal is known. */
  requestFor(inputs: Snapshot["inputs"]): TargetRequest {
    const asked = this.#options.question.target;
    if (!this.#goal || this.#goal.kind === "request") this.#goal = chooseGoal(inputs, asked, !this.#goal);
    else if (!this.#hasBegun) this.#goal = startedGoal(inputs, asked) ?? this.#goal;
    const goal = this.#goal;
    // A pool that is not paused has no unpausing left to judge. One that does not exist is reported by the view.
    const pools = asked.pools?.filter((name) => findNamed(inputs.pools.items, name)?.spec.paused ?? !this.#progress);
    return {
      ...(goal.kind === "release" && releaseOf(goal, asked)),
      pools,
      scope: goal.kind === "request" ? "asked" : "present",
    };
  }

  assess(snapshot: Snapshot): Assessment {
    const question = { ...this.#options.question, target: this.requestFor(snapshot.inputs) };
    const goal = this.#goal ?? { kind: "request" };
    const realPools = snapshot.inputs.pools.items;
    // What the guard holds is judged as it would go on, since that is the reason to hold it.
    const unheld = new Map(
      realPools.filter((pool) => holdOf(pool) === "own").map((pool) => [nameOf(pool), { paused: false }]),
    );
    const inputs = withPoolSpecs(snapshot.inputs, "", unheld);
    for (const name of rollingPools(snapshot.inputs)) this.#followed.add(name);
    const { view, judged } = this.#judge({ ...snapshot, inputs }, question);
    const stage = view.context.update.target?.stage;
    this.#hasBegun ||= stage === "requested" || stage === "under-way";
    const isWaiting = goal.kind === "request" || stage === "planned" || stage === "requested";
    const followsPools = goal.kind === "pools" || !this.#progress || this.#other !== undefined;
    const other = isWaiting ? otherRollout(snapshot.inputs, followsPools) : undefined;
    this.#other = other;
    const asItRolls: Question = { ...question, target: { pools: question.target.pools, scope: "present" } };
    const rolling = other ? this.#judge({ ...snapshot, inputs: withoutTarget(inputs) }, asItRolls) : { view, judged };
    const pools = poolViewsOf(realPools, rolling.view.inputs, rolling.view.context);
    this.#noteDrains(pools, view.context.now);

    const hazards = new Hazards({
      view: rolling.view,
      checks: rolling.judged.checks,
      pools,
      pauseOn: this.#options.pauseOn,
      drainedAt: this.#drainedAt,
      crashedBefore: this.#crashedBefore,
    });
    this.#crashedBefore = hazards.crashing.onOldNodes;
    const moving = isWaiting && goal.kind !== "pools" ? other?.kind : goal.kind;
    const situations = pools.map((pool) => this.#situationOf(pool, hazards, moving));
    const excused = this.#stillExcused(pools);
    const standings = pools.map((each) => ({
      view: each,
      isExcused: excused.has(each.name),
      mayPause: this.mayPause(each.pool),
      // A request may be accepted at any moment, also after the window.
      isRolling: this.#isMoving(each, stage === "requested" ? "release" : moving),
      overridden: this.#pauses.overridden(each.pool).window,
    }));
    const isIdle = !moving && stage !== "requested";
    const schedule = scheduleFactsOf(rolling.view, standings, { isIdle, brokenBefore: this.#crashedBefore });
    const present = situations.flatMap((pool) => pool.hazards);
    const status = statusOf({ view, goal, pools, excused, hazards: present, hasBegun: this.#hasBegun });
    const progress = other
      ? progressOf(rolling.view, goalOf(rolling.view), pools, false, this.#progress)
      : progressOf(view, goal, pools, status.nodesDone, this.#progress);
    this.#progress = progress;

    const isExcused = (finding: Finding): boolean => isPausedPool(finding) && excused.has(finding.objects[0].name);
    // Every watch begins with a probe, so the lack of its answer is not reported.
    const awaited = view.inputs.payload.shortfall === stillProbing ? [payloadInput, releaseInput] : [];
    const own = [
      ...this.#withLingering(situations, pools, hazards).flatMap((situation) =>
        hazardFindings(situation, this.#options.autoPause),
      ),
      ...pools.flatMap((pool, index) =>
        pauseFindings(pool, situations[index]?.causes ?? [], this.#pauses.pickedBefore(pool.pool)),
      ),
      ...heldDrains(rolling.view, progress),
      ...notTheTarget(goal, other),
      ...missingPools(this.#options.guardedPools ?? [], pools),
      ...judged.checks.flatMap((check) => unreadInput(check, awaited) ?? []),
    ];
    const findings = [
      ...this.#standing.update(judged.checks).filter((finding) => finding.severity !== "note" && !isExcused(finding)),
      ...identify(own, this.#options.question.clusterFlags),
    ];
    const { cluster } = judged;
    return { cluster, goal, pools, situations, schedule, findings, status, progress, excused: [...excused] };
  }

  /** With no target, the checks pass over a paused pool. One that was paused in mid-rollout still has its troubles. */
  #judge(snapshot: Snapshot, question: Question): { view: View; judged: Report } {
    const asked = viewOf(snapshot, question);
    const halted = snapshot.inputs.pools.items
      .filter((pool) => pool.spec.paused && hasNewConfig(pool) && this.#followed.has(nameOf(pool)))
      .map(nameOf);
    const view = { ...asked, context: { ...asked.context, unpausing: [...asked.context.unpausing, ...halted] } };
    return { view, judged: report(view, { ...question, keepsReading: true }) };
  }

  /** A person's pause leaves the guard nothing to do, but a hazard that was reported is not over for that. */
  #withLingering(situations: readonly PoolSituation[], pools: readonly PoolView[], hazards: Hazards): PoolSituation[] {
    const reported = situations.map((situation) => {
      const view = pools.find(({ name, hold }) => name === situation.name && hold === "foreign");
      const earlier = this.#reported.get(situation.name);
      if (!view || !earlier?.size) return situation;
      return { ...situation, hazards: hazards.of(view).filter((hazard) => earlier.has(keyOf(hazard))) };
    });
    this.#reported = new Map(reported.map((pool) => [pool.name, new Set(pool.hazards.map(keyOf))]));
    return reported;
  }

  /** While nothing rolls, and while someone else holds the pool, there is nothing for a pause to prevent. */
  #isMoving({ name, hold }: PoolView, moving: Goal["kind"] | undefined): boolean {
    return (
      hold === "own" || (hold === "none" && (moving === "release" || (moving === "pools" && this.#rolled.has(name))))
    );
  }

  /** `moving` is what is being rolled out, if anything. */
  #situationOf(view: PoolView, hazards: Hazards, moving: Goal["kind"] | undefined): PoolSituation {
    const { name, pool, hold, waiting } = view;
    if (hasNewConfig(pool)) this.#rolled.add(name);
    const overridden = new Set(this.#pauses.overridden(pool).causes.map(keyOf));
    const record = hold === "own" ? recordOf(pool) : undefined;
    return {
      name,
      hold,
      pausable: this.mayPause(pool) && waiting.length > 0,
      hazards: this.#isMoving(view, moving) ? hazards.of(view).filter((hazard) => !overridden.has(keyOf(hazard))) : [],
      causes: (record?.causes ?? []).map((cause) => ({ ...cause, recovery: hazards.recoveryOf(cause) })),
      isScheduled: Boolean(record?.window ?? record?.soak),
    };
  }

  #noteDrains(pools: readonly PoolView[], now: number): void {
    const drained = new Set(pools.flatMap(({ inFlight }) => inFlight.filter(isPastDrain).map(nameOf)));
    for (const name of this.#drainedAt.keys()) if (!drained.has(name)) this.#drainedAt.delete(name);
    for (const name of drained) cached(this.#drainedAt, name, () => now);
  }

  #stillExcused(pools: readonly PoolView[]): Set<string> {
    const named = this.#options.question.target.pools ?? [];
    const foreign = pools
      .filter(({ hold, pool, name }) => hold === "foreign" && !isRequiredForUpgrade(pool) && !named.includes(name))
      .map(({ name }) => name);
    this.#excused ??= new Set(foreign);
    return new Set(foreign.filter((name) => this.#excused?.has(name)));
  }
}
