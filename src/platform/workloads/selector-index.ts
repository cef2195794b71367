import type { TextMap } from "../../cluster/fields.ts";
import type { LabelSelector } from "../../cluster/meta.ts";
import { selects } from "./selectors.ts";

interface Entry<T> {
  selector: LabelSelector;
  value: T;
}

interface Shelf<T> {
  /** By the key, then the value, of one label that the selector requires. */
  byLabel: Map<string, Map<string, Entry<T>[]>>;
  others: Entry<T>[];
}

/** Finds the selectors that match a pod without trying all of them: one namespace may hold thousands. */
export class SelectorIndex<T> {
  readonly #shelves = new Map<string, Shelf<T>>();

  add(namespace: string, selector: LabelSelector, value: T): void {
    if (!selector) return;
    const shelf: Shelf<T> = this.#shelves.get(namespace) ?? { byLabel: new Map(), others: [] };
    this.#shelves.set(namespace, shelf);
    // The least shared label narrows best.
    const crowd = ([key, label]: [string, string]): number => shelf.byLabel.get(key)?.get(label)?.length ?? 0;
    const [required] = Object.entries(selector.matchLabels).sort((a, b) => crowd(a) - crowd(b));
    if (!required) {
      shelf.others.push({ selector, value });
      return;
    }
    const [key, label] = required;
    const byValue = shelf.byLabel.get(key) ?? new Map<string, Entry<T>[]>();
    shelf.byLabel.set(key, byValue.set(label, [...(byValue.get(label) ?? []), { selector, value }]));
  }

  matching(namespace: string, labels: TextMap): readonly T[] {
    const shelf = this.#shelves.get(namespace);
    if (!shelf) return nothing;
    let found = withMatches(nothing, shelf.others, labels);
    for (const key in labels)
      found = withMatches(found, shelf.byLabel.get(key)?.get(labels[key] ?? "") ?? nothing, labels);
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
