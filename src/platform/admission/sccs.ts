// How admission chooses a pod's SCC: the first, in rank, that may be used and that fits.

import { includesOrAll } from "../../cluster/fields.ts";
import { type Pod, requiredSccAnnotation, sccAnnotation } from "../../cluster/inputs/pods.ts";
import type { Scc } from "../../cluster/inputs/sccs.ts";
import { nameOf } from "../../cluster/meta.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import { isMirrorPod } from "../control-plane/static-pods.ts";
import { type PlatformInputs, platformPodsOf } from "../workloads/platform-pods.ts";

// By name: operators create some with no release annotation, and a user's copy of one keeps its annotations.
const stockNames = new Set([
  "anyuid",
  "hostaccess",
  "hostmount-anyuid",
  "hostmount-anyuid-v2",
  "hostnetwork",
  "hostnetwork-v2",
  "insights-runtime-extractor-scc",
  "machine-api-termination-handler",
  "nested-container",
  "node-exporter",
  "nonroot",
  "nonroot-v2",
  "privileged",
  "restricted",
  "restricted-v2",
  "restricted-v3",
]);

/** A later release's new SCCs are owned by its ClusterVersion. So is a copy, which a priority gives away. */
export function isStock(name: string, scc: Scc | undefined): boolean {
  if (stockNames.has(name)) return true;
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
function inRank(a: Scc, b: Scc): number {
  return b.priority - a.priority || pointsOf(a) - pointsOf(b) || (nameOf(a) < nameOf(b) ? -1 : 1);
}

/** `own` is the SCC that admitted the pod: where that assigns users, the pod may not have asked for its own. */
function fits(scc: Scc, { spec }: Pod, own: Scc): boolean {
  const containers = [...spec.initContainers, ...spec.containers];
  const asksForUser = ["RunAsAny", "MustRunAsNonRoot"].includes(own.runAsUser.type);
  return (
    (scc.allowHostNetwork || !spec.hostNetwork) &&
    (scc.allowHostPID || !spec.hostPID) &&
    spec.volumes.every(({ hostPath, emptyDir }) =>
      includesOrAll(scc.volumes, hostPath ? "hostPath" : emptyDir ? "emptyDir" : "persistentVolumeClaim"),
    ) &&
    containers.every(({ securityContext: { privileged, runAsUser = spec.securityContext.runAsUser }, ports }) => {
      if (privileged && !scc.allowPrivilegedContainer) return false;
      if (ports.some(({ hostPort }) => hostPort > 0) && !scc.allowHostPorts) return false;
      return !asksForUser || runAsUser === undefined || allowsUser(scc, runAsUser);
    })
  );
}

function allowsUser({ runAsUser: { type, uid, uidRangeMin, uidRangeMax } }: Scc, user: number): boolean {
  if (type === "MustRunAsNonRoot") return user !== 0;
  if (type === "MustRunAs") return user === uid;
  if (type !== "MustRunAsRange") return true;
  // With no range of its own it takes the namespace's, which starts above any user that a release names.
  return user >= (uidRangeMin ?? 1e9) && user <= (uidRangeMax ?? Number.POSITIVE_INFINITY);
}

export type SccInputs = PlatformInputs & Pick<Inputs, "sccs">;

/** The platform pods whose SCC admission chooses. It leaves run-level namespaces alone. */
export function unpinnedPods(inputs: PlatformInputs): Pod[] {
  const exempt = new Set(
    inputs.namespaces.items
      .filter(({ metadata }) => /^[01]$/.test(metadata.labels["openshift.io/run-level"] ?? ""))
      .map(nameOf),
  );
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
  const stock = new Map(
    ranked.flatMap((own, place) =>
      isCustom(own) ? [] : [[nameOf(own), { own, before: ranked.slice(0, place).filter(isCustom) }]],
    ),
  );
  return unpinnedPods(inputs).flatMap((pod) => {
    const { own, before = [] } = stock.get(pod.metadata.annotations[sccAnnotation] ?? "") ?? {};
    const rivals = own ? before.filter((rival) => fits(rival, pod, own)) : [];
    return own && rivals.length > 0 ? [{ pod, own, rivals }] : [];
  });
}
