// How admission chooses a pod's SCC: the first, in rank, that may be used and that fits.

import { includesOrAll } from "../../cluster/fields.ts";
import type { Namespace } from "../../cluster/inputs/namespaces.ts";
import { type Pod, requiredSccAnnotation, sccAnnotation } from "../../cluster/inputs/pods.ts";
import type { Scc } from "../../cluster/inputs/sccs.ts";
import { nameOf } from "../../cluster/meta.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import { isMirrorPod } from "../control-plane/static-pods.ts";
import { type PlatformInputs, platformPodsOf } from "../workloads/platform-pods.ts";
import { hasRunLevel } from "./new-pod.ts";
import { assignsUser, fieldsAgainst } from "./scc-fit.ts";

/** An SCC as the release ships it, in what decides how its pods run. */
interface Shipped {
  priority: number;
  /** Its `runAsUser` strategy. */
  user: string;
  readOnly: boolean;
}

// By name: operators create some with no release annotation, and a user's copy of one keeps its annotations.
// The settings are those in must-gathers of 4.8 and 4.18. The SCCs that neither holds have none.
const stock = new Map<string, Omit<Shipped, "readOnly"> | undefined>([
  ["anyuid", { priority: 10, user: "RunAsAny" }],
  ["hostaccess", { priority: 0, user: "MustRunAsRange" }],
  ["hostmount-anyuid", { priority: 0, user: "RunAsAny" }],
  ["hostmount-anyuid-v2", undefined],
  ["hostnetwork", { priority: 0, user: "MustRunAsRange" }],
  ["hostnetwork-v2", { priority: 0, user: "MustRunAsRange" }],
  ["insights-runtime-extractor-scc", undefined],
  ["machine-api-termination-handler", { priority: 0, user: "RunAsAny" }],
  ["nested-container", undefined],
  ["node-exporter", { priority: 0, user: "RunAsAny" }],
  ["nonroot", { priority: 0, user: "MustRunAsNonRoot" }],
  ["nonroot-v2", { priority: 0, user: "MustRunAsNonRoot" }],
  ["privileged", { priority: 0, user: "RunAsAny" }],
  ["restricted", { priority: 0, user: "MustRunAsRange" }],
  ["restricted-v2", { priority: 0, user: "MustRunAsRange" }],
  ["restricted-v3", undefined],
]);

/** One whose settings are not known is taken to be as it was shipped. */
export function shippedAs(scc: Scc): Shipped {
  const known = stock.get(nameOf(scc));
  return known
    ? { ...known, readOnly: false }
    : { priority: scc.priority, user: scc.runAsUser.type, readOnly: scc.readOnlyRootFilesystem };
}

/** A later release's new SCCs are owned by its ClusterVersion. So is a copy, which a priority gives away. */
export function isStock(name: string, scc: Scc | undefined): boolean {
  if (stock.has(name)) return true;
  return scc?.priority === 0 && scc.metadata.ownerReferences.some(({ kind }) => kind === "ClusterVersion");
}

const trivialVolumes = ["secret", "configMap", "emptyDir", "downwardAPI", "projected", "none"];
const strategyPoints = new Map([
  ["RunAsAny", 40_000],
  ["MustRunAsNonRoot", 30_000],
  ["MustRunAsRange", 20_000],
  ["MustRunAs", 10_000],
]);

/** The API server's score. The lower, the more restrictive. */
function pointsOf(scc: Scc): number {
  const { allowedCapabilities: allowed, defaultAddCapabilities: added, requiredDropCapabilities: dropped } = scc;
  const capabilities =
    5000 +
    300 * added.length +
    (allowed.some((name) => /^(\*|all)$/i.test(name)) ? 4000 : 10 * allowed.length) -
    (dropped.some((name) => /^all$/i.test(name)) ? 3000 : 50 * dropped.length);
  const otherVolumes = scc.volumes.some((type) => !trivialVolumes.includes(type)) ? 50_000 : 0;
  return (
    1_000_000 * Number(scc.allowPrivilegedContainer) +
    400_000 * Number(scc.allowHostPorts) +
    200_000 * Number(scc.allowHostNetwork) +
    (includesOrAll(scc.volumes, "hostPath") ? 100_000 : otherVolumes) +
    (strategyPoints.get(scc.runAsUser.type) ?? 0) +
    (strategyPoints.get(scc.seLinuxContext.type) ?? 0) +
    Math.min(9999, Math.max(0, capabilities))
  );
}

/** By priority, then the most restrictive, then by name. */
export function inRank(a: Scc, b: Scc): number {
  return b.priority - a.priority || pointsOf(a) - pointsOf(b) || (nameOf(a) < nameOf(b) ? -1 : 1);
}

/** A running pod also holds what `own`, the SCC that admitted it, filled in. That says nothing of its successor. */
function fits(scc: Scc, { spec }: Pod, own: Scc): boolean {
  const filledIn: (keyof Scc | false)[] = [
    assignsUser(own.runAsUser.type) && "runAsUser",
    own.defaultAddCapabilities.length > 0 && "allowedCapabilities",
    "seccompProfiles",
  ];
  return fieldsAgainst(scc, spec).every((field) => filledIn.includes(field));
}

export type SccInputs = PlatformInputs & Pick<Inputs, "sccs">;

/** Admission gives no SCC to the pods of these. */
export function exemptNamespaces(namespaces: readonly Namespace[]): Set<string> {
  return new Set(namespaces.filter(hasRunLevel).map(nameOf));
}

/** The platform pods whose SCC admission chooses. */
export function unpinnedPods(inputs: PlatformInputs): Pod[] {
  const exempt = exemptNamespaces(inputs.namespaces.items);
  return platformPodsOf(inputs).filter((pod) => {
    const { namespace, annotations } = pod.metadata;
    const isChosen = annotations[sccAnnotation] && !annotations[requiredSccAnnotation];
    return isChosen && !isMirrorPod(pod) && !exempt.has(namespace);
  });
}

export interface Contest {
  pod: Pod;
  /** The stock SCC that it runs under. */
  own: Scc;
  /** The custom ones that rank before it and fit the pod, in rank. */
  rivals: Scc[];
}

/** The pods that a custom SCC would take at their next start, if they may use it. */
export function contestsOf(inputs: SccInputs): Contest[] {
  const ranked = inputs.sccs.items.toSorted(inRank);
  const isCustom = (scc: Scc): boolean => !isStock(nameOf(scc), scc);
  if (!ranked.some(isCustom)) return [];
  const places = new Map(
    ranked.flatMap((own, place) =>
      isCustom(own) ? [] : [[nameOf(own), { own, before: ranked.slice(0, place).filter(isCustom) }]],
    ),
  );
  return unpinnedPods(inputs).flatMap((pod) => {
    const { own, before = [] } = places.get(pod.metadata.annotations[sccAnnotation] ?? "") ?? {};
    const rivals = own ? before.filter((rival) => fits(rival, pod, own)) : [];
    return own && rivals.length > 0 ? [{ pod, own, rivals }] : [];
  });
}
