import type { Budget } from "../../../cluster/inputs/budgets.ts";
import type { Pod } from "../../../cluster/inputs/pods.ts";
import { cloudNativePg } from "./cloudnative-pg.ts";
import { eck } from "./eck.ts";
import { guards } from "./guards.ts";
import { kubeVirt } from "./kubevirt.ts";
import { longhorn } from "./longhorn.ts";
import { portworx } from "./portworx.ts";
import { rook } from "./rook.ts";
import type { BudgetRule, RuleContext, Ruling } from "./ruling.ts";
import { strimzi } from "./strimzi.ts";
import { unknownOperator } from "./unknown-operator.ts";
import { zalando } from "./zalando.ts";

const rules: readonly BudgetRule[] = [
  guards,
  kubeVirt,
  rook,
  cloudNativePg,
  zalando,
  strimzi,
  longhorn,
  portworx,
  eck,
  unknownOperator,
];

export function rulingOn(budget: Budget, pods: readonly Pod[], surroundings: RuleContext): Ruling | undefined {
  for (const rule of rules) {
    const ruling = rule(budget, pods, surroundings);
    if (ruling) return ruling;
  }
  return undefined;
}
