// When a watch is over: a pure function of where the upgrade stands, its own history and the clock.

import type { ClusterVersion, Release } from "../../cluster/inputs/cluster-version.ts";
import { conditionAt, nameOf } from "../../cluster/meta.ts";
import type { View } from "../../engine/runner.ts";
import { hadNodes, hasEmptySelector, miscountOf, selectorErrorOf } from "../../platform/nodes/pool-selection.ts";
import { oc } from "../../platform/oc.ts";
import { awaitedOperators, faultsOf } from "../../platform/operators/health.ts";
import { isSameImage } from "../../platform/release/image-reference.ts";
import type { Target } from "../../platform/release/target.ts";
import { requestOf, updateUnderWay } from "../../platform/release/update-state.ts";
import { isOlder } from "../../platform/release/versions.ts";
import { commandLine, count, duration, excerpt, listOf } from "../../util/wording.ts";
import type { Goal, ReleaseGoal } from "./goal.ts";
import type { Hazard } from "./policy.ts";
import type { PoolView } from "./pool-views.ts";

const minute = 60_000;
const settleMs = 5 * minute;
const unhealthyMs = 30 * minute;
const refusedMs = 10 * minute;
/** Nothing retries an ignored request, but a person may be halfway through editing it. */
const ignoredMs = minute;
/** A refusal may be the previous request's for a moment, so it must be seen as well as dated. */
const confirmMs = 3000;

export interface UpgradeStatus {
  /** No node is left to update. */
  nodesDone: boolean;
  /** All that keeps it from being finished and healthy. */
  troubles: string[];
  /** The last time that the cluster itself records for the upgrade's end or an operator's recovery. */
  lastChange: number;
  /** `loading` is the moment between two refusals. `backup` is the wait for an etcd backup. */
  request?:
    | { state: "refused"; since: number; message: string }
    | { state: "ignored"; message: string }
    | { state: "loading" | "backup" };
  /** The cluster has taken up another release instead. */
  movedOnTo?: string;
}

export interface StatusFacts {
  view: View;
  goal: Goal;
  pools: readonly PoolView[];
  /** Paused by others when the watch began, and still so. */
  excused: ReadonlySet<string>;
  hazards: readonly Hazard[];
  /** The goal has been seen requested or under way. */
  hasBegun: boolean;
}

export function statusOf({ view, goal, pools, excused, hazards, hasBegun }: StatusFacts): UpgradeStatus {
  const { inputs, context } = view;
  const [version] = inputs.clusterVersion.items;
  const { target } = context.update;
  const hosted = context.topology === "External";
  const isReached =
    goal.kind === "pools" ||
    (goal.kind === "release" && version?.status.history[0]?.state === "Completed" && "upToDate" in context.update);
  const awaited = pools.filter(({ name }) => !excused.has(name));
  const inFlight = pools.flatMap((pool) => pool.inFlight.map(nameOf));
  const operators = awaitedOperators(inputs.operators.items, version);
  const troubles = [
    !isReached && "the target is not Completed",
    (inputs.operators.items.length === 0 || (pools.length === 0 && !hosted)) && "no operators or pools are listed",
    inFlight.length > 0 && `${listOf(inFlight)} in flight`,
    ...awaited.map(({ name, hold, isUpdated }) =>
      hold === "own" ? `the guard holds the ${name} pool` : !isUpdated && `the ${name} pool is not updated`,
    ),
    ...pools.map((pool) => selectionTrouble(pool, view)),
    version && conditionAt(version, "Failing", "True") && "the cluster is Failing",
    ...operators.flatMap((operator) => faultsOf(operator).map((fault) => `operator ${nameOf(operator)} is ${fault}`)),
    ...hazards.map(({ message }) => message.replace(/\.$/, "")),
  ];
  const times = [
    version?.status.history[0]?.completionTime,
    ...awaited
      .flatMap(({ pool, members }) => [
        conditionAt(pool, "Updated", "True"),
        ...members.map((node) => conditionAt(node, "Ready", "True")),
      ])
      .map((condition) => condition?.lastTransitionTime),
    ...[...operators, ...(version ? [version] : [])].flatMap(({ status }) =>
      status.conditions
        .filter(({ type }) => ["Available", "Degraded", "Failing"].includes(type))
        .map(({ lastTransitionTime }) => lastTransitionTime),
    ),
  ];
  const hasRolled = isReached || (target?.stage === "under-way" && pools.length > 0);
  const other = target?.stage === "planned" && version ? updateUnderWay(version) : undefined;
  // An older release may be a hop on the way to the target.
  const hasMovedOn = other && (hasBegun || (target?.version && isOlder(target.version, other.version)));
  const isAwaited = goal.kind === "release" && target && target.stage !== "under-way";
  return {
    nodesDone: hasRolled && inFlight.length === 0 && awaited.every(({ waiting }) => waiting.length === 0),
    troubles: troubles.filter((trouble) => typeof trouble === "string"),
    lastChange: times.reduce((latest: number, time) => Math.max(latest, Date.parse(time ?? "") || 0), 0),
    request: version && isAwaited ? requestState(version, goal) : undefined,
    movedOnTo: hasMovedOn ? other.version || other.image : undefined,
  };
}

