import { operatorVersion } from "../../cluster/inputs/operators.ts";
import { nameOf } from "../../cluster/meta.ts";
import type { View } from "../../engine/runner.ts";
import { updateStepOf } from "../../platform/nodes/nodes.ts";
import { hasNewConfig } from "../../platform/nodes/pools.ts";
import { releaseOperators } from "../../platform/operators/health.ts";
import { forecastOf } from "../../rehearsal/forecast.ts";
import { poolRolloutsOf, timeLeftOf } from "../../rehearsal/schedule.ts";
import { type Phase, type Progress, phaseNames } from "../../report/events.ts";
import { count } from "../../util/wording.ts";
import type { Goal } from "./goal.ts";
import type { PoolView } from "./pool-views.ts";

function phaseOf({ context: { update } }: View, goal: Goal, pools: readonly PoolView[], nodesDone: boolean): Phase {
  const stage = update.target?.stage;
  if (goal.kind === "request" || (goal.kind === "release" && stage === "planned")) return "waiting";
  if (goal.kind === "release" && stage === "requested") return "requested";
  if (nodesDone) return "settling";
  return stage !== "under-way" ||
    pools.some(({ pool, inFlight }) => inFlight.length > 0 || (hasNewConfig(pool) && !pool.spec.paused))
    ? "nodes"
    : "operators";
}

/** `earlier` carries each node's time at its step. */
export function progressOf(
  view: View,
  goal: Goal,
  pools: readonly PoolView[],
  nodesDone: boolean,
  earlier: Progress | undefined,
): Progress {
  const { inputs, context } = view;
  const target = goal.kind === "release" ? goal.target : null;
  const phase = phaseOf(view, goal, pools, nodesDone);
  const operators = releaseOperators(inputs.operators.items);
  const wanted = goal.kind === "pools" ? context.version : (context.update.target?.version ?? target?.version);
  const nodes = pools.flatMap(({ name: pool, inFlight }) =>
    inFlight.map((node) => {
      const [name, step] = [nameOf(node), updateStepOf(node)];
      const since =
        earlier?.nodes.find((other) => other.name === name && other.step === step)?.since ??
        new Date(context.now).toISOString();
      return { name, pool, step, since };
    }),
  );
  return {
    phase,
    target,
    operators: {
      done: operators.filter((operator) => wanted && operatorVersion(operator) === wanted).length,
      total: operators.length,
    },
    pools: pools
      .filter(({ members }) => members.length > 0)
      .map(({ name, updated, members, hold }) => ({
        name,
        done: updated.length,
        total: members.length,
        pausedBy: hold === "none" ? null : hold === "own" ? "guard" : "other",
      })),
    nodes,
    timeLeft: nodesDone ? null : timeLeft(view),
  };
}

function timeLeft({ inputs, context }: View): Progress["timeLeft"] {
  const estimate = timeLeftOf(poolRolloutsOf(forecastOf(inputs, context), inputs, context), inputs, context);
  return estimate && { lowMinutes: estimate.lowMinutes, highMinutes: estimate.highMinutes };
}

/** Without the times, so that it changes only when something has happened. */
export function describeProgress({ phase, operators, pools, nodes }: Progress): string {
  if (phase === "waiting" || phase === "requested") return phaseNames[phase];
  const tallies = [
    `operators ${operators.done}/${operators.total}`,
    ...pools.map(({ name, done, total, pausedBy }) => `${name} ${done}/${total}${pausedBy ? " (paused)" : ""}`),
  ];
  const flying =
    nodes.length > 6 ? [`${count(nodes.length, "node")} in flight`] : nodes.map(({ name, step }) => `${name} ${step}`);
  return `${phaseNames[phase]}: ${[tallies.join(", "), flying.join(", ")].filter(Boolean).join("; ")}`;
}
