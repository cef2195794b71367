// The hazards that a pause keeps from spreading, and whether each has been fixed.

import type { Node } from "../../cluster/inputs/nodes.ts";
import { conditionAt, minutesSince, nameOf } from "../../cluster/meta.ts";
import type { Cause } from "../../cluster/pause-record.ts";
import { waivedIn } from "../../engine/findings.ts";
import type { View } from "../../engine/runner.ts";
import { badCondition, isDegraded, isInFlight, isPastDrain, notReadyReasons } from "../../platform/nodes/nodes.ts";
import type { Report } from "../../report/report.ts";
import { duration, listOf } from "../../util/wording.ts";
import { CrashingPods } from "./crashing-pods.ts";
import { NextNodes } from "./next-nodes.ts";
import { hazardOn } from "./node-hazard.ts";
import type { Hazard, Recovery } from "./policy.ts";
import type { PoolView } from "./pool-views.ts";

export const optionalHazards = ["etcd", "operators"] as const;
export type OptionalHazard = (typeof optionalHazards)[number];

/** What only the watch's own history can tell. */
export interface Memory {
  /** When each node in flight was first seen past its drain. */
  drainedAt: ReadonlyMap<string, number>;
  /** Workloads that have crashed on a node that was not yet updated. */
  crashedBefore: ReadonlySet<string>;
}

export class Hazards {
  readonly crashing: CrashingPods;
  readonly #view: View;
  readonly #report: Report;
  readonly #memory: Memory;
  readonly #pauseOn: readonly OptionalHazard[];
  readonly #next: NextNodes;

  constructor(
    view: View,
    report: Report,
    pools: readonly PoolView[],
    memory: Memory,
    pauseOn: readonly OptionalHazard[],
  ) {
    this.#view = view;
    this.#report = report;
    this.#memory = memory;
    this.#pauseOn = pauseOn;
    this.#next = new NextNodes(
      view,
      report.checks.flatMap(({ findings }) => findings),
    );
    this.crashing = new CrashingPods(view, pools, memory.crashedBefore);
  }

  of(pool: PoolView): Hazard[] {
    const rebooted = pool.inFlight.filter(isPastDrain);
    return [
      ...pool.next.flatMap((node) => [...this.#next.stuckDrain(node), ...this.#next.shortDisk(node)]),
      ...[...pool.updated, ...rebooted].flatMap((node) => [...this.#pressure(node), ...this.#absence(node)]),
      ...pool.updated.flatMap((node) => this.crashing.on(node)),
      ...(pool.waiting.length > 0 ? this.#pauseOn.flatMap((kind) => this.#clusterWide(kind)) : []),
    ];
  }

  recoveryOf(cause: Cause): Recovery {
    const { hazard, node: name, nodeUid } = cause;
    if (hazard === "etcd" || hazard === "operators") {
      if (this.#clusterWide(hazard).length > 0) return "ill";
      return hazard === "etcd" && this.#quorum()?.gaps.some(({ decisive }) => decisive) !== false ? "unknown" : "well";
    }
    const node = this.#view.inputs.nodes.items.find(
      ({ metadata }) => metadata.name === name && (!nodeUid || metadata.uid === nodeUid),
    );
    if (!node) return "vanished";
    if (hazard === "drain-stuck") return this.#next.drainRecovery(node);
    if (hazard === "disk-short") return this.#next.diskRecovery(node);
    if (hazard === "pods-crashing") return this.crashing.recovery(node, cause.workloads ?? []);
    return notReadyReasons(node).length === 0 &&
      conditionAt(node, "Ready", "True") &&
      !isInFlight(node) &&
      !isDegraded(node)
      ? "well"
      : "ill";
  }

  #pressure(node: Node): Hazard[] {
    return conditionAt(node, "DiskPressure", "True")
      ? [hazardOn(node, "disk-pressure", "is under DiskPressure after its update")]
      : [];
  }

  /** Cordoned and NotReady is normal for a node in flight, until it has had its allowance. */
  #absence(node: Node): Hazard[] {
    const { now, settings } = this.#view.context;
    const down = badCondition(node, "Ready");
    if (!node.spec.unschedulable && !isInFlight(node))
      return down ? [hazardOn(node, "not-ready", "is NotReady after its update")] : [];
    const drainedAt = isDegraded(node) ? undefined : this.#memory.drainedAt.get(nameOf(node));
    const minutes = Math.max(
      down?.lastTransitionTime ? minutesSince(down.lastTransitionTime, now) : 0,
      drainedAt === undefined ? 0 : (now - drainedAt) / 60_000,
    );
    if (minutes < settings.rebootAllowanceMinutes || !(down || drainedAt)) return [];
    return [
      hazardOn(
        node,
        "reboot-overdue",
        `has not come back within its reboot allowance of ${duration(settings.rebootAllowanceMinutes)}`,
      ),
    ];
  }

  #quorum(): Report["checks"][number] | undefined {
    return this.#report.checks.find(({ id, status }) => id === "quorum" && status !== "skipped");
  }

  #clusterWide(kind: OptionalHazard): Hazard[] {
    if (kind === "etcd") {
      const down = this.#quorum()?.findings.find(({ code }) => code === "quorum/member-down");
      return down ? [{ hazard: kind, message: down.message }] : [];
    }
    const waived = waivedIn(this.#report.checks).filter(({ code }) => code === "operators/degraded");
    const degraded = this.#view.inputs.operators.items
      .filter((operator) => conditionAt(operator, "Degraded", "True"))
      .map(nameOf)
      .filter((name) => !waived.some(({ objects }) => objects[0]?.name === name));
    return degraded.length > 0 ? [{ hazard: kind, message: `Degraded operators: ${listOf(degraded)}.` }] : [];
  }
}
