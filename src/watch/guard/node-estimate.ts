// What a pool's next node is expected to take, by what the cluster and the user say.
import type { Node } from "../../cluster/inputs/nodes.ts";
import { conditionAt, nameOf } from "../../cluster/meta.ts";
import type { View } from "../../engine/runner.ts";
import { nextInTurn } from "../../platform/nodes/rollout.ts";
import { assumedPace, graceOf, paceOf } from "../../rehearsal/duration.ts";
import { forecastOf } from "../../rehearsal/forecast.ts";
import { stopSecondsOf } from "../../rehearsal/model/drained-pods.ts";
import { allowanceFor, longestMs, type NodeEstimate } from "./node-pace.ts";
import type { PoolView } from "./pool-views.ts";

const minute = 60_000;
/** The cluster's timestamps have whole seconds. */
const precisionMs = 1000;

export function estimateFor(pool: PoolView, atOnce: number, view: View, recordedSeconds?: number): NodeEstimate {
  const given = view.context.settings.nodeMinutes?.high;
  if (given) return { ms: given * minute, basis: "given" };
  if (recordedSeconds) return { ms: recordedSeconds * 1000, basis: "recorded" };
  const took = datedTimes(pool, atOnce, view);
  if (took.length > 0) return { ms: allowanceFor(took), basis: "dated" };
  // The last reboots may have been for a small change, so they only ever lengthen another figure.
  const last = paceOf(pool.members, atOnce);
  const leastMs = last === assumedPace ? 0 : last.highMinutes * minute;
  return { ms: Math.max(leastMs, assumedPace.highMinutes * minute), basis: "assumed", leastMs };
}

const timeOf = (text: string | undefined): number => Date.parse(text ?? "");
const returnOf = (node: Node): number => timeOf(conditionAt(node, "Ready", "True")?.lastTransitionTime);

/** A reboot resets a node's Ready time, and each return frees the slot that a later node takes. */
function datedTimes({ pool, updated }: PoolView, atOnce: number, { inputs }: View): number[] {
  const began = timeOf(conditionAt(pool, "Updated", "False")?.lastTransitionTime);
  // A pool that has finished no longer says when it began.
  const since = began || timeOf(inputs.clusterVersion.items[0]?.status.history[0]?.startedTime);
  const back = updated.filter((node) => returnOf(node) > since);
  const firstBack = Math.min(...back.map(returnOf));
  // Once a node is updated, new ones are born with its config.
  const returns = back
    .filter(({ metadata }) => timeOf(metadata.creationTimestamp) < firstBack)
    .map(returnOf)
    .sort((a, b) => a - b);
  const isPlausible = (ms: number): boolean => ms > 0 && ms <= longestMs;
  const gaps = returns.slice(atOnce).map((time, index) => time - (returns[index] ?? time));
  // The first batch may have waited for an image build or a person, so it counts only while there is no other.
  const unpausedAt = timeOf(conditionAt(pool, "Updating", "True")?.lastTransitionTime);
  const first = returns
    .slice(0, atOnce)
    .map((time) => time - (unpausedAt < time ? Math.max(began, unpausedAt) : began));
  return (gaps.some(isPlausible) ? gaps : first).filter(isPlausible).map((ms) => ms + precisionMs);
}

/** The platform's own pods, such as routers with their hour, stop long before their grace periods end. */
export function graceMsOf({ waiting }: PoolView, atOnce: number, { inputs, context }: View): number {
  if (waiting.length === 0) return 0;
  const { model, likeliest } = forecastOf(inputs, context);
  const next = new Set(nextInTurn(waiting, atOnce).map(nameOf));
  const minutes = graceOf(
    likeliest.turns.filter(({ node }) => next.has(node.name)),
    (pod) => stopSecondsOf(pod)[model.releaseNamespaces.has(pod.metadata.namespace) ? "least" : "most"],
  );
  return minutes * minute;
}
