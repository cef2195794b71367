// What a change request needs besides the report, cut from a judgement so that its snapshot need not be kept.
import type { TargetRequest } from "../../cluster/target-request.ts";
import { fixListOf, solve } from "../../engine/fix-list.ts";
import { isNarrowing } from "../../platform/workloads/namespace-choice.ts";
import type { Charts } from "../../render/html/charts.ts";
import type { Outlook } from "../../render/shared/outlook.ts";
import type { Report } from "../../report/report.ts";
import { fixTerms } from "../run/fixes.ts";
import type { JudgeRequest, Preflight } from "../run/judge.ts";
import { chartsOf } from "./charts.ts";

export interface Figures {
  charts: Charts;
  outlook: Outlook;
}

export function figuresOf(preflight: Preflight, request: JudgeRequest): Figures {
  const { report, view, question } = preflight;
  const charts = chartsOf(report, view);
  const flags = {
    cluster: question.clusterFlags,
    target: targetFlags(report, view.request ?? question.target),
    policy: request.policyFlags,
  };
  // The list is the whole cluster's, and would show other namespaces' findings.
  const fixed = isNarrowing(request) ? undefined : fixedOf(preflight);
  return { charts, outlook: { rollout: charts.rollout, fixed, flags } };
}

/** With the fixes that cost downtime too, since a change request is where that is approved. */
function fixedOf({ judged, question }: Preflight): Outlook["fixed"] {
  const terms = fixTerms("downtime");
  const solution = solve(judged, question, terms);
  return { list: fixListOf(judged, solution, question, terms), checks: solution.after.report.checks };
}

/** The release that was judged is named, since a newer one may be on offer by the day of the update. */
function targetFlags({ target, via }: Report, asked: TargetRequest): string[] {
  const image = asked.image ?? (target?.version ? undefined : target?.image);
  const firstHop = asked.via === "auto" ? (via?.version ?? asked.via) : asked.via;
  const values = {
    "--to": image ? asked.version : target?.version,
    "--to-image": image,
    "--via": firstHop,
    "--pool": asked.pools,
  };
  return Object.entries(values).flatMap(([flag, given]) => [given ?? []].flat().flatMap((value) => [flag, value]));
}
