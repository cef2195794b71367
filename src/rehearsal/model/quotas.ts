import type { Admission } from "../../platform/admission/admission.ts";
import { chargesOf } from "../../platform/admission/quotas.ts";
import { groupBy } from "../../util/collections.ts";
import type { ModelPod } from "./model.ts";

/** A quota takes back every pod that leaves it, unless it is exceeded or the replacement asks for more. */
export function chargeQuotas(pods: readonly ModelPod[], admission: Admission): void {
  for (const [namespace, own] of groupBy(pods, ({ pod }) => pod.metadata.namespace)) {
    const { limits } = admission.policyOf(namespace);
    if (limits.length === 0 || !(limits.some(({ spare }) => spare < 0) || own.some(({ admitted }) => admitted)))
      continue;
    for (const modelPod of own) {
      const { pod, start, admitted } = modelPod;
      if (start === "finished") continue;
      const now = chargesOf(pod.spec, limits);
      // What a webhook added to the pod, it will add again. So the larger figure counts.
      const both = groupBy([...now, ...(admitted ? chargesOf(admitted, limits) : [])], ({ limit }) => limit);
      const replacement = [...both].map(([limit, all]) => ({
        limit,
        amount: Math.max(...all.map(({ amount }) => amount)),
      }));
      modelPod.charges = { own: now, replacement };
    }
  }
}
