import type { TextMap } from "../../cluster/fields.ts";
import type { PodSpec } from "../../cluster/inputs/pod-spec.ts";
import { parseQuantity } from "./quantity.ts";

export type Amounts = Record<string, number>;

const parsed = new Map<string, number>();

const isCpu = (resource: string): boolean => resource === "cpu" || resource.endsWith(".cpu");

/** In thousandths for CPU, so that sums are exact. */
export function amountOf(resource: string, quantity: string): number {
  const value = parsed.get(quantity) ?? (parseQuantity(quantity) || 0);
  if (parsed.size < 10_000) parsed.set(quantity, value);
  return Math.round(isCpu(resource) ? value * 1000 : value);
}

function add(total: Amounts, quantities: TextMap): Amounts {
  for (const name in quantities) total[name] = (total[name] ?? 0) + amountOf(name, quantities[name] ?? "");
  return total;
}

export function amountsOf(quantities: TextMap): Amounts {
  return add({}, quantities);
}

/** The reverse of `amountOf`, in the largest unit that keeps it whole. */
export function quantityOf(resource: string, amount: number): string {
  if (isCpu(resource)) return amount % 1000 === 0 ? String(amount / 1000) : `${amount}m`;
  const power = [3, 2, 1].find((exponent) => amount !== 0 && amount % 1024 ** exponent === 0) ?? 0;
  return `${amount / 1024 ** power}${["", "Ki", "Mi", "Gi"][power]}`;
}

export function raiseTo(total: Amounts, floor: Amounts): Amounts {
  for (const name in floor) total[name] = Math.max(total[name] ?? 0, floor[name] ?? 0);
  return total;
}

/** What the scheduler and quotas count for a pod: the larger of its running and its starting needs, plus overhead. */
export function podAmounts(spec: PodSpec, field: "requests" | "limits" = "requests"): Amounts {
  const running: Amounts = {};
  const starting: Amounts = {};
  for (const { resources, restartPolicy } of spec.initContainers) {
    // A sidecar keeps running, beside the later init containers and then the main ones.
    if (restartPolicy === "Always") add(running, resources[field]);
    else raiseTo(starting, add({ ...running }, resources[field]));
  }
  for (const { resources } of spec.containers) add(running, resources[field]);
  return add(Object.assign(raiseTo(running, starting), amountsOf(spec.resources[field])), spec.overhead);
}
