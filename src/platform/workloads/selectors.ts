import type { TextMap } from "../../cluster/fields.ts";
import type { LabelSelector, Requirement } from "../../cluster/meta.ts";

export function labelOf(labels: TextMap, key: string): string | undefined {
  return Object.hasOwn(labels, key) ? labels[key] : undefined;
}

export function hasLabels(labels: TextMap, wanted: TextMap): boolean {
  for (const key in wanted) if (labels[key] !== wanted[key]) return false;
  return true;
}

export function meets(labels: TextMap, { key, operator, values }: Requirement): boolean {
  const value = labelOf(labels, key);
  switch (operator) {
    case "In":
      return value !== undefined && values.includes(value);
    case "NotIn":
      return value === undefined || !values.includes(value);
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    case "Gt":
      return Number.parseInt(value ?? "", 10) > Number(values[0]);
    case "Lt":
      return Number.parseInt(value ?? "", 10) < Number(values[0]);
    default:
      return false;
  }
}

/** An absent selector matches nothing, an empty one everything. */
export function selects(selector: LabelSelector, labels: TextMap): boolean {
  if (!selector) return false;
  return hasLabels(labels, selector.matchLabels) && selector.matchExpressions.every((rule) => meets(labels, rule));
}

export function isEmptySelector(selector: LabelSelector): boolean {
  return !selector || (Object.keys(selector.matchLabels).length === 0 && selector.matchExpressions.length === 0);
}
