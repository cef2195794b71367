import { guardSetOf } from "../../control-plane/guards.ts";
import { manual, ocIn } from "../../proposals.ts";
import type { BudgetRule } from "./ruling.ts";

export const guards: BudgetRule = (budget) => {
  const set = guardSetOf(budget);
  if (!set) return undefined;
  const remedy = [
    manual(
      "Get every guard ready; the quorum check says what each lacks. Leave the budget as it is",
      ocIn(set.namespace, "get", "pods", "-o", "wide"),
    ),
  ];
  return { operator: `the ${set.operator} operator`, stance: "counts", remedy, heals: true };
};
