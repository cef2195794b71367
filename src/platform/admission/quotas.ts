// Which ResourceQuotas and ClusterResourceQuotas count a pod, and for how much.

import type { TextMap } from "../../cluster/fields.ts";
import type { Namespace, QuotaSpec } from "../../cluster/inputs/namespaces.ts";
import type { PodSpec } from "../../cluster/inputs/pod-spec.ts";
import { nameOf, type Requirement } from "../../cluster/meta.ts";
import { fieldShortfall } from "../../cluster/reading.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import type { ObjectRef } from "../../report/report.ts";
import { cached, groupBy } from "../../util/collections.ts";
import { type Amounts, amountOf, podAmounts } from "../workloads/requests.ts";
import { meets, selects } from "../workloads/selectors.ts";
import { containersOf, hasRunLevel } from "./new-pod.ts";

/** One resource of one quota. */
export interface QuotaLimit {
  quota: ObjectRef;
  resource: string;
  hard: number;
  /** Negative when more is used than it allows. */
  spare: number;
  scopes: readonly Requirement[];
}

export interface Charge {
  limit: QuotaLimit;
  amount: number;
}

export type QuotaRefusal =
  | { kind: "quota"; quota: ObjectRef; resource: string; hard: number; spare: number; amount: number }
  | { kind: "quota-unspecified"; quota: ObjectRef; resource: string; container: string };

function limitsOf(quota: ObjectRef, spec: QuotaSpec, { hard, used }: { hard: TextMap; used: TextMap }): QuotaLimit[] {
  const scopes = [
    ...spec.scopes.map((key) => ({ key, operator: "Exists", values: [] })),
    ...(spec.scopeSelector?.matchExpressions ?? []).map(({ scopeName, ...rule }) => ({ key: scopeName, ...rule })),
  ];
  return Object.entries(hard).map(([resource, quantity]) => {
    const allowed = amountOf(resource, quantity);
    return { quota, resource, hard: allowed, spare: allowed - amountOf(resource, used[resource] ?? "0"), scopes };
  });
}

/** Gives a namespace's limits. Those of a ClusterResourceQuota are the same objects in each of its namespaces. */
export function quotaLimits({
  quotas,
  clusterQuotas,
}: Pick<Inputs, "quotas" | "clusterQuotas">): (name: string, namespace: Namespace | undefined) => QuotaLimit[] {
  // An older capture kept neither the scope selector nor what scopes test in a pod.
  const knowsScopes = !fieldShortfall(quotas, "spec.scopeSelector");
  const judged = quotas.items.filter(({ spec }) => knowsScopes || (spec.scopes.length === 0 && !spec.scopeSelector));
  const own = groupBy(judged, ({ metadata }) => metadata.namespace);
  const shared = clusterQuotas.items.map((quota) => ({
    selector: quota.spec.selector,
    listed: new Set(quota.status.namespaces.map(({ namespace }) => namespace)),
    limits: limitsOf({ kind: "ClusterResourceQuota", name: nameOf(quota) }, quota.spec.quota, quota.status.total),
  }));
  return (name, namespace) => [
    ...(own.get(name) ?? []).flatMap((quota) =>
      limitsOf({ kind: "ResourceQuota", namespace: name, name: nameOf(quota) }, quota.spec, quota.status),
    ),
    ...(hasRunLevel(namespace) ? [] : shared).flatMap(({ selector, listed, limits }) => {
      // Namespaces' annotations are not kept, so only the quota's status tells which of them it selects by those.
      const isSelected = namespace && !selector.annotations && selects(selector.labels, namespace.metadata.labels);
      return listed.has(name) || isSelected ? limits : [];
    }),
  ];
}

