import type { TextMap } from "../../cluster/fields.ts";
import type { PodSpec } from "../../cluster/inputs/pod-spec.ts";
import { parseQuantity } from "./quantity.ts";

export type Amounts = Record<string, number>;

const parsed = new Map<string, number>();

/** In thousandths for CPU, so that sums are exact. */
export function amountOf(resource: string, quantity: string): number {
  const value = parsed.get(quantity) ?? (parseQuantity(quantity) || 0);
  if (parsed.size < 10_000) parsed.set(quantity, value);
  return Math.round(resource === "cpu" || resource.endsWith(".cpu") ? value * 1000 : value);
}

function add(total: Amounts, quantities: TextMap): Amounts {
  for (const name in quantities) total[name] = (total[name] ?? 0) + amountOf(name, quantities[name] ?? "");
  return total;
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
  return add(Object.assign(raiseTo(running, starting), add({}, spec.resources[field])), spec.overhead);
}
