import { checks } from "../../../checks/index.ts";
import { exitCodeOf } from "../../engine/exit-codes.ts";
import { report, viewOf } from "../../engine/runner.ts";
import { requireKnownChecks } from "../../engine/selection.ts";
import { withPoolSpecs } from "../../engine/what-if.ts";
import { planOf } from "../../rehearsal/plan.ts";
import { renderPlanText } from "../../render/text/plan.ts";
import { UserError } from "../../util/errors.ts";
import { readCluster } from "../input/read-cluster.ts";
import { invocationOf, print } from "../output/outputs.ts";
import { type JudgeFlags, questionOf } from "./judge.ts";

export interface PlanFlags extends JudgeFlags {
  maxUnavailable?: [pool: string, value: number | string][];
}

/** A rollout also stops on a node that the operator will not pick, which no drain shows. */
const planChecks = checks.filter(({ id }) => ["nodes", "pools", "drains", "workloads"].includes(id));

export async function runPlan(flags: PlanFlags): Promise<number> {
  if (flags.only || flags.skip) throw new UserError("plan always runs the same checks. Leave --only and --skip out.");
  requireKnownChecks(checks, "--allow-unknown", flags.allowUnknown ?? []);
  const question = questionOf(flags, planChecks, new Map());
  const snapshot = await readCluster(flags, new Set(planChecks.flatMap((check) => check.inputs)));
  const specs = new Map(flags.maxUnavailable?.map(([pool, maxUnavailable]) => [pool, { maxUnavailable }]));
  const view = viewOf({ ...snapshot, inputs: withPoolSpecs(snapshot.inputs, "--max-unavailable", specs) }, question);
  const plan = planOf(report(view, question), view.inputs, view.context);
  await print(flags, plan, (terminal) => renderPlanText(plan, terminal, invocationOf(flags)));
  return exitCodeOf(plan, flags);
}
