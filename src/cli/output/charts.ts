// The figures that the HTML page draws, cut from a judgement so that its snapshot need not be kept.
import { assessNodes } from "../../../checks/disk/index.ts";
import { nameOf } from "../../cluster/meta.ts";
import { findingsOf } from "../../engine/findings.ts";
import type { View } from "../../engine/runner.ts";
import { forecastOf } from "../../rehearsal/forecast.ts";
import { isBlind } from "../../rehearsal/gaps.ts";
import { stepsOf } from "../../rehearsal/plan.ts";
import { poolRolloutsOf, wholeEstimate } from "../../rehearsal/schedule.ts";
import type { Turn } from "../../rehearsal/simulation/rollout.ts";
import type { Charts, PoolTimeline, Rollout } from "../../render/html/charts.ts";
import type { Step } from "../../report/plan.ts";
import type { Report } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";

export function chartsOf({ checks }: Report, view: View): Charts {
  const ran = (...ids: string[]): Report["checks"] =>
    checks.filter(({ id, status }) => ids.includes(id) && status !== "skipped");
  const nodes = ran("disk").length > 0 ? assessNodes(view.inputs, view.context) : [];
  // These checks have left the forecast behind, so it is rehearsed again only after the trial of a fix.
  const rehearsing = ran("drains", "workloads");
  const rollout = rehearsing.length > 0 ? rolloutOf(view) : undefined;
  const partial = rehearsing.some(({ gaps }) => gaps.some(({ decisive }) => decisive));
  return {
    disks: nodes.map(({ node, disks }) => ({ node: nameOf(node), disks })),
    rollout: rollout && { ...rollout, blockers: nodeBlockers(checks), partial },
  };
}

function nodeBlockers(checks: Report["checks"]): Rollout["blockers"] {
  const onNodes = findingsOf(checks, "blocker").filter(({ objects }) => objects[0]?.kind === "Node");
  const byNode = [...groupBy(onNodes, ({ objects }) => objects[0]?.name ?? "")];
  return new Map(byNode.map(([node, own]) => [node, [...new Set(own.map(({ code }) => code))]]));
}

/** The plan counts a round when it ends, which would draw a stalled node long after its drain began. */
function byStart(steps: readonly Step[], turns: readonly Turn[]): Step[] {
  const starts = [...new Set(turns.map(({ startsAt }) => startsAt))].sort((a, b) => a - b);
  return steps.map((step, index) => ({ ...step, round: starts.indexOf(turns[index]?.startsAt ?? 0) + 1 }));
}

function rolloutOf({ inputs, context }: View): Omit<Rollout, "blockers" | "partial"> | undefined {
  if (isBlind(inputs)) return undefined;
  const forecast = forecastOf(inputs, context);
  const rollouts = poolRolloutsOf(forecast, inputs, context);
  const pools = rollouts.map(
    ({ pool: { name, size, paused, maxUnavailable, queue }, turns, duration }): PoolTimeline => ({
      name,
      size,
      paused,
      maxUnavailable,
      duration,
      upgradeType: queue[0]?.nodePool?.upgradeType,
      order: byStart(stepsOf(turns, forecast), turns),
    }),
  );
  const certain = forecast.obstacles.filter((obstacle) => obstacle.certain).flatMap(({ stalls }) => stalls);
  return {
    pools,
    duration: wholeEstimate(rollouts, inputs, context),
    certainStalls: new Set(certain.map(({ node }) => node.name)),
  };
}
