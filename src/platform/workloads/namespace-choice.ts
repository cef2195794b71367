// The namespaces that a run is about: by name, by wildcard and by label.
import type { Namespace } from "../../cluster/inputs/namespaces.ts";
import { nameOf, type Requirement } from "../../cluster/meta.ts";
import { wildcardMatcher } from "../../util/wildcards.ts";
import { meets } from "./selectors.ts";

export interface LabelQuery {
  text: string;
  requirements: Requirement[];
}

/** With both, a namespace has to match both. */
export interface NamespaceChoice {
  namespaces?: readonly string[];
  namespaceSelector?: LabelQuery;
}

export function isNarrowing({ namespaces = [], namespaceSelector }: NamespaceChoice): boolean {
  return namespaces.length > 0 || namespaceSelector !== undefined;
}

export function patternsOf({ namespaces = [] }: NamespaceChoice): string[] {
  return namespaces.length > 0 ? [...new Set(namespaces)] : ["*"];
}

export function isPlainName(pattern: string): boolean {
  return !/[*?]/.test(pattern);
}

/** `seen` are known by name alone, from the objects in them. */
export function chosenNamespaces(
  choice: NamespaceChoice,
  known: readonly Namespace[],
  seen: Iterable<string> = [],
): string[] {
  const patterns = patternsOf(choice);
  const rules = choice.namespaceSelector?.requirements;
  const candidates = rules
    ? known.filter(({ metadata }) => rules.every((rule) => meets(metadata.labels, rule))).map(nameOf)
    : [...patterns.filter(isPlainName), ...known.map(nameOf), ...seen];
  return [...new Set(candidates)].filter(wildcardMatcher(patterns)).sort();
}
