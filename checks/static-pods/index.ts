import page from "../../docs/checks/static-pods.md";
import { defineCheck, needs, unknown, wants } from "../../src/engine/check.ts";
import { operatorInput } from "../../src/platform/control-plane/control-plane.ts";
import type { Operand } from "../../src/platform/control-plane/static-pods.ts";
import { count, listOf } from "../../src/util/wording.ts";
import { codes } from "./codes.ts";
import { judgeRevisions } from "./revisions.ts";

export const staticPodsCheck = defineCheck({
  id: "static-pods",
  essential: false,
  unwatched: true,
  page,
  inputs: ["nodes", "pods", ...Object.values(operatorInput)],
  codes,
  run(inputs, context) {
    if (context.topology === "External") return { skipped: "the control plane is hosted elsewhere" };
    const operands = (Object.keys(operatorInput) as Operand[]).map((operand) => ({
      operand,
      reading: inputs[operatorInput[operand]],
    }));
    const gaps = operands.flatMap(({ reading }) => needs(reading));
    const judged = operands.flatMap(({ operand, reading }) =>
      reading.items.map((config) => ({ operand, findings: judgeRevisions(operand, config, inputs, context) })),
    );
    if (judged.length === 0)
      return gaps.length > 0
        ? unknown("no revisions were read", gaps)
        : { skipped: "does not apply: the cluster has no static-pod operators" };

    const unsettled = judged.filter(({ findings }) => findings.length > 0);
    const ailing = unsettled.filter(({ findings }) => findings.some(({ severity }) => severity !== "note"));
    const names = listOf((ailing.length > 0 ? ailing : unsettled).map(({ operand }) => operand));
    const namespaces = judged.map(({ operand }) => `openshift-${operand}`);
    return {
      summary: names
        ? `${names} ${ailing.length > 0 ? "not settled" : "taking a new revision"}`
        : `${count(judged.length, "component")} at the latest revision`,
      findings: unsettled.flatMap(({ findings }) => findings),
      gaps: [...gaps, ...wants(inputs.pods, namespaces), ...wants(inputs.nodes)],
    };
  },
});
