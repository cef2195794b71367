// Pod affinity, anti-affinity and spread, with each distinct selector evaluated once per pod.

import type { TextMap } from "../../cluster/fields.ts";
import type { Namespace } from "../../cluster/inputs/namespaces.ts";
import type { PodAffinityTerm, PodSpec, SpreadConstraint } from "../../cluster/inputs/pod-spec.ts";
import { type LabelSelector, nameOf } from "../../cluster/meta.ts";
import { SelectorIndex } from "../../platform/workloads/selector-index.ts";
import { isEmptySelector, selects } from "../../platform/workloads/selectors.ts";
import { cached } from "../../util/collections.ts";
import type { PodSet, Relations, Term } from "./model.ts";

const everyNamespace = "*";

export const noRelations: Relations = {
  affinities: [],
  antiAffinities: [],
  spreads: [],
  softSpreads: [],
  preferences: [],
  nodePreferences: [],
};

export class PodSets {
  readonly #namespaces: readonly Namespace[];
  readonly #podSets = new Map<string, PodSet>();
  readonly #terms = new Map<string, Term>();
  readonly #index = new SelectorIndex<PodSet>();

  constructor(namespaces: readonly Namespace[]) {
    this.#namespaces = namespaces;
  }

  /** Complete only once every pod's relations have been taken. */
  containing(namespace: string, labels: TextMap): readonly PodSet[] {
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
      podSet: this.#podSet([namespace], spreadSelector(constraint, labels)),
      ...constraint,
    }));
    const relations: Relations = {
      affinities: podAffinity.requiredDuringSchedulingIgnoredDuringExecution.map(termOf),
      antiAffinities: podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.map(termOf),
      spreads: spreads.filter(({ whenUnsatisfiable }) => whenUnsatisfiable === "DoNotSchedule"),
      softSpreads: spreads.filter(({ whenUnsatisfiable }) => whenUnsatisfiable !== "DoNotSchedule"),
      preferences: [...weighted(podAffinity, 1), ...weighted(podAntiAffinity, -1)],
      nodePreferences: preferences,
    };
    for (const term of relations.antiAffinities)
      if (!term.podSet.avoidedBy.includes(term)) term.podSet.avoidedBy.push(term);
    return relations;
  }

  #term(term: PodAffinityTerm, namespace: string): Term {
    const podSet = this.#podSet(this.#namespacesOf(term, namespace), term.labelSelector);
    const key = `${podSet.index} ${term.topologyKey}`;
    return cached(this.#terms, key, () => ({ index: this.#terms.size, podSet, topologyKey: term.topologyKey }));
  }

  #namespacesOf({ namespaces, namespaceSelector }: PodAffinityTerm, own: string): string[] {
    if (!namespaceSelector) return namespaces.length > 0 ? namespaces : [own];
    if (isEmptySelector(namespaceSelector)) return [everyNamespace];
    const selected = this.#namespaces.filter(({ metadata }) => selects(namespaceSelector, metadata.labels));
    return [...namespaces, ...selected.map(nameOf)];
  }

  #podSet(namespaces: readonly string[], selector: LabelSelector): PodSet {
    return cached(this.#podSets, JSON.stringify([namespaces, selector]), () => {
      const podSet: PodSet = { index: this.#podSets.size, avoidedBy: [] };
      for (const namespace of new Set(namespaces)) this.#index.add(namespace, selector, podSet);
      return podSet;
    });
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
