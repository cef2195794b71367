// Judges a cluster after its update, then writes the reports.
import type { Expectation } from "../../../checks/verify/define.ts";
import { verifyChecks, verifyInputs } from "../../../checks/verify/index.ts";
import { verification } from "../../../checks/verify/verification.ts";
import { noTarget } from "../../cluster/target-request.ts";
import { leftOutChecks, requireKnownChecks } from "../../engine/selection.ts";
import { UserError } from "../../util/errors.ts";
import { checkComparable, readEarlierState, readState } from "../input/earlier-state.ts";
import type { ReportRequest } from "../output/outputs.ts";
import { type Judgement, questionOf } from "./judge.ts";
import { judgeAndReport } from "./preflight.ts";

interface VerifyRequest extends ReportRequest, Pick<Expectation, "release"> {
  before: string[];
}

export function runVerify(request: VerifyRequest): Promise<number> {
  return judgeAndReport(request, () => verifyCluster(request));
}

async function verifyCluster(request: VerifyRequest): Promise<Judgement> {
  const { before, release, only, skip, exitPolicy, source } = request;
  if (before.includes("-") && source.savedState?.includes("-"))
    throw new UserError("--before and --from cannot both read standard input. Save one of them as a file.");
  const leftOut = leftOutChecks(verifyChecks(), only, skip);
  requireKnownChecks(verifyChecks(), "--allow-unknown", exitPolicy.allowUnknown ?? []);
  const isChosen = (id: string): boolean => !leftOut.has(id);

  const earlier = before.length > 0 ? await readEarlierState(before, verifyInputs(isChosen)) : undefined;
  const expectation = { before: earlier?.inventory, release };
  const inputs = verifyChecks(expectation).flatMap(({ id, inputs: own }) => (isChosen(id) ? own : []));
  if (inputs.length === 0)
    throw new UserError("The chosen checks compare with an earlier state. Give it with --before.");
  const { snapshot, provenance } = await readState(request, new Set([...inputs, "namespaces"]));
  const shared = snapshot.assumptions.filter((one) => earlier?.assumptions.includes(one));
  const unshared = (all: readonly string[]): string[] => all.filter((one) => !shared.includes(one));
  const assumptions = earlier
    ? [
        ...checkComparable(earlier.provenance, provenance),
        ...labelled("Of --before", unshared(earlier.assumptions)),
        ...labelled("Of the state to verify", unshared(snapshot.assumptions)),
        ...labelled("Of both", shared),
      ]
    : snapshot.assumptions;
  const question = questionOf({ ...request, target: noTarget }, [], leftOut);
  return verification({ ...snapshot, assumptions }, expectation, question);
}

function labelled(label: string, assumptions: readonly string[]): string[] {
  return assumptions.length > 0 ? [`${label}: ${assumptions.join(" ")}`] : [];
}
