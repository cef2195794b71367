// Which SCC a platform workload's next pod gets, and whether that differs from what it was built for.

import { requiredSccAnnotation, sccAnnotation } from "../../cluster/inputs/pods.ts";
import type { Scc } from "../../cluster/inputs/sccs.ts";
import { findNamed, nameOf } from "../../cluster/meta.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import type { PlatformWorkload } from "../workloads/platform-workloads.ts";
import { asNewPod, containersOf } from "./new-pod.ts";
import { assignsUser, fieldsAgainst } from "./scc-fit.ts";
import type { Applicant, SccGrants } from "./scc-grants.ts";
import { exemptNamespaces, inRank, isStock, shippedAs } from "./sccs.ts";

/** With no `fields`, the SCC that the template requires does not exist. */
export interface SccRefusal {
  kind: "scc";
  name: string;
  fields: string[];
  isRequired: boolean;
}

/** `non-root`: it must not be root, and is given no user. `other-user`: it is given one in place of its image's. */
export type Harm = "non-root" | "other-user" | "read-only";

export interface SccChange {
  scc: Scc;
  /** The one that it runs under. It is `scc` itself if that was edited. */
  own: Scc;
  harm: Harm;
  grantedBy?: string;
}

/** What can be said of a workload before RBAC is read. */
export interface SccOptions {
  applicant: Applicant;
  /** Those that fit, in rank, as far as its own. It is taken to be still allowed that one. */
  fitting: { scc: Scc; own: Scc; harm?: Harm }[];
  /** If it may use none of them. */
  refusal?: SccRefusal;
}

/** Undefined for a workload that no SCC is known to apply to. */
export function sccOptions({
  sccs,
  namespaces,
}: Pick<Inputs, "sccs" | "namespaces">): (workload: PlatformWorkload) => SccOptions | undefined {
  const ranked = sccs.lacking ? [] : sccs.items.toSorted(inRank);
  const exempt = exemptNamespaces(namespaces.items);
  const isWhole = ranked.length > 0 && !sccs.shortfall && !sccs.assumedComplete;
  return (workload) => {
    const { ref, template, pods } = workload;
    const annotations = [template.metadata, ...pods.map(({ metadata }) => metadata)].map((one) => one.annotations);
    const required = annotations.map((one) => one[requiredSccAnnotation]).find(Boolean);
    const name = required ?? annotations.map((one) => one[sccAnnotation]).find(Boolean);
    if (!name || exempt.has(ref.namespace)) return undefined;
    const spec = asNewPod(template.spec);
    const applicant = { namespace: ref.namespace, account: spec.serviceAccountName, creator: ref.kind };
    const refusal = (fields: string[]): SccRefusal => ({ kind: "scc", name, fields, isRequired: Boolean(required) });
    const own = findNamed(ranked, name);
    if (!own) return required && isWhole ? { applicant, fitting: [], refusal: refusal([]) } : undefined;

    // The range that its namespace gives is not kept, and has admitted this user before.
    const { type, uidRangeMin } = own.runAsUser;
    const hasSameUsers = type === "MustRunAsRange" && uidRangeMin === undefined && type === shippedAs(own).user;
    const against = fieldsAgainst(own, spec).filter((field) => field !== "runAsUser" || !hasSameUsers);
    const ownFits = against.length === 0;
    const rivals = required ? [] : ranked.slice(0, ownFits ? ranked.indexOf(own) : undefined);
    const fitting = [...rivals.filter((scc) => fieldsAgainst(scc, spec).length === 0), ...(ownFits ? [own] : [])];
    return {
      applicant,
      fitting: fitting.map((scc) => ({ scc, own, harm: harmOf(scc, own, ownFits, workload) })),
      refusal: ownFits ? undefined : refusal(against),
    };
  };
}

function harmOf(scc: Scc, own: Scc, ownFits: boolean, { template: { spec } }: PlatformWorkload): Harm | undefined {
  // `contestsOf` has the custom SCCs that a pod runs under, or that come before its own.
  if (!isStock(nameOf(own), own) || (!isStock(nameOf(scc), scc) && inRank(scc, own) < 0)) return undefined;
  const shipped = shippedAs(own);
  const contexts = containersOf(spec).map(({ securityContext }) => securityContext);
  if (scc.readOnlyRootFilesystem && !shipped.readOnly && contexts.some((context) => !context.readOnlyRootFilesystem))
    return "read-only";
  const unnamed = contexts.filter(({ runAsUser = spec.securityContext.runAsUser }) => runAsUser === undefined);
  const failsAsRoot = (strategy: string): boolean =>
    !assignsUser(strategy) &&
    unnamed.some(({ runAsNonRoot = spec.securityContext.runAsNonRoot }) => runAsNonRoot || strategy !== "RunAsAny");
  const strategy = scc.runAsUser.type;
  const isNew = failsAsRoot(strategy) && !failsAsRoot(shipped.user);
  // A stricter SCC that came first as shipped was passed over for a reason, which may lie in a field that is not kept.
  const isEdited = !ownFits || [scc, own].some(isReranked) || strategy !== shippedAs(scc).user;
  if (isNew && (isEdited || assignsUser(shipped.user))) return "non-root";
  return isEdited && unnamed.length > 0 && assignsUser(strategy) && !assignsUser(shipped.user)
    ? "other-user"
    : undefined;
}

export function isReranked(scc: Scc): boolean {
  return scc.priority !== shippedAs(scc).priority;
}

/** Whether RBAC decides anything that would be reported. */
export function dependsOnGrants({ fitting, refusal }: SccOptions): boolean {
  return fitting.some(({ scc, own, harm }) => refusal || (harm && scc !== own));
}

export function chooseScc(
  { applicant, fitting, refusal }: SccOptions,
  grants: SccGrants,
): { refusal?: SccRefusal; change?: SccChange } {
  for (const { scc, own, harm } of fitting) {
    const grantedBy = grants.of(scc, applicant);
    if (scc === own || grantedBy) return harm ? { change: { scc, own, harm, grantedBy } } : {};
  }
  return { refusal };
}
