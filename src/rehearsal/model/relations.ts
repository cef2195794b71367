// Pod affinity, anti-affinity and spread, with each distinct selector evaluated once per pod.
import type { TextMap } from "../../cluster/fields.ts";
import type { Namespace } from "../../cluster/inputs/namespaces.ts";
import type { PodAffinityTerm, PodSpec, SpreadConstraint } from "../../cluster/inputs/pod-spec.ts";
import { type LabelSelector, nameOf } from "../../cluster/meta.ts";
import { SelectorIndex } from "../../platform/workloads/selector-index.ts";
import { isEmptySelector, selects } from "../../platform/workloads/selectors.ts";
import type { Cohort, Relations, Term } from "./model.ts";

const everyNamespace = "*";

export const noRelations: Relations = {
  attracts: [],
  repels: [],
  spreads: [],
  softSpreads: [],
  preferences: [],
  nodePreferences: [],
};

export class Cohorts {
  readonly #namespaces: readonly Namespace[];
  readonly #cohorts = new Map<string, Cohort>();
  readonly #terms = new Map<string, Term>();
  readonly #index = new SelectorIndex<Cohort>();

  constructor(namespaces: readonly Namespace[]) {
    this.#namespaces = namespaces;
  }

  /** Complete only once every pod's relations have been taken. */
  containing(namespace: string, labels: TextMap): readonly Cohort[] {
    const own = this.#index.matching(namespace, labels);
    const global = this.#index.matching(everyNamespace, labels);
    return global.length > 0 ? own.concat(global) : own;
  }

  relationsOf({ affinity, topologySpreadConstraints }: PodSpec, namespace: string, labels: TextMap): Relations {
    const { nodeAffinity, podAffinity, podAntiAffinity } = affinity;
    const preferences = nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution;
    if (preferences.length + topologySpreadConstraints.length + termsIn(podAffinity) + termsIn(podAntiAffinity) === 0)
      return noRelations;
    const termOf = (term: PodAffinityTerm): Term => this.#term(term, namespace);
    const weighted = (rules: typeof podAffinity, sign: number): Relations["preferences"] =>
      rules.preferredDuringSchedulingIgnoredDuringExecution.map(({ weight, podAffinityTerm }) => ({
        term: termOf(podAffinityTerm),
        weight: sign * weight,
      }));
    const spreads = topologySpreadConstraints.map((constraint) => ({
      ...constraint,
      cohort: this.#cohort([namespace], spreadSelector(constraint, labels)),
    }));
    const relations: Relations = {
      attracts: podAffinity.requiredDuringSchedulingIgnoredDuringExecution.map(termOf),
      repels: podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.map(termOf),
      spreads: spreads.filter(({ whenUnsatisfiable }) => whenUnsatisfiable === "DoNotSchedule"),
      softSpreads: spreads.filter(({ whenUnsatisfiable }) => whenUnsatisfiable !== "DoNotSchedule"),
      preferences: [...weighted(podAffinity, 1), ...weighted(podAntiAffinity, -1)],
      nodePreferences: preferences,
    };
    for (const term of relations.repels) if (!term.cohort.shunnedBy.includes(term)) term.cohort.shunnedBy.push(term);
    return relations;
  }

  #term(term: PodAffinityTerm, namespace: string): Term {
    const cohort = this.#cohort(this.#namespacesOf(term, namespace), term.labelSelector);
    const key = `${cohort.index} ${term.topologyKey}`;
    const found = this.#terms.get(key) ?? { index: this.#terms.size, cohort, topologyKey: term.topologyKey };
    this.#terms.set(key, found);
    return found;
  }

  #namespacesOf({ namespaces, namespaceSelector }: PodAffinityTerm, own: string): string[] {
    if (!namespaceSelector) return namespaces.length > 0 ? namespaces : [own];
    if (isEmptySelector(namespaceSelector)) return [everyNamespace];
    return [
      ...namespaces,
      ...this.#namespaces.filter(({ metadata }) => selects(namespaceSelector, metadata.labels)).map(nameOf),
    ];
  }

  #cohort(namespaces: readonly string[], selector: LabelSelector): Cohort {
    const key = JSON.stringify([namespaces, selector]);
    const known = this.#cohorts.get(key);
    if (known) return known;
    const cohort: Cohort = { index: this.#cohorts.size, shunnedBy: [] };
    this.#cohorts.set(key, cohort);
    for (const namespace of new Set(namespaces)) this.#index.add(namespace, selector, cohort);
    return cohort;
  }
}

function termsIn(rules: PodSpec["affinity"]["podAffinity"]): number {
  return (
    rules.requiredDuringSchedulingIgnoredDuringExecution.length +
    rules.preferredDuringSchedulingIgnoredDuringExecution.length
  );
}

/** A spread with an empty selector counts no pod. */
function spreadSelector({ labelSelector, matchLabelKeys }: SpreadConstraint, labels: TextMap): LabelSelector {
  const own = matchLabelKeys.flatMap((key) => (labels[key] === undefined ? [] : [[key, labels[key]]]));
  const selector = labelSelector && {
    ...labelSelector,
    matchLabels: { ...labelSelector.matchLabels, ...Object.fromEntries(own) },
  };
  return isEmptySelector(selector) ? undefined : selector;
}
