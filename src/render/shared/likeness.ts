// What makes two findings of one code the same trouble, and the figures that then tell their objects apart.
import type { codes as alerts } from "../../../checks/alerts/codes.ts";
import type { codes as disk } from "../../../checks/disk/codes.ts";
import type { codes as drains, StallEvidence } from "../../../checks/drains/codes.ts";
import type { codes as nodes } from "../../../checks/nodes/codes.ts";
import type { codes as operators } from "../../../checks/operators.ts";
import type { codes as platformPods } from "../../../checks/platform-pods/codes.ts";
import type { codes as verifyServices } from "../../../checks/verify/services.ts";
import type { codes as verifyWorkloads } from "../../../checks/verify/workloads.ts";
import type { codes as workloads } from "../../../checks/workloads.ts";
import type { Timed } from "../../engine/codes.ts";
import type { Finding, ObjectRef } from "../../report/report.ts";
import { duration, listOf, size } from "../../util/wording.ts";

export interface Likeness<Evidence> {
  /** Findings are one entry if this is equal, as JSON. */
  cause(evidence: Evidence, subject: ObjectRef): unknown;
  /** By heading. They follow the object's namespace and name. */
  cells?(evidence: Evidence): Record<string, string | number | undefined>;
  /** Where the name of its object would not say what it is. */
  title?(evidence: Evidence): string;
}

type Declared = typeof alerts &
  typeof disk &
  typeof drains &
  typeof nodes &
  typeof operators &
  typeof platformPods &
  typeof verifyServices &
  typeof verifyWorkloads &
  typeof workloads;
type EvidenceOf<Id extends keyof Declared> = NonNullable<Declared[Id]["evidence"]>;

function lasted({ minutes }: Timed): { for?: string } {
  return typeof minutes === "number" ? { for: duration(minutes) } : {};
}

const stall: Likeness<StallEvidence> = {
  cause: ({ cause, owner }) => [cause, owner !== null],
  cells: ({ desiredHealthy, currentHealthy, nodes: held }) => ({
    wanted: desiredHealthy,
    healthy: currentHealthy,
    "nodes held": listOf(held, 2),
  }),
};

const shortage: Likeness<EvidenceOf<"disk/no-room">> = {
  cause: ({ unit, mount }) => [unit, mount],
  cells: ({ unit, headroom, needHigh }) => {
    const amount = unit === "bytes" ? size : String;
    return { headroom: amount(headroom), "needs up to": amount(needHigh) };
  },
};

const ailment: Likeness<EvidenceOf<"platform-pods/crash-looping">> = {
  cause: ({ reason }) => reason,
  cells: (evidence) => ({ pods: evidence.pods, node: evidence.node, ...lasted(evidence) }),
};

const outage: Likeness<EvidenceOf<"workloads/one-replica">> = {
  cause: () => null,
  cells: (evidence) => ({ workloads: listOf(evidence.workloads, 3) }),
};

const firing: Likeness<EvidenceOf<"alerts/critical">> = {
  cause: ({ alert, alertSeverity }) => [alert, alertSeverity],
  cells: lasted,
  title: ({ alert }) => alert,
};

const regression: Likeness<EvidenceOf<"verify-workloads/unavailable">> = {
  cause: ({ reason }) => reason,
  cells: ({ wanted, ready, readyBefore }) => ({ wanted: wanted ?? undefined, ready, before: readyBefore }),
};

const byCode: { [Id in keyof Declared]?: Likeness<EvidenceOf<Id>> } = {
  "alerts/critical": firing,
  "alerts/update-risk": firing,
  "alerts/application": firing,
  "drains/budget-allows-none": stall,
  "drains/budget-unhealthy": stall,
  "drains/replacement-cannot-start": stall,
  "drains/overlapping-budgets": stall,
  "drains/budget-sync-failed": stall,
  "drains/budget-stale": stall,
  "drains/operator-holds-budget": { ...stall, cause: ({ owner }) => owner },
  "drains/vm-cannot-migrate": stall,
  "drains/pod-stuck-terminating": stall,
  "drains/pod-keeps-returning": stall,
  "drains/may-stall": stall,
  "disk/past-eviction-line": shortage,
  "disk/no-room": shortage,
  "disk/tight": shortage,
  "disk/needs-collection": shortage,
  "disk/boot-tight": { cause: ({ mount }) => mount, cells: ({ available }) => ({ free: size(available) }) },
  "disk/sysroot-full": { cause: ({ mount }) => mount, cells: ({ available }) => ({ free: size(available) }) },
  // The daemon names the node in its reason.
  "nodes/degraded": { cause: ({ state, reason }, { name }) => [state, reason.replaceAll(name, "")] },
  "platform-pods/crash-looping": ailment,
  "platform-pods/unschedulable": ailment,
  "platform-pods/waiting-on-volume": ailment,
  "platform-pods/cannot-start": ailment,
  "platform-pods/stuck-terminating": ailment,
  "verify-services/no-endpoints": { cause: () => null },
  "verify-workloads/unavailable": regression,
  "verify-workloads/fewer-ready": regression,
  "workloads/one-replica": outage,
  "workloads/drained-together": outage,
  "workloads/waits-for-node": outage,
  "workloads/no-readiness-probe": outage,
  "workloads/pod-lost": outage,
  "workloads/data-lost": outage,
};

/** For every other code: the same evidence, however long it has lasted. */
const sameEvidence: Likeness<Timed & { since?: unknown }> = {
  cause: (evidence) => ({ ...evidence, minutes: undefined, since: undefined }),
  cells: lasted,
};

export function likenessOf(code: string): Likeness<Finding["evidence"]> {
  // A finding's evidence has the type that its code declares.
  return (byCode[code as keyof Declared] ?? sameEvidence) as Likeness<unknown>;
}
