import page from "../../docs/checks/verify-operators.md";
import { type ClusterOperator, operatorVersion } from "../../src/cluster/inputs/operators.ts";
import { conditionOf, nameOf } from "../../src/cluster/meta.ts";
import { needsSome, ref, unknown } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import { manual } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { awaitedOperators, faultsOf } from "../../src/platform/operators/health.ts";
import { updateUnderWay } from "../../src/platform/release/update-state.ts";
import { count, explanation } from "../../src/util/wording.ts";
import { defineVerifyCheck, summaryOf } from "./define.ts";

const codes = {
  "verify-operators/unhealthy": code<{ faults: string[]; error: string }>({ shows: ["operator-down"] }),
  "verify-operators/wrong-version": code<{ version: string | null; expected: string }>(),
};
type Found = Observation<typeof codes>;

export const operatorsCheck = defineVerifyCheck({
  id: "verify-operators",
  essential: true,
  page,
  inputs: ["operators", "clusterVersion"],
  codes,
  run({ operators, clusterVersion }, { before }) {
    const gaps = needsSome(operators);
    if (operators.items.length === 0) return unknown("no operators were read", gaps);
    const [version] = clusterVersion.items;
    // While it runs, the version's own finding says that operators are behind.
    const expected = version && !updateUnderWay(version) ? version.status.desired.version : "";
    const awaited = awaitedOperators(operators.items, version);
    const findings = operators.items.flatMap((operator): Found[] => {
      const name = nameOf(operator);
      const isAwaited = awaited.includes(operator);
      const faults = faultsOf(operator);
      if (faults.length === 0)
        return isAwaited && expected && operatorVersion(operator) !== expected ? [behind(operator, expected)] : [];
      const error = explanation(conditionOf(operator, faults[0] === "unavailable" ? "Available" : "Degraded") ?? {});
      const wasHealthy = before?.operators.get(name);
      return [
        {
          code: "verify-operators/unhealthy",
          severity: isAwaited || wasHealthy ? "blocker" : "note",
          objects: [ref("ClusterOperator", operator)],
          message: `Operator ${name} is ${faults.join(" and ")}: ${error}.${wasHealthy === false ? " It was unhealthy before too." : ""}`,
          remedy: [manual("Fix what it reports", oc`describe clusteroperator ${name}`)],
          evidence: { faults, error },
        },
      ];
    });
    const among = count(operators.items.length, "operator");
    const whole = `${count(operators.items.length - findings.length, "operator")} available, none degraded`;
    return { summary: summaryOf(findings, gaps, { whole, among, troubles: "unhealthy or behind" }), findings, gaps };
  },
});

function behind(operator: ClusterOperator, expected: string): Found {
  const version = operatorVersion(operator) ?? null;
  return {
    code: "verify-operators/wrong-version",
    severity: "blocker",
    objects: [ref("ClusterOperator", operator)],
    message: `Operator ${nameOf(operator)} reports ${version ?? "no version"}, on a cluster at ${expected}.`,
    remedy: [manual("Check that it runs", oc`describe clusteroperator ${nameOf(operator)}`)],
    evidence: { version, expected },
  };
}
