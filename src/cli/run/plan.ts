import { drainsCheck } from "../../../checks/drains/index.ts";
import { checks } from "../../../checks/index.ts";
import { exitCodeOf } from "../../engine/exit-codes.ts";
import { judge } from "../../engine/fix-trials.ts";
import { withRehearsedFixes } from "../../engine/rehearsed-fixes.ts";
import { viewOf } from "../../engine/runner.ts";
import { requireKnownChecks } from "../../engine/selection.ts";
import { withPoolSpecs } from "../../engine/what-if.ts";
import { planOf } from "../../rehearsal/plan.ts";
import { renderPlanText } from "../../render/text/plan.ts";
import type { PlainFormat } from "../flags/parsers.ts";
import { withContextTarget } from "../input/context-target.ts";
import { readCluster } from "../input/read-cluster.ts";
import { invocationOf, print } from "../output/outputs.ts";
import { type JudgeRequest, questionOf } from "./judge.ts";

interface PlanRequest extends JudgeRequest {
  maxUnavailable: [pool: string, value: number | string][];
  windowMinutes?: number;
  format: PlainFormat;
  all?: boolean;
}

/** A rollout also stops on a node that the operator will not pick, which no drain shows. */
const planChecks = checks.filter(({ id }) => ["nodes", "pools", "drains", "workloads"].includes(id));

export async function runPlan(given: PlanRequest): Promise<number> {
  const request = await withContextTarget(given);
  requireKnownChecks(checks, "--allow-unknown", request.exitPolicy.allowUnknown ?? []);
  const question = questionOf(request, planChecks, new Map());
  const snapshot = await readCluster(request, new Set(planChecks.flatMap((check) => check.inputs)));
  const specs = new Map(request.maxUnavailable.map(([pool, maxUnavailable]) => [pool, { maxUnavailable }]));
  const view = viewOf({ ...snapshot, inputs: withPoolSpecs(snapshot.inputs, "--max-unavailable", specs) }, question);
  const options = { windowMinutes: request.windowMinutes, poolsAsTheyAre: snapshot.inputs.pools };
  const judged = judge(view, question);
  // Before any fix is tried, which lets the first rehearsal go.
  const rehearsed = planOf(judged.report, view.inputs, view.context, options);
  const plan = { ...rehearsed, checks: withRehearsedFixes(judged, question, drainsCheck.id).checks };
  await print(request.format, plan, (terminal) =>
    renderPlanText(plan, { ...terminal, all: request.all }, invocationOf(request), question.clusterFlags),
  );
  return exitCodeOf(plan, request.exitPolicy);
}
