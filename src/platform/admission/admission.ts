// Takes a template through admission in the API server's order: defaults, LimitRange defaults, node selector, SCC,
// validation, LimitRange bounds, quotas. The room in a quota changes as pods come and go, so `QuotaRoom` judges that.

import type { TextMap } from "../../cluster/fields.ts";
import type { LimitRange } from "../../cluster/inputs/namespaces.ts";
import type { PodSpec } from "../../cluster/inputs/pod-spec.ts";
import { nameOf } from "../../cluster/meta.ts";
import { covers } from "../../cluster/reading.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import type { ObjectRef } from "../../report/report.ts";
import { cached, groupBy } from "../../util/collections.ts";
import { projectNodeSelector } from "../nodes/node-fit.ts";
import { type LimitRefusal, limitRefusal, withDefaults } from "./limit-ranges.ts";
import { asNewPod } from "./new-pod.ts";
import { type QuotaLimit, type QuotaRefusal, quotaLimits, unspecifiedIn } from "./quotas.ts";
import type { SccRefusal } from "./scc-choice.ts";

export const admissionInputs = ["namespaces", "scheduler", "limitRanges", "quotas", "clusterQuotas"] as const;
export type AdmissionInputs = Pick<Inputs, (typeof admissionInputs)[number]>;

export type AdmissionRefusal =
  { kind: "selector-conflict"; label: string; setBy: ObjectRef } | SccRefusal | LimitRefusal | QuotaRefusal;

/** Why the resources of the real pod may be others than those that were judged. */
export type AdmissionDoubt = "ranges-unread" | "ranges-disagree" | "rewritten";

export interface Admitted {
  /** As the scheduler and quotas would see the pod. */
  spec: PodSpec;
  refusal?: AdmissionRefusal;
  doubt?: AdmissionDoubt;
}

/** What a namespace applies to its new pods. */
export interface Policy {
  /** Absent if nothing sets one. */
  selector?: { labels: TextMap; setBy: ObjectRef };
  ranges: readonly LimitRange[];
  limits: readonly QuotaLimit[];
}

interface Circumstances {
  /** A pod that this very template made. */
  running?: PodSpec;
  sccRefusal?: SccRefusal;
}

export class Admission {
  readonly policyOf: (namespace: string) => Policy;
  readonly #inputs: AdmissionInputs;

  constructor(inputs: AdmissionInputs) {
    this.#inputs = inputs;
    const clusterDefault = inputs.scheduler.items[0]?.spec.defaultNodeSelector ?? "";
    const namespaces = new Map(inputs.namespaces.items.map((namespace) => [nameOf(namespace), namespace]));
    const ranges = groupBy(inputs.limitRanges.items, ({ metadata }) => metadata.namespace);
    const limitsIn = quotaLimits(inputs);
    const policies = new Map<string, Policy>();
    this.policyOf = (name) =>
      cached(policies, name, () => {
        const namespace = namespaces.get(name);
        const labels = projectNodeSelector(namespace, clusterDefault);
        const isOwn = projectNodeSelector(namespace, "") !== undefined;
        const setBy = isOwn ? { kind: "Namespace", name } : { kind: "Scheduler", name: "cluster" };
        return {
          selector: labels && { labels, setBy },
          ranges: ranges.get(name) ?? [],
          limits: limitsIn(name, namespace),
        };
      });
  }

  admit(namespace: string, template: PodSpec, { running, sccRefusal }: Circumstances = {}): Admitted {
    const policy = this.policyOf(namespace);
    const pod = { ...asNewPod(template), nodeSelector: { ...template.nodeSelector, ...policy.selector?.labels } };
    const [first, ...others] = outcomesOf(pod, policy);
    const earlier = selectorConflict(template.nodeSelector, policy) ?? sccRefusal;
    if (earlier) return { spec: first.spec, refusal: earlier };

    const refused = [first, ...others].filter(({ refusal }) => refusal);
    // What a quota misses, it misses in any order of the ranges, so it is the cause that is sure to stand.
    const worst = refused.find(({ refusal }) => refusal?.kind === "quota-unspecified") ?? refused[0] ?? first;
    if (!covers(this.#inputs.limitRanges, namespace)) return { ...worst, doubt: "ranges-unread" };
    const isRefusedAnyway = refused.length > others.length;
    if (!isRefusedAnyway && others.some(({ spec }) => JSON.stringify(spec) !== JSON.stringify(first.spec)))
      return { ...worst, doubt: "ranges-disagree" };
    // Something gave the running pod what its template lacks: a webhook, or a LimitRange that has gone since.
    const isRewritten = worst.refusal && running && !outcomesOf(running, policy)[0].refusal;
    return isRewritten ? { ...worst, doubt: "rewritten" } : worst;
  }
}

function selectorConflict(asked: TextMap, { selector }: Policy): AdmissionRefusal | undefined {
  if (!selector) return undefined;
  const label = Object.keys(selector.labels).find((key) => key in asked && asked[key] !== selector.labels[key]);
  return label === undefined ? undefined : { kind: "selector-conflict", label, setBy: selector.setBy };
}

/** The API server takes a namespace's LimitRanges in no fixed order, so each has a turn at being the first. */
function outcomesOf(pod: PodSpec, { ranges, limits }: Policy): [Admitted, ...Admitted[]] {
  const under = (ordered: readonly LimitRange[]): Admitted => {
    const spec = withDefaults(pod, ordered);
    return { spec, refusal: limitRefusal(spec, ordered) ?? unspecifiedIn(spec, limits) };
  };
  return [under(ranges), ...ranges.slice(1).map((first) => under([first, ...ranges.filter((one) => one !== first)]))];
}
