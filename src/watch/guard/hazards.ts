// The hazards that a pause keeps from spreading, and whether each has been fixed.

import { codes as operatorCodes } from "../../../checks/operators.ts";
import { codes as quorumCodes } from "../../../checks/quorum/codes.ts";
import { quorumCheck } from "../../../checks/quorum/index.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import type { ClusterOperator } from "../../cluster/inputs/operators.ts";
import { conditionAt, minutesSince, nameOf } from "../../cluster/meta.ts";
import { blames, type Cause } from "../../cluster/pause-record.ts";
import { withCode } from "../../engine/codes.ts";
import { describeRef, waivedIn } from "../../engine/findings.ts";
import type { View } from "../../engine/runner.ts";
import { badCondition, isDegraded, isInFlight, isPastDrain, notReadyReasons } from "../../platform/nodes/nodes.ts";
import { awaitedOperators } from "../../platform/operators/health.ts";
import type { CheckResult } from "../../report/report.ts";
import { duration, listOf } from "../../util/wording.ts";
import { CrashingPods } from "./crashing-pods.ts";
import { NextNodes } from "./next-nodes.ts";
import { type Hazard, hazardOn, type Recovery } from "./policy.ts";
import type { PoolView } from "./pool-views.ts";

export const optionalHazards = ["etcd", "operators"] as const;
export type OptionalHazard = (typeof optionalHazards)[number];

export interface HazardFacts {
  view: View;
  checks: readonly CheckResult[];
  pools: readonly PoolView[];
  pauseOn: readonly OptionalHazard[];
  /** When the watch first saw each node in flight past its drain. */
  drainedAt: ReadonlyMap<string, number>;
  /** Workloads that the watch has seen crash on a node that was not yet updated. */
  crashedBefore: ReadonlySet<string>;
}

const operatorName = (name: string): string => describeRef({ kind: "ClusterOperator", name });

function degradedAmong(operators: readonly ClusterOperator[]): string[] {
  return operators.filter((operator) => conditionAt(operator, "Degraded", "True")).map(nameOf);
}

export class Hazards {
  readonly crashing: CrashingPods;
  readonly #facts: HazardFacts;
  readonly #next: NextNodes;

  constructor(facts: HazardFacts) {
    const findings = facts.checks.flatMap((check) => check.findings);
    this.#facts = facts;
    this.#next = new NextNodes(facts.view, findings);
    this.crashing = new CrashingPods(facts.view, facts.pools, facts.crashedBefore);
  }

  of(pool: PoolView): Hazard[] {
    const rebooted = pool.inFlight.filter(isPastDrain);
    return [
      ...pool.next.flatMap((node) => [...this.#next.stuckDrain(node), ...this.#next.shortDisk(node)]),
      ...pool.inFlight.flatMap((node) => this.#next.refusedDrain(node)),
      ...[...pool.updated, ...rebooted].flatMap((node) => [...this.#pressure(node), ...this.#absence(node)]),
      ...pool.updated.flatMap((node) => this.crashing.on(node)),
      ...(pool.waiting.length > 0 ? this.#facts.pauseOn.flatMap((kind) => this.#clusterWide(kind)) : []),
    ];
  }

  recoveryOf(cause: Cause): Recovery {
    const { hazard, node: name, nodeUid } = cause;
    if (hazard === "etcd" || hazard === "operators") {
      if (this.#clusterWide(hazard).length > 0) return "unhealthy";
      return hazard === "etcd" ? this.#etcdRecovery() : this.#operatorRecovery(cause);
    }
    const node = this.#facts.view.inputs.nodes.items.find(
      ({ metadata }) => metadata.name === name && (!nodeUid || metadata.uid === nodeUid),
    );
    if (!node) return "vanished";
    if (hazard === "drain-stuck") return this.#next.drainRecovery(node, cause);
    if (hazard === "disk-short") return this.#next.diskRecovery(node, cause);
    if (hazard === "pods-crashing") return this.crashing.recovery(node, cause.workloads ?? []);
    const isInService = notReadyReasons(node).length === 0 && conditionAt(node, "Ready", "True");
    return isInService && !isInFlight(node) && !isDegraded(node) ? "healthy" : "unhealthy";
  }

  #etcdRecovery(): Recovery {
    const quorum = this.#quorum();
    if (!quorum) return "unwatched";
    return quorum.gaps.some(({ decisive }) => decisive) ? "unknown" : "healthy";
  }

  #operatorRecovery(cause: Cause): Recovery {
    const { items, shortfall } = this.#facts.view.inputs.operators;
    if (shortfall) return "unknown";
    return degradedAmong(items).some((name) => blames(cause, operatorName(name))) ? "waived" : "healthy";
  }

  #pressure(node: Node): Hazard[] {
    return conditionAt(node, "DiskPressure", "True")
      ? [hazardOn(node, "disk-pressure", "is under DiskPressure after its update")]
      : [];
  }

  /** Cordoned and NotReady is normal for a node in flight, until it has had its allowance. */
  #absence(node: Node): Hazard[] {
    const { now, settings } = this.#facts.view.context;
    const down = badCondition(node, "Ready");
    if (!node.spec.unschedulable && !isInFlight(node))
      return down ? [hazardOn(node, "not-ready", "is NotReady after its update")] : [];
    const drainedAt = isDegraded(node) ? undefined : this.#facts.drainedAt.get(nameOf(node));
    const minutes = Math.max(
      down?.lastTransitionTime ? minutesSince(down.lastTransitionTime, now) : 0,
      drainedAt === undefined ? 0 : (now - drainedAt) / 60_000,
    );
    if (minutes < settings.rebootAllowanceMinutes || !(down || drainedAt)) return [];
    const allowance = duration(settings.rebootAllowanceMinutes);
    return [hazardOn(node, "reboot-overdue", `has not come back within its reboot allowance of ${allowance}`)];
  }

  #quorum(): CheckResult | undefined {
    return this.#facts.checks.find(({ id, status }) => id === quorumCheck.id && status !== "skipped");
  }

  #clusterWide(kind: OptionalHazard): Hazard[] {
    if (kind === "etcd") {
      const down = this.#quorum()?.findings.find(withCode(quorumCodes, "quorum/member-down"));
      return down ? [{ hazard: kind, message: down.message }] : [];
    }
    const waived = waivedIn(this.#facts.checks).filter(withCode(operatorCodes, "operators/degraded"));
    const { operators, clusterVersion } = this.#facts.view.inputs;
    const degraded = degradedAmong(awaitedOperators(operators.items, clusterVersion.items[0])).filter(
      (name) => !waived.some(({ objects }) => objects[0].name === name),
    );
    const culprits = degraded.map(operatorName);
    return degraded.length > 0 ? [{ hazard: kind, culprits, message: `Degraded operators: ${listOf(degraded)}.` }] : [];
  }
}
