import { nameOf } from "../../cluster/meta.ts";
import type { EventBody, EventOf, Phase, WatchEvent } from "../../report/events.ts";
import { count, duration, listOf } from "../../util/wording.ts";
import type { Assessment } from "./assessment.ts";
import type { Guard, GuardOptions } from "./guard.ts";

type Finished = EventOf<"finished">;

export function opening(
  { cluster, goal, excused }: Assessment,
  protectedPools: string[],
  { autoPause, windowEnd, soakMs }: Pick<GuardOptions, "autoPause" | "windowEnd" | "soakMs">,
  clockAheadMs = 0,
): EventBody {
  const target = goal.kind === "release" ? goal.target : null;
  const what = target
    ? `the update to ${target.version ?? target.image}`
    : goal.kind === "request"
      ? "for a request to update"
      : "the pools that are rolling";
  const pools = listOf(protectedPools, 20) || "none";
  const sentences = [
    `Watching ${cluster.name} at ${cluster.version}: ${what}.`,
    autoPause
      ? `Pools that the guard can protect: ${pools}.`
      : `It writes nothing; pools that --auto-pause would protect: ${pools}.`,
    windowEnd && `The window ends at ${windowEnd.label}.`,
    windowEnd?.isDuration === false &&
      Math.abs(clockAheadMs) >= 60_000 &&
      `The cluster's clock is ${duration(Math.abs(clockAheadMs) / 60_000)} ${clockAheadMs > 0 ? "ahead of" : "behind"} this machine's, and the first to get there counts.`,
    soakMs && `Each pool's first nodes soak for ${duration(soakMs / 60_000)}.`,
    excused.length > 0 && `Paused by others, and not waited for: ${listOf(excused, 20)}.`,
  ];
  return {
    type: "started",
    cluster,
    target,
    autoPause,
    protectedPools,
    excusedPools: excused,
    until: windowEnd && new Date(windowEnd.until).toISOString(),
    untilLocal: windowEnd?.label,
    soakSeconds: soakMs && soakMs / 1000,
    message: sentences.filter(Boolean).join(" "),
  };
}

function nodesLeft(pools: Assessment["pools"]): Finished["nodesLeft"] {
  return pools
    .filter(({ members }) => members.length > 0)
    .map(({ name, updated, waiting, inFlight }) => ({
      pool: name,
      done: updated.length,
      waiting: waiting.map(nameOf),
      inFlight: inFlight.map(nameOf),
    }));
}

const mostActions = 200;

/** Keeps what the last event sums up. */
export class Summary {
  readonly actions: Finished["actions"] = [];
  readonly #spent = new Map<Phase, number>();
  #current?: { phase: Phase; since: number };

  record(event: WatchEvent): void {
    if (event.type === "progress") this.#enter(event.phase, Date.parse(event.time));
    if (!("pool" in event)) return;
    const { time, type, pool, message } = event;
    if (this.actions.push({ time, type, pool, message }) > mostActions) this.actions.shift();
  }

  closing(
    guard: Guard,
    { result, message, exitCode, verified }: Pick<Finished, "result" | "message" | "exitCode" | "verified">,
    clusterFlags: readonly string[],
    now: number,
  ): Extract<EventBody, { type: "finished" }> {
    this.#enter(undefined, now);
    const heldPools = guard.pauses.held();
    const excusedPools = guard.assessment?.excused ?? [];
    const left =
      excusedPools.length > 0
        ? ` ${count(excusedPools.length, "pool")} paused by others ${excusedPools.length === 1 ? "was" : "were"} not waited for: ${listOf(excusedPools, 20)}.`
        : "";
    return {
      type: "finished",
      result,
      exitCode,
      message: message + left,
      phases: [...this.#spent].map(([phase, ms]) => ({ phase, seconds: Math.round(ms / 1000) })),
      found: guard.findings.tally(),
      open: guard.findings.open(),
      verified,
      actions: this.actions,
      nodesLeft: result === "window-closed" ? nodesLeft(guard.assessment?.pools ?? []) : undefined,
      heldPools,
      excusedPools,
      resumeCommand: heldPools.length > 0 ? ["oc", "upgrade-preflight", "resume", ...heldPools, ...clusterFlags] : null,
    };
  }

  #enter(phase: Phase | undefined, now: number): void {
    if (this.#current)
      this.#spent.set(this.#current.phase, (this.#spent.get(this.#current.phase) ?? 0) + now - this.#current.since);
    this.#current = phase && { phase, since: now };
  }
}
