// The English for admission's refusals, which more than one check reports. Nothing reads it back.

import type { ObjectRef } from "../../report/report.ts";
import { listOf } from "../../util/wording.ts";
import { quantityOf } from "../workloads/requests.ts";
import type { AdmissionRefusal } from "./admission.ts";
import type { LimitRefusal } from "./limit-ranges.ts";

/** The object that has to change. */
export function refuserOf(refusal: AdmissionRefusal, namespace: string): ObjectRef {
  if (refusal.kind === "selector-conflict") return refusal.setBy;
  if (refusal.kind === "scc") return { kind: "SecurityContextConstraints", name: refusal.name };
  return refusal.kind === "limit-range" ? { kind: "LimitRange", namespace, name: refusal.name } : refusal.quota;
}

export function selectorSource({ kind }: ObjectRef): string {
  return kind === "Namespace"
    ? "The namespace's annotation openshift.io/node-selector"
    : "The Scheduler's defaultNodeSelector";
}

/** A clause, in which "it" is the pod. */
export function refusalText(refusal: AdmissionRefusal): string {
  switch (refusal.kind) {
    case "selector-conflict":
      return `its node selector conflicts with ${selectorSource(refusal.setBy).replace("The", "the")} on ${refusal.label}`;
    case "scc":
      return refusal.fields.length === 0
        ? `it requires SCC ${refusal.name}, which does not exist`
        : `SCC ${refusal.name} forbids what it asks for, by ${listOf(refusal.fields)}, and it ${refusal.isRequired ? "requires that SCC" : "has no other"}`;
    case "limit-range":
      return limitText(refusal);
    case "quota-unspecified":
      return `${refusal.quota.kind} ${refusal.quota.name} counts ${refusal.resource}, which container ${refusal.container} does not set`;
    case "quota": {
      const { quota, resource, amount, hard, spare } = refusal;
      const [needed, used, allowed] = [amount, hard - spare, hard].map((value) => quantityOf(resource, value));
      return `it would exceed ${quota.kind} ${quota.name}, needing ${needed} of ${resource} with ${used} of ${allowed} in use`;
    }
  }
}

function limitText({ name, rule, resource, bound, container, request, limit }: LimitRefusal): string {
  const who = container === undefined ? "the pod" : `container ${container}`;
  const has = (what: string, amount: number | undefined): string =>
    amount === undefined ? `no ${what}` : `a ${what} of ${quantityOf(resource, amount)}`;
  return rule === "default"
    ? `LimitRange ${name} gives ${who} a ${resource} limit of ${bound}, though it has ${has("request", request)}`
    : `LimitRange ${name} sets ${rule} ${resource} to ${bound}, and ${who} has ${has("request", request)} and ${has("limit", limit)}`;
}