/** Such a pool reads as Updated, with its nodes left behind. */
function selectionTrouble({ name, pool, members }: PoolView, { inputs, context }: View): string | undefined {
  if (selectorErrorOf(pool)) return `the ${name} pool's nodeSelector is invalid`;
  if (hasEmptySelector(pool))
    return hadNodes(pool, inputs.nodes.items) ? `the ${name} pool's nodeSelector is empty` : undefined;
  const miscount = miscountOf(pool, members, inputs.pools.items, context.now);
  return miscount && `the ${name} pool counts ${count(miscount.counted, "node")} and selects ${miscount.selected}`;
}

/** The version of a request by image may be unknown until it is accepted, and so may the target's. */
function isFor(target: Pick<Target, "version" | "image">, { version, image }: Release): boolean {
  if (target.version) return !version || version === target.version;
  return !target.image || !image || isSameImage(target.image, image);
}

const whyIgnored = {
  "current-image": "its image is the one that the cluster runs, and the image decides",
  "not-offered": "it names no image, and its version is not on offer",
};

function requestState(version: ClusterVersion, { target }: ReleaseGoal): UpgradeStatus["request"] {
  const request = requestOf(version);
  if (!request || !isFor(target, request.release)) return undefined;
  if (request.state === "pending") return { state: "loading" };
  if (request.state === "ignored") return { state: "ignored", message: whyIgnored[request.why] };
  if (request.state === "awaiting-backup") return { state: "backup" };
  const { lastTransitionTime, message, reason } = request.condition;
  const isCurrent = version.status.observedGeneration >= version.metadata.generation;
  return {
    state: "refused",
    since: (isCurrent && Date.parse(lastTransitionTime)) || Number.POSITIVE_INFINITY,
    message: excerpt(message) || reason,
  };
}

export interface Clocks {
  /** False until the first view. What was over before then is dated by the cluster's own times. */
  hasLooked: boolean;
  quietSince?: number;
  lastNodeAt?: number;
  refusal?: { since: number; seenAt: number };
  ignoredSince?: number;
  /** No refusal is counted from before this. */
  excusedUntil: number;
}

export const freshClocks: Clocks = { hasLooked: false, excusedUntil: 0 };

export interface Ending {
  result: "finished" | "unhealthy" | "refused" | "superseded" | "window-closed";
  message: string;
  /** It follows the message, with the run's connection flags. */
  command?: readonly string[];
}

export function withCommand({ command, ...ending }: Ending, clusterFlags: readonly string[]): Ending {
  return command ? { ...ending, message: `${ending.message} ${commandLine([...command, ...clusterFlags])}` } : ending;
}

/** `status` is undefined while the view is stale, which starts the holding times again. */
export function advance(
  earlier: Clocks,
  status: UpgradeStatus | undefined,
  now: number,
  graceMs?: number,
): { clocks: Clocks; ending?: Ending } {
  const { hasLooked, lastNodeAt } = earlier;
  if (!status) return { clocks: { hasLooked, lastNodeAt, excusedUntil: hasLooked ? now : 0 } };
  const { nodesDone, troubles, request, lastChange } = status;
  const began = hasLooked ? now : Math.min(now, lastChange || now);
  const excusedUntil = request?.state === "backup" ? now : earlier.excusedUntil;
  const opened =
    request?.state === "refused"
      ? { since: Math.max(excusedUntil, Math.min(now, request.since)), seenAt: now }
      : undefined;
  const clocks: Clocks = {
    hasLooked: true,
    excusedUntil,
    quietSince: nodesDone && troubles.length === 0 ? (earlier.quietSince ?? began) : undefined,
    lastNodeAt: nodesDone ? (lastNodeAt ?? began) : undefined,
    refusal: request && request.state !== "backup" ? (earlier.refusal ?? opened) : undefined,
    ignoredSince: request?.state === "ignored" ? (earlier.ignoredSince ?? now) : undefined,
  };
  return { clocks, ending: endingOf(clocks, status, now, graceMs) };
}

function endingOf(
  { quietSince, lastNodeAt, refusal, ignoredSince }: Clocks,
  { troubles, request, movedOnTo }: UpgradeStatus,
  now: number,
  graceMs: number | undefined,
): Ending | undefined {
  if (quietSince !== undefined && now - quietSince >= (graceMs ?? settleMs))
    return { result: "finished", message: "The upgrade has finished, and the cluster is healthy." };
  if (movedOnTo)
    return {
      result: "superseded",
      message: `The cluster is updating to ${movedOnTo} instead. Start a new watch for that.`,
    };
  if (lastNodeAt !== undefined && troubles.length > 0 && now - lastNodeAt >= unhealthyMs) {
    return {
      result: "unhealthy",
      message: `The cluster is still unhealthy ${duration((now - lastNodeAt) / minute)} after the last node: ${listOf(troubles)}.`,
    };
  }
  if (request?.state === "ignored" && ignoredSince !== undefined && now - ignoredSince >= (graceMs ?? ignoredMs)) {
    return {
      result: "refused",
      message: `The cluster ignores the request: ${request.message}. Request it again, with --to or --to-image:`,
      command: oc`adm upgrade --to VERSION`,
    };
  }
  if (
    refusal &&
    request?.state === "refused" &&
    now - refusal.since >= refusedMs &&
    now - refusal.seenAt >= confirmMs
  ) {
    const stays = "The request stays pending, so fixing the cause starts the update by itself. To withdraw it:";
    return {
      result: "refused",
      message: `The cluster has refused the request for ${duration((now - refusal.since) / minute)}: ${request.message}. ${stays}`,
      command: oc`adm upgrade --clear`,
    };
  }
  return undefined;
}
