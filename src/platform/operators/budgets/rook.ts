import { minutesSince, nameOf } from "../../../cluster/meta.ts";
import { excerpt, listOf, shell } from "../../../util/wording.ts";
import { troubleOf } from "../../workloads/pod-trouble.ts";
import { type BudgetRule, holds, type Ruling } from "./ruling.ts";

/** How long an OSD may be away for its node's update. */
const outageMinutes = 45;

/** In a drain Rook swaps its one budget for closed ones on the other failure domains, until the PGs are clean again. */
export const rook: BudgetRule = (budget, _pods, { inputs, now, rollingSince, podsIn }) => {
  const { name, namespace, creationTimestamp } = budget.metadata;
  if (!/^rook-ceph-osd($|-)/.test(name)) return undefined;
  const ceph = inputs.cephClusters.items.find(({ metadata }) => metadata.namespace === namespace)?.status.ceph;
  const unclean = Object.entries(ceph?.details ?? {}).filter(([check]) =>
    /^PG_(DEGRADED|AVAILABILITY|DAMAGED|.*FULL)|^OBJECT_(MISPLACED|UNFOUND)/.test(check),
  );
  const isSwapped = name !== "rook-ceph-osd";
  const ruling: Ruling = {
    operator: "Rook",
    stance: "yields",
    lingers: true,
    dependsOn: [{ reading: inputs.cephClusters, namespace }],
  };
  if (!isSwapped && unclean.length === 0 && ceph?.health !== "HEALTH_ERR") return ruling;

  const lostOsds = podsIn(namespace).filter((pod) => {
    const trouble = pod.metadata.labels.app === "rook-ceph-osd" ? troubleOf(pod) : undefined;
    return trouble && (rollingSince === undefined || minutesSince(trouble.since, now) >= outageMinutes);
  });
  const fromThisRollout = rollingSince !== undefined && !(isSwapped && Date.parse(creationTimestamp) < rollingSince);
  if (fromThisRollout && lostOsds.length === 0 && ceph?.health !== "HEALTH_ERR") return ruling;

  const signs = [
    ...(ceph?.health ? [ceph.health] : []),
    ...unclean.map(([check, { message }]) => excerpt(message, 100) || check),
    ...lostOsds.map((pod) => `${nameOf(pod)} is down`),
  ];
  const reason = `Ceph is degraded${signs.length > 0 ? ` (${listOf(signs)})` : ""}, and Rook lets no further OSD go until every placement group is clean`;
  const remedy = shell`Bring every OSD back and wait for Ceph to recover. Leave the budget to Rook: oc -n ${namespace} describe cephcluster`;
  return holds({ ...ruling, heals: true }, reason, remedy);
};
