import type { Budget } from "../../../cluster/inputs/budgets.ts";
import type { Pod } from "../../../cluster/inputs/pods.ts";
import { cloudNativePg } from "./cloudnative-pg.ts";
import { eck } from "./eck.ts";
import { guards } from "./guards.ts";
import { kubeVirt } from "./kubevirt.ts";
import { longhorn } from "./longhorn.ts";
import { rook } from "./rook.ts";
import type { BudgetManager, Ruling, Surroundings } from "./ruling.ts";
import { strimzi } from "./strimzi.ts";
import { zalando } from "./zalando.ts";

const managers: readonly BudgetManager[] = [guards, kubeVirt, rook, cloudNativePg, zalando, strimzi, longhorn, eck];

export function rulingOn(budget: Budget, pods: readonly Pod[], surroundings: Surroundings): Ruling | undefined {
  for (const manager of managers) {
    const ruling = manager(budget, pods, surroundings);
    if (ruling) return ruling;
  }
  return undefined;
}
