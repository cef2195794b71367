import type { Resource } from "../cluster/resource.ts";
import { groupBy } from "../util/collections.ts";

/** An RBAC rule. Without a namespace it holds in the whole cluster. */
export interface Rule {
  namespace?: string;
  apiGroups: readonly string[];
  resources: readonly string[];
  resourceNames?: readonly string[];
  verbs: readonly string[];
}

function rulesFor({ group, plural, name, namespaces }: Resource, verbs: readonly string[]): Rule[] {
  return (namespaces ?? [undefined]).map((namespace) => ({
    namespace,
    apiGroups: [group],
    resources: [plural],
    ...(name && { resourceNames: [name] }),
    verbs,
  }));
}

export function readRules(resource: Resource): Rule[] {
  return rulesFor(resource, resource.wholeIf ? ["get", "list"] : [resource.name ? "get" : "list"]);
}

/** One object is watched as a list with a selector on its name, which RBAC holds against `resourceNames`. */
export function readAndWatchRules(resource: Resource): Rule[] {
  return rulesFor(resource, [...(resource.name ? ["get"] : []), "list", "watch"]);
}

export function allows(wide: Rule, narrow: Rule): boolean {
  const within = (part: readonly string[], whole: readonly string[]): boolean =>
    part.every((word) => whole.includes(word));
  return (
    (!wide.namespace || wide.namespace === narrow.namespace) &&
    within(narrow.apiGroups, wide.apiGroups) &&
    within(narrow.resources, wide.resources) &&
    within(narrow.verbs, wide.verbs) &&
    (!wide.resourceNames || (narrow.resourceNames !== undefined && within(narrow.resourceNames, wide.resourceNames)))
  );
}

function joinedOn(field: "resources" | "resourceNames", rules: readonly Rule[]): Rule[] {
  const alike = groupBy(rules, (rule) =>
    JSON.stringify([
      rule.namespace,
      rule.apiGroups,
      rule.verbs,
      field === "resources" ? rule.resourceNames : [rule.resources, rule.resourceNames === undefined],
    ]),
  );
  return [...alike.values()].map((same) =>
    same[0][field] ? { ...same[0], [field]: [...new Set(same.flatMap((rule) => rule[field] ?? []))].sort() } : same[0],
  );
}

/** The same permissions in fewer rules, in a steady order. */
export function compact(rules: readonly Rule[]): Rule[] {
  const needed = rules.filter((rule) => !rules.some((other) => allows(other, rule) && !allows(rule, other)));
  const order = ({ apiGroups, resources }: Rule): string => `${apiGroups} ${resources}`;
  return joinedOn("resources", joinedOn("resourceNames", needed)).sort((a, b) => (order(a) < order(b) ? -1 : 1));
}
