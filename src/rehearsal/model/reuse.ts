// Most fixes only relax a budget, and their trial then needs no new model of every pod.
import type { Budget } from "../../cluster/inputs/budgets.ts";
import type { Context } from "../../engine/check.ts";
import { type RehearsalInputs, rehearsalInputs } from "./model.ts";

export interface Origin {
  inputs: RehearsalInputs;
  context: Context;
}

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** The same budgets select the same pods, and nothing differs but what they allow. */
export function differOnlyInAllowance(first: Origin, second: Origin): boolean {
  const [before, after] = [first.inputs.budgets.items, second.inputs.budgets.items];
  const isAlike = (a: Budget, b?: Budget): boolean =>
    a === b || isSame([a.metadata, a.spec.selector], [b?.metadata, b?.spec.selector]);
  return (
    rehearsalInputs.every((id) => id === "budgets" || first.inputs[id] === second.inputs[id]) &&
    isSame({ ...first.context, follows: undefined }, { ...second.context, follows: undefined }) &&
    before.length === after.length &&
    before.every((budget, index) => isAlike(budget, after[index]))
  );
}
