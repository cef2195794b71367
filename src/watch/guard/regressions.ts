// How the comparison with a watch's start bears on its ending.
import { exitCodes } from "../../engine/exit-codes.ts";
import { describeRef, makesIncomplete } from "../../engine/findings.ts";
import { type Problem, problemsIn } from "../../engine/problems.ts";
import type { EventOf, Verified } from "../../report/events.ts";
import type { Report } from "../../report/report.ts";
import { count, listOf } from "../../util/wording.ts";

export type Outcome = Pick<EventOf<"finished">, "result" | "message" | "exitCode" | "verified">;

export function verifiedBy({ verdict, checks }: Report): Verified {
  const gaps = checks.filter(makesIncomplete).flatMap((check) => check.gaps.filter(({ decisive }) => decisive));
  return {
    verdict,
    findings: checks.flatMap(({ findings }) => findings),
    unknown: [...new Set(gaps.map(({ reason }) => reason))],
  };
}

/** Only --verify (`isBinding`) changes the result and the exit code. The words never call a broken cluster healthy. */
export function withComparison(outcome: Outcome, verified: Verified, isBinding: boolean): Outcome {
  const problems = problemsIn([verified]);
  if (problems.length === 0 && verified.verdict === "ready") return { ...outcome, verified };
  const broken = problems.filter(({ severity }) => severity === "blocker");
  const names = (some: readonly Problem[]): string =>
    listOf([...new Set(some.flatMap(({ root }) => root.objects.slice(0, 1).map(describeRef)))]);
  const news =
    broken.length > 0
      ? `it left ${count(broken.length, "regression")}: ${names(broken)}`
      : verified.verdict === "incomplete"
        ? `whether all works as before is unknown: ${listOf(verified.unknown, 2)}`
        : `not all is as before: ${names(problems)}`;
  if (outcome.result !== "finished") return { ...outcome, verified, message: `${outcome.message} Besides, ${news}.` };
  return {
    result: isBinding && broken.length > 0 ? "unhealthy" : "finished",
    exitCode: isBinding ? exitCodes[verified.verdict] : outcome.exitCode,
    message: `The upgrade has finished, but ${news}.`,
    verified,
  };
}
