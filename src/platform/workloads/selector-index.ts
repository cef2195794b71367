import type { TextMap } from "../../cluster/fields.ts";
import type { LabelSelector } from "../../cluster/meta.ts";
import { cached } from "../../util/collections.ts";
import { selects } from "./selectors.ts";

interface Entry<T> {
  selector: LabelSelector;
  value: T;
}

/** A label that a selector requires, with the values that will do. */
type Need = [key: string, values: readonly (string | typeof anyValue)[]];

const anyValue = Symbol("any value");

interface Shelf<T> {
  /** By the key, then the value, of one label that the selector requires. */
  byLabel: Map<string, Map<Need[1][number], Entry<T>[]>>;
  others: Entry<T>[];
}

function needsOf({ matchLabels, matchExpressions }: NonNullable<LabelSelector>): Need[] {
  const needs = Object.entries(matchLabels).map(([key, value]): Need => [key, [value]]);
  for (const { key, operator, values } of matchExpressions) {
    if (operator === "In") needs.push([key, values]);
    if (operator === "Exists") needs.push([key, [anyValue]]);
  }
  return needs;
}

/** Finds the selectors that match a pod without trying all of them: one namespace may hold thousands. */
export class SelectorIndex<T> {
  readonly #shelves = new Map<string, Shelf<T>>();

  add(namespace: string, selector: LabelSelector, value: T): void {
    if (!selector) return;
    const shelf = cached(this.#shelves, namespace, (): Shelf<T> => ({ byLabel: new Map(), others: [] }));
    // The least shared label narrows best.
    const crowd = ([key, labels]: Need): number =>
      labels.reduce((sum: number, label) => sum + (shelf.byLabel.get(key)?.get(label)?.length ?? 0), 0);
    const [need] = needsOf(selector).sort((a, b) => crowd(a) - crowd(b));
    if (!need) {
      shelf.others.push({ selector, value });
      return;
    }
    const byValue = cached(shelf.byLabel, need[0], () => new Map<Need[1][number], Entry<T>[]>());
    for (const label of new Set(need[1])) cached(byValue, label, (): Entry<T>[] => []).push({ selector, value });
  }

  matching(namespace: string, labels: TextMap): readonly T[] {
    const shelf = this.#shelves.get(namespace);
    if (!shelf) return nothing;
    let found = withMatches(nothing, shelf.others, labels);
    for (const key in labels) {
      const byValue = shelf.byLabel.get(key);
      if (!byValue) continue;
      found = withMatches(found, byValue.get(labels[key] ?? "") ?? nothing, labels);
      found = withMatches(found, byValue.get(anyValue) ?? nothing, labels);
    }
    return found;
  }
}

const nothing: readonly never[] = [];

function withMatches<T>(found: readonly T[], entries: readonly Entry<T>[], labels: TextMap): readonly T[] {
  let all = found;
  for (const { selector, value } of entries)
    if (selects(selector, labels)) all = all.length === 0 ? [value] : [...all, value];
  return all;
}
