// What the cluster-version operator waits for, and since when.
import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import { type ClusterOperator, operatorVersion } from "../../cluster/inputs/operators.ts";
import { type Condition, conditionAt, conditionOf, minutesSince, nameOf } from "../../cluster/meta.ts";
import type { Reading } from "../../cluster/reading.ts";
import { isMaster } from "../nodes/nodes.ts";
import { hasNewConfig, isRequiredForUpgrade } from "../nodes/pools.ts";
import { awaitedOperators, failureIn, isHealthy } from "../operators/health.ts";
import { requestOf, updateUnderWay } from "../release/update-state.ts";
import { rolloutWaits } from "./pools.ts";
import {
  despiteFlapping,
  latest,
  type ProgressInputs,
  type ProgressQuestion,
  type Timing,
  timingOf,
  unproven,
} from "./wait.ts";

/** With `manifest` it waits for no operator, and with `request` it has yet to accept the release. */
export type ReleaseWait = Timing & ({ on: "operator"; operator: ClusterOperator } | { on: "manifest" | "request" });

/** What the cluster-version operator itself calls slow. */
const usualMinutes = 30;
/** These roll a pod on every node, and are Progressing again whenever a node comes or goes. */
const onEveryNode = ["network", "dns", "machine-config", "node-tuning", "image-registry", "storage", "monitoring"];
/** These restart a static pod on one master after another, often twice. */
const onEachMaster = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];
const followsNodes = [...onEveryNode, "ingress"];

/** For machine-config, without the pools' rollout. DaemonSets roll a share of the nodes at once, so size counts only so far. */
function usualMinutesOf(operator: string, nodes: readonly Node[]): number {
  if (onEveryNode.includes(operator)) return usualMinutes + 10 + Math.min(80, Math.round(nodes.length / 4));
  return onEachMaster.includes(operator) ? Math.max(usualMinutes, 15 * nodes.filter(isMaster).length) : usualMinutes;
}

/** As in `waiting on etcd, kube-apiserver`, or `waiting up to 40 minutes on dns`. */
function namedIn(condition: Condition | undefined): string[] {
  const lists = (condition?.message ?? "").match(/(?<=waiting (?:up to \d+ minutes )?on )[\w-]+(?:, [\w-]+)*/g) ?? [];
  return lists.flatMap((names) => names.split(", "));
}

/** None while it waits for the pools, whose own waits tell more. */
export function releaseWaits(inputs: ProgressInputs, question: ProgressQuestion): ReleaseWait[] {
  const [version] = inputs.clusterVersion.items;
  if (!version) return [];
  return [...requestWait(version, question.now), ...updateWaits(version, inputs, question)];
}

function requestWait(version: ClusterVersion, now: number): ReleaseWait[] {
  if (!requestOf(version)) return [];
  const loading = conditionAt(version, "ReleaseAccepted", "Unknown");
  const timing = timingOf(latest([loading?.lastTransitionTime]), now, usualMinutes);
  // A refusal says so itself, and a request that has not been looked at shows as a stale status.
  return [{ ...timing, ...(!loading && { pace: "usual" }), on: "request" }];
}

/** The operators that ClusterVersion says it waits for, and has cause to. The last one needs no naming. */
function namedOperators(
  version: ClusterVersion,
  operators: readonly ClusterOperator[],
  behind: readonly ClusterOperator[],
): ClusterOperator[] {
  const failing = conditionAt(version, "Failing", "True");
  const names = [
    ...namedIn(conditionOf(version, "Progressing")),
    ...(failing ? failureIn(failing, operators).blamed.map(nameOf) : []),
    ...(behind.length === 1 ? behind.map(nameOf) : []),
  ];
  return operators.filter((one) => names.includes(nameOf(one)) && (behind.includes(one) || !isHealthy(one)));
}