/** A pod's scopes, as labels that a quota's rules can be held against. */
function scopesOf(spec: PodSpec): TextMap {
  const asksForSome = [spec, ...containersOf(spec)].some(({ resources: { requests, limits } }) =>
    ["cpu", "memory"].some((name) => amountOf(name, requests[name] ?? "0") + amountOf(name, limits[name] ?? "0") > 0),
  );
  const looksElsewhere = [spec.affinity.podAffinity, spec.affinity.podAntiAffinity]
    .flatMap((rules) => [
      ...rules.requiredDuringSchedulingIgnoredDuringExecution,
      ...rules.preferredDuringSchedulingIgnoredDuringExecution.map(({ podAffinityTerm }) => podAffinityTerm),
    ])
    .some(({ namespaces, namespaceSelector }) => namespaces.length > 0 || namespaceSelector);
  return {
    [spec.activeDeadlineSeconds === undefined ? "NotTerminating" : "Terminating"]: "",
    [asksForSome ? "NotBestEffort" : "BestEffort"]: "",
    ...(spec.priorityClassName && { PriorityClass: spec.priorityClassName }),
    ...(looksElsewhere && { CrossNamespacePodAffinity: "" }),
  };
}

function counting(spec: PodSpec, limits: readonly QuotaLimit[]): readonly QuotaLimit[] {
  if (limits.every(({ scopes }) => scopes.length === 0)) return limits;
  const own = scopesOf(spec);
  return limits.filter(({ scopes }) => scopes.every((rule) => meets(own, rule)));
}

/** What a quota's name for a resource stands for. An extended resource counts only as `requests.NAME`. */
function measureOf(resource: string): { field: "requests" | "limits"; name: string } | undefined {
  const [, field = "requests", name] =
    /^(?:(requests|limits)\.)?(cpu|memory|ephemeral-storage)$/.exec(resource) ??
    /^(requests)\.(.+)$/.exec(resource) ??
    /^(requests)?(hugepages-.+)$/.exec(resource) ??
    [];
  return name ? { field: field === "limits" ? field : "requests", name } : undefined;
}

export function chargesOf(spec: PodSpec, limits: readonly QuotaLimit[]): Charge[] {
  const amounts = new Map<string, Amounts>();
  return counting(spec, limits).flatMap((limit) => {
    if (/^(count\/)?pods$/.test(limit.resource)) return [{ limit, amount: 1 }];
    const measure = measureOf(limit.resource);
    const amount = measure && cached(amounts, measure.field, () => podAmounts(spec, measure.field))[measure.name];
    return amount ? [{ limit, amount }] : [];
  });
}

/** A quota on CPU or memory refuses a container that does not say how much it takes, however much room it has. */
export function unspecifiedIn(spec: PodSpec, limits: readonly QuotaLimit[]): QuotaRefusal | undefined {
  if (Object.keys({ ...spec.resources.requests, ...spec.resources.limits }).length > 0) return undefined;
  for (const { quota, resource } of counting(spec, limits)) {
    const measure = measureOf(resource);
    if (measure?.name !== "cpu" && measure?.name !== "memory") continue;
    const silent = containersOf(spec).find(({ resources }) => !(measure.name in resources[measure.field]));
    if (silent) return { kind: "quota-unspecified", quota, resource, container: silent.name };
  }
  return undefined;
}

/** The room in quotas while pods come and go. */
export class QuotaRoom {
  readonly #spare = new Map<QuotaLimit, number>();

  refusalOf(charges: readonly Charge[]): QuotaRefusal | undefined {
    const over = charges.find(({ limit, amount }) => amount > this.#spareIn(limit));
    if (!over) return undefined;
    const { quota, resource, hard } = over.limit;
    return { kind: "quota", quota, resource, hard, spare: this.#spareIn(over.limit), amount: over.amount };
  }

  take(charges: readonly Charge[]): void {
    for (const { limit, amount } of charges) this.#spare.set(limit, this.#spareIn(limit) - amount);
  }

  giveBack(charges: readonly Charge[]): void {
    for (const { limit, amount } of charges) this.#spare.set(limit, this.#spareIn(limit) + amount);
  }

  #spareIn(limit: QuotaLimit): number {
    return this.#spare.get(limit) ?? limit.spare;
  }
}
