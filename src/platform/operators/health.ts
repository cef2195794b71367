import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";
import type { ClusterOperator } from "../../cluster/inputs/operators.ts";
import { type Condition, conditionAt, nameOf } from "../../cluster/meta.ts";
import type { Severity } from "../../report/report.ts";
import { isUnmanaged } from "../release/overrides.ts";

export type OperatorFault = "unavailable" | "degraded";

/** Operators blink in every rollout. These are the times that `oc adm upgrade status` tolerates. */
export const usualToleranceMinutes: Readonly<Record<OperatorFault, number>> = { unavailable: 20, degraded: 40 };
const warnsAfterMinutes = 5;

export function severityAfter(minutes: number, toleranceMinutes: number): Severity {
  if (minutes >= toleranceMinutes) return "blocker";
  return minutes >= warnsAfterMinutes ? "warning" : "note";
}

/** The cluster-version operator takes a missing or Unknown condition for a bad one. */
export function faultsOf(operator: ClusterOperator): OperatorFault[] {
  const faults: OperatorFault[] = [];
  if (!conditionAt(operator, "Available", "True")) faults.push("unavailable");
  if (!conditionAt(operator, "Degraded", "False")) faults.push("degraded");
  return faults;
}

/** What ClusterVersion's Failing condition says of the operators. */
export interface Failure {
  blamed: ClusterOperator[];
  /** As against still updating, or a failure that is no operator's. */
  blamesHealth: boolean;
  blamesDegraded: boolean;
}

export function failureIn({ reason, message }: Condition, operators: readonly ClusterOperator[]): Failure {
  const words = reason.startsWith("ClusterOperator") ? message.split(/[\s,:]+/) : [];
  return {
    blamed: operators.filter((operator) => words.includes(nameOf(operator))),
    blamesHealth: /^ClusterOperators?(NotAvailable|Degraded)/.test(reason),
    blamesDegraded: reason.includes("Degraded"),
  };
}

export function isHealthy(operator: ClusterOperator): boolean {
  return faultsOf(operator).length === 0;
}

/** Others may publish a ClusterOperator too, with versions of their own. */
export function releaseOperators(all: readonly ClusterOperator[]): readonly ClusterOperator[] {
  return all.some(isMarkedAsRelease) ? all.filter(isMarkedAsRelease) : all;
}

/** Those that can hold an update up: the release's, less those under an unmanaged override. */
export function awaitedOperators(
  all: readonly ClusterOperator[],
  clusterVersion: ClusterVersion | undefined,
): readonly ClusterOperator[] {
  return releaseOperators(all).filter((operator) => !isUnmanaged(clusterVersion, "ClusterOperator", nameOf(operator)));
}

function isMarkedAsRelease({ metadata }: ClusterOperator): boolean {
  return (
    Object.keys(metadata.annotations).length > 0 ||
    metadata.ownerReferences.some(({ kind }) => kind === "ClusterVersion")
  );
}
