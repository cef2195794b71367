import { shell } from "../../../util/wording.ts";
import { guardSetOf } from "../../control-plane/guards.ts";
import type { BudgetRule } from "./ruling.ts";

export const guards: BudgetRule = (budget) => {
  const set = guardSetOf(budget);
  if (!set) return undefined;
  const remedy = shell`Get every guard ready; the quorum check says what each lacks. Leave the budget as it is: oc -n ${set.namespace} get pods -o wide`;
  return { operator: `the ${set.operator} operator`, stance: "counts", remedy, heals: true };
};
