// What keeps `status` from telling where the update stands, or why.
import { clusterVersionCheck } from "../../checks/cluster-version/index.ts";
import { needs, needsSome, wants } from "../engine/check.ts";
import { addressedGap } from "../engine/fixes.ts";
import { undatedProgress } from "../engine/progress-gaps.ts";
import type { View } from "../engine/runner.ts";
import { hasNewConfig } from "../platform/nodes/pools.ts";
import { type Gap, type Report, reportSchema } from "../report/report.ts";
import { withoutCredentials } from "../util/credentials.ts";
import type { Wait } from "./holding.ts";

const gapSchema = reportSchema.shape.checks.element.shape.gaps.element;

export function gapsOf(
  view: View,
  waits: readonly Wait[],
  judged: Report,
  soughtCause: boolean,
  clusterFlags: readonly string[],
): Gap[] {
  const { clusterVersion, operators, nodes, pools, pods, budgets } = view.inputs;
  const unread = [
    ...needs(clusterVersion),
    ...needsSome(operators),
    ...(view.context.topology === "External" ? needs(nodes) : [...nodeGaps(view, waits), ...needsSome(pools)]),
  ];
  const inputOf = { request: clusterVersion, manifest: clusterVersion, operator: operators, node: nodes, pool: pools };
  const undated = waits.find(({ pace }) => pace === "unknown");
  // A request that the cluster-version operator has long not looked at is not progressing.
  const stale = judged.checks.flatMap(({ id, gaps }) => (id === clusterVersionCheck.id ? gaps : []));
  const doubts = undated
    ? undatedProgress(inputOf[undated.on].input, [undated])
    : stale.filter(() => waits.some(({ on }) => on === "request"));
  return [
    ...unread,
    ...(unread.some(({ decisive }) => decisive) ? [] : doubts),
    ...(soughtCause ? [...wants(pods), ...wants(budgets)] : []),
  ].map((gap) => gapSchema.parse({ ...addressedGap(gap, clusterFlags), reason: withoutCredentials(gap.reason) }));
}

/** Files that lack some nodes still show a rollout to be moving, if each pool that rolls has a node under way in them. */
function nodeGaps({ inputs: { nodes, pools } }: View, waits: readonly Wait[]): Gap[] {
  const moving = waits.flatMap((wait) => (wait.on === "node" && wait.pace === "usual" ? [wait.pool] : []));
  const isShown = moving.length > 0 && pools.items.filter(hasNewConfig).every((pool) => moving.includes(pool));
  return isShown && !nodes.shortfall?.failed ? wants(nodes) : needsSome(nodes);
}