function updateWaits(version: ClusterVersion, inputs: ProgressInputs, question: ProgressQuestion): ReleaseWait[] {
  const entry = updateUnderWay(version);
  if (!entry) return [];
  const { now } = question;
  const nodes = inputs.nodes.items;
  const started = latest([entry.startedTime || conditionAt(version, "Progressing", "True")?.lastTransitionTime]);
  const operators = awaitedOperators(inputs.operators.items, version);
  const behind = operators.filter((one) => operatorVersion(one) !== version.status.desired.version);
  const named = namedOperators(version, operators, behind);
  const holders = named.length > 0 ? named : behind.filter((one) => conditionAt(one, "Progressing", "True"));

  const isPoolsTurn = holders.every((one) => nameOf(one) === "machine-config" || !behind.includes(one));
  const mastersDoneAt = isPoolsTurn ? controlPlaneDoneAt(inputs, started) : undefined;
  if (isPoolsTurn && waitsForPools(inputs, question, mastersDoneAt !== undefined)) return [];

  // Operators are also Progressing for reasons of their own: before their turn, as nodes come and go, and as
  // certificates rotate. So the older the update, the fewer of them show progress.
  const isLate = minutesSince(entry.startedTime, now) >= 6 * usualMinutesOf("network", nodes);
  const restless = [...followsNodes, ...(hasGonePastStaticPods(operators, behind, started) ? onEachMaster : [])];
  const showsProgress = (one: ClusterOperator): boolean => {
    if (named.includes(one)) return true;
    if (isLate && restless.includes(nameOf(one))) return false;
    return !behind.includes(one) || holders.includes(one) || !(named.length > 0 || isLate);
  };
  const since = latest([started, mastersDoneAt, ...operators.filter(showsProgress).map(progressingChangedAt)]);

  const needsPools = holders.some((one) => nameOf(one) === "machine-config");
  const lacks = ({ items, shortfall }: Reading<unknown>): boolean => items.length === 0 || shortfall !== undefined;
  const isBlind = lacks(inputs.operators) || (needsPools && (lacks(inputs.pools) || lacks(inputs.nodes)));
  const proven = (timing: Timing): Timing => (isBlind || started === undefined ? unproven(timing) : timing);
  if (holders.length === 0) return [{ ...proven(timingOf(since, now, usualMinutes)), on: "manifest" }];
  return holders.map((operator) => {
    const timing = timingOf(since, now, usualMinutesOf(nameOf(operator), nodes));
    const began = behind.includes(operator) && awaitedSince(version, operator);
    return {
      ...proven(began ? despiteFlapping(timing, latest([began, started]), now) : timing),
      on: "operator",
      operator,
    };
  });
}

/** Their operators come first, after config-operator alone. */
function hasGonePastStaticPods(
  operators: readonly ClusterOperator[],
  behind: readonly ClusterOperator[],
  started: number | undefined,
): boolean {
  const later = operators.filter(
    (one) => !behind.includes(one) && !["config-operator", ...onEachMaster].includes(nameOf(one)),
  );
  return (latest(later.map(progressingChangedAt)) ?? 0) > (started ?? 0);
}

/** Not for machine-config, whose time includes the masters' reboots. */
function awaitedSince(version: ClusterVersion, operator: ClusterOperator): string | undefined {
  if (nameOf(operator) === "machine-config") return undefined;
  const slow = conditionAt(version, "Failing", "Unknown");
  const condition = namedIn(slow).includes(nameOf(operator)) ? slow : conditionAt(operator, "Progressing", "True");
  return condition?.lastTransitionTime;
}

function progressingChangedAt(operator: ClusterOperator): string | undefined {
  return conditionOf(operator, "Progressing")?.lastTransitionTime;
}

/** When the pools that the update needs finished it, if they have. */
function controlPlaneDoneAt({ pools }: ProgressInputs, started: number | undefined): number | undefined {
  const required = pools.items.filter(isRequiredForUpgrade);
  const doneAt = latest(required.map((pool) => conditionAt(pool, "Updated", "True")?.lastTransitionTime));
  return doneAt !== undefined && doneAt > (started ?? 0) ? doneAt : undefined;
}

function waitsForPools(inputs: ProgressInputs, question: ProgressQuestion, mastersAreDone: boolean): boolean {
  const isHeldByPause = inputs.pools.items.some(
    (pool) => isRequiredForUpgrade(pool) && hasNewConfig(pool) && pool.spec.paused,
  );
  return (
    isHeldByPause ||
    rolloutWaits(inputs, question).some(({ pool }) => pool && (isRequiredForUpgrade(pool) || !mastersAreDone))
  );
}
