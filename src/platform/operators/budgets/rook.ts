import type { Pod } from "../../../cluster/inputs/pods.ts";
import { conditionOf, minutesSince, nameOf } from "../../../cluster/meta.ts";
import { excerpt, listOf } from "../../../util/wording.ts";
import { manual, ocIn, type Proposal } from "../../proposals.ts";
import { troubleOf } from "../../workloads/pod-trouble.ts";
import { controller, isDown, labelled, outageMinutes, unattended } from "./controller.ts";
import { failureDomains } from "./failure-domains.ts";
import { type BudgetRule, holds, isShut, nodeNamed, type Ruling } from "./ruling.ts";

const operator = "Rook";
const outageOf = controller("the Rook operator", labelled("app", "rook-ceph-operator"));
const ownName = /^rook-ceph-osd($|-(osd|host|chassis|rack|row|pdu|pod|room|datacenter|zone|region)-)/;

/** `recovering` ends by itself, `short` when the missing OSDs are back, and `damaged` only by a repair. */
type Unclean = "recovering" | "short" | "damaged";

/** What one of Ceph's health checks says of the placement groups. Rook heeds no other, nor the overall health. */
function uncleanBy(check: string, message: string): Unclean | undefined {
  if (/^PG_(DAMAGED|.*FULL)/.test(check)) return "damaged";
  if (check === "OBJECT_MISPLACED") return "recovering";
  if (check === "PG_DEGRADED")
    return /(pgs?|objects) degraded/.test(message) && !message.includes("undersized") ? "recovering" : "short";
  return check === "PG_AVAILABILITY" || check === "OBJECT_UNFOUND" ? "short" : undefined;
}

/** In a drain Rook swaps its one budget for closed ones on the other failure domains, until the PGs are clean again. */
export const rook: BudgetRule = (budget, pods, context) => {
  const { name, namespace, creationTimestamp } = budget.metadata;
  if (!ownName.test(name)) return undefined;
  // The operator also writes Ceph's status, which is stale without it.
  const outage = outageOf(context);
  if (outage) return unattended(operator, outage, isShut(budget, pods));

  const { inputs, now, rollingSince } = context;
  const cluster = inputs.cephClusters.items.find(({ metadata }) => metadata.namespace === namespace);
  const ceph = cluster?.status.ceph;
  const unclean = Object.entries(ceph?.details ?? {}).flatMap(([check, { message }]) => {
    const kind = uncleanBy(check, message);
    return kind ? [{ kind, sign: excerpt(message, 120) || check }] : [];
  });
  const has = (wanted: Unclean): boolean => unclean.some(({ kind }) => kind === wanted);
  const isSwapped = name !== "rook-ceph-osd";
  const dependsOn = [{ reading: inputs.cephClusters, namespace }];
  const osds = context.podsIn(namespace).filter(labelled("app", "rook-ceph-osd"));
  const osdNodes = osds.flatMap(({ spec }) => nodeNamed(spec.nodeName, context) ?? []);
  const failureDomainOf = failureDomains(cluster, osdNodes);
  const ruling: Ruling = { operator, stance: "yields", lingers: true, dependsOn, failureDomainOf };
  if (!isSwapped && unclean.length === 0) return ruling;

  const lost = osds.filter((pod) => isDown(pod, context) && troubleOf(pod)?.state !== "ended");
  const isRecent = (time?: string): boolean => minutesSince(time, now) < outageMinutes;
  const hasMoved = (pod: Pod): boolean =>
    troubleOf(pod) !== undefined || isRecent(conditionOf(pod, "Ready")?.lastTransitionTime);
  const isThisRollouts =
    rollingSince !== undefined &&
    !(isSwapped && Date.parse(creationTimestamp) < rollingSince) &&
    (!has("short") || osds.some(hasMoved) || (isSwapped && isRecent(creationTimestamp)));
  if (isThisRollouts && lost.length === 0 && !has("damaged")) return ruling;

  const signs = [...unclean.map(({ sign }) => sign), ...lost.map((pod) => `${nameOf(pod)} is down`)];
  const reason = `Rook lets no further failure domain go until every placement group is clean${signs.length > 0 ? ` (${listOf(signs)})` : ""}`;
  const advice = (what: string): Proposal[] => [
    manual(`${what}. Leave the budget to Rook`, ocIn(namespace, "describe", "cephcluster")),
  ];
  const isOsdDown = lost.length > 0 || "OSD_DOWN" in (ceph?.details ?? {});
  const held: Ruling = { ...ruling, heals: !has("damaged"), sparesFirstNode: !isSwapped && !isOsdDown };
  if (isOsdDown && (has("short") || has("damaged") || unclean.length === 0))
    return holds(held, reason, advice("Bring every OSD back, so that Ceph can recover"));
  if (has("short") || has("damaged"))
    return holds(held, reason, advice("Repair the placement groups: every OSD is up, so this will not pass by itself"));
  const doubt = has("recovering")
    ? "Recovery and backfill end by themselves, so this should be only a delay."
    : "Ceph reports none that is unclean, so this should be only a delay.";
  return holds({ ...held, doubt }, reason, advice("Let Ceph finish before the update, or allow time for it"));
};
