// Whether the node whose turn is next would get stuck in a way that waiting cannot fix.

import { codes as diskCodes } from "../../../checks/disk/codes.ts";
import { codes as drainCodes, stallCodes } from "../../../checks/drains/codes.ts";
import type { Kubelet } from "../../cluster/inputs/kubelet.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import { mirrorPodAnnotation, type Pod } from "../../cluster/inputs/pods.ts";
import { conditionAt, controllerOf, nameOf, qualifiedName } from "../../cluster/meta.ts";
import { blames, type Cause } from "../../cluster/pause-record.ts";
import { ref } from "../../engine/check.ts";
import { withCode } from "../../engine/codes.ts";
import { describeRef } from "../../engine/findings.ts";
import type { View } from "../../engine/runner.ts";
import type { DiskNeeds, Range } from "../../platform/disk/need.ts";
import { sizedNeeds } from "../../platform/disk/release-needs.ts";
import { assessDisks, type DiskAssessment } from "../../platform/disk/room.ts";
import { isMaster } from "../../platform/nodes/nodes.ts";
import { membershipOf } from "../../platform/nodes/pools.ts";
import { pendingNodes, rollingSince } from "../../platform/nodes/rollout.ts";
import { doubtAbout, mayYetBeHeld, newNodeSource } from "../../rehearsal/doubts.ts";
import { forecastOf } from "../../rehearsal/forecast.ts";
import { basicGaps, isBlind, modelGaps } from "../../rehearsal/gaps.ts";
import type { Stall } from "../../rehearsal/simulation/stall.ts";
import type { Finding, ObjectRef } from "../../report/report.ts";
import { listOf, size } from "../../util/wording.ts";
import { type Hazard, hazardOn, type Recovery } from "./policy.ts";

const isShortage = withCode(diskCodes, "disk/no-room", "disk/past-eviction-line");
const isStall = withCode(drainCodes, "drains/may-stall", ...Object.values(stallCodes));

export class NextNodes {
  readonly #view: View;
  /** Undefined while an input that could change them is unread. */
  readonly #permanentStalls: Stall[] | undefined;
  readonly #findings: readonly Finding[];
  #needs?: DiskNeeds;

  /** These hazards are the checks' own forecasts, so a waived one is no reason to pause. Nor is it one to resume. */
  constructor(view: View, findings: readonly Finding[]) {
    this.#view = view;
    this.#findings = findings;
    this.#permanentStalls = permanentStalls(view);
  }

  stuckDrain(node: Node): Hazard[] {
    const stalls = this.#unwaivedOn(node);
    const [stall] = stalls;
    if (!stall) return [];
    const pods = stall.pods.map(({ pod }) => qualifiedName(pod));
    const why = stall.budget
      ? `PDB ${qualifiedName(stall.budget.budget)} holds ${listOf(pods, 3)}`
      : `${listOf(pods, 3)} cannot leave`;
    const culprits = stalls.map((each) => describeRef(culpritRef(each)));
    return [{ ...hazardOn(node, "drain-stuck", `is next, and its drain could never finish: ${why}`), culprits }];
  }

  /** An unknown operator's budget is no hazard ahead of its drain, so it counts while that drain is in flight. */
  refusedDrain(node: Node): Hazard[] {
    const stall = this.#unwaivedOn(node).find(({ budget }) => budget?.ruling?.hasRefused);
    if (!stall?.budget) return [];
    const why = `the operator of PDB ${qualifiedName(stall.budget.budget)} does not open it`;
    const culprits = [describeRef(culpritRef(stall))];
    return [{ ...hazardOn(node, "drain-stuck", `has long been refused its drain: ${why}`), culprits }];
  }

  drainRecovery(node: Node, cause: Cause): Recovery {
    if (!this.#permanentStalls) return "unknown";
    if (this.stuckDrain(node).length > 0) return "unhealthy";
    const isBlamed = (stall: Stall): boolean => blames(cause, describeRef(culpritRef(stall)));
    if (this.#stallsOn(node).some(isBlamed)) return "waived";
    const { inputs, context } = this.#view;
    const { model, obstacles } = forecastOf(inputs, context);
    // A controller that was started and fails anew is too fresh to pause for, but nothing is fixed.
    const isStillHeld = (stall: Stall): boolean =>
      stall.node.object === node && mayHeal(stall) && !doubtAbout(stall) && isBlamed(stall);
    if (obstacles.some(({ unavoidable, stalls }) => unavoidable && stalls.some(isStillHeld))) return "unhealthy";
    return mayYetBeHeld(model, node, context.now) ? "unknown" : "healthy";
  }

  #unwaivedOn(node: Node): Stall[] {
    return this.#stallsOn(node).flatMap((stall) => unwaivedIn(stall, this.#findings));
  }

  #stallsOn(node: Node): Stall[] {
    return this.#permanentStalls?.filter((stall) => stall.node.object === node) ?? [];
  }

  shortDisk(node: Node): Hazard[] {
    const short =
      this.#pullsRelease(node) && !this.#isShortageWaived(node) ? this.#disksAfterDrain(node).find(isShort) : undefined;
    if (!short) return [];
    const figures =
      short.unit === "bytes"
        ? `${size(short.headroom)} above its eviction threshold, against at least ${size(short.need.low)}`
        : "too few inodes";
    const what = `is next, and lacks room for its update even once drained (${figures})`;
    return [{ ...hazardOn(node, "disk-short", what), needBytes: Math.round(this.#needOf(node).low) }];
  }

  diskRecovery(node: Node, { needBytes }: Cause): Recovery {
    const { inputs, context } = this.#view;
    if (!pendingNodes(inputs, context).some((pending) => pending.node === node)) return "healthy";
    const disks = this.#disksAfterDrain(node);
    if (disks.length === 0 || disks.some(({ partial, dependsOnReclaim }) => partial || dependsOnReclaim))
      return "unknown";
    if (disks.some(isShort)) return this.#isShortageWaived(node) ? "waived" : "unhealthy";
    // The guard that paused may have had a larger --disk-need, or the release's real sizes.
    const asPaused = needBytes ? this.#disksAfterDrain(node, { low: needBytes, high: needBytes }) : [];
    return asPaused.some(isShort) ? "waived" : "healthy";
  }

  #needOf(node: Node): Range {
    const { inputs, context } = this.#view;
    const { releaseSizes, nodes, pods } = inputs;
    this.#needs ??= sizedNeeds(context.settings.diskNeeds, releaseSizes.items[0], nodes.items, pods.items);
    return isMaster(node) ? this.#needs.master : this.#needs.worker;
  }

  #isShortageWaived(node: Node): boolean {
    const shortages = this.#findings.filter(isShortage).filter(({ objects }) => objects[0].name === nameOf(node));
    return shortages.length > 0 && shortages.every(({ waiver }) => waiver);
  }

  /** A config that is rolled out with no new release pulls none. Workers may outlast the update that rendered theirs. */
  #pullsRelease(node: Node): boolean {
    const { inputs, context } = this.#view;
    if (context.update.target || isBehindRelease(node, inputs.nodes.items)) return true;
    const { pool } = membershipOf(node, inputs.pools.items);
    const outdatedAt = pool && conditionAt(pool, "Updated", "False")?.lastTransitionTime;
    const completedAt = inputs.clusterVersion.items[0]?.status.history[0]?.completionTime;
    return Date.parse(outdatedAt ?? "") <= Date.parse(completedAt ?? "");
  }

  /** The drain frees its pods' own files, and makes their images collectable. */
  #disksAfterDrain(node: Node, need = this.#needOf(node)): DiskAssessment[] {
    const { inputs, context } = this.#view;
    const kubelet = inputs.kubelets.items.find((candidate) => candidate.node === nameOf(node));
    if (!kubelet || kubelet.shortfall || inputs.pods.shortfall) return [];
    const own = inputs.pods.items.filter(({ spec }) => spec.nodeName === nameOf(node));
    const staying = context.topology === "SingleReplica" ? own : own.filter(staysThroughDrain);
    const evicted = own.filter((pod) => !staying.includes(pod));
    const { clusterVersion } = inputs;
    const needs = { master: need, worker: need };
    const startedAt = context.update.target?.startedAt ?? clusterVersion.items[0]?.status.history[0]?.startedTime;
    return assessDisks(node, withoutPods(kubelet, evicted), staying, needs, startedAt);
  }
}

/** A stall is reported under its budget, or with none under its pod. */
function culpritRef({ budget, pods: [{ pod }] }: Stall): ObjectRef {
  return budget ? ref("PodDisruptionBudget", budget.budget) : ref("Pod", pod);
}

function findingsOn(stall: Stall, findings: readonly Finding[]): Finding[] {
  const culprit = describeRef(culpritRef(stall));
  return findings.filter(
    (finding) =>
      isStall(finding) &&
      finding.objects
        .slice(0, stall.budget ? 1 : undefined)
        .map(describeRef)
        .includes(culprit),
  );
}

/** A waiver accepts one cause. Another that holds the same drain has a blocker of its own. */
function unwaivedIn(stall: Stall, findings: readonly Finding[]): Stall[] {
  if (!findingsOn(stall, findings).some(({ waiver }) => waiver)) return [stall];
  return [stall, ...(stall.behind ?? [])].filter((one) =>
    findingsOn(one, findings).some(
      ({ code, severity, waiver }) => !waiver && severity === "blocker" && code === stallCodes[one.cause],
    ),
  );
}

function isShort({ fit }: DiskAssessment): boolean {
  return fit === "no" || fit === "past-threshold";
}

function isBehindRelease({ status: { nodeInfo } }: Node, nodes: readonly Node[]): boolean {
  return nodes.some(
    (other) =>
      other.status.nodeInfo.kubeletVersion !== nodeInfo.kubeletVersion ||
      other.status.nodeInfo.osImage !== nodeInfo.osImage,
  );
}

function staysThroughDrain(pod: Pod): boolean {
  return mirrorPodAnnotation in pod.metadata.annotations || controllerOf(pod)?.kind === "DaemonSet";
}

function withoutPods(kubelet: Kubelet, evicted: readonly Pod[]): Kubelet {
  if (!kubelet.stats) return kubelet;
  const { node, pods } = kubelet.stats;
  const names = new Set(evicted.map(qualifiedName));
  const freed = pods
    .filter(({ podRef }) => names.has(`${podRef.namespace}/${podRef.name}`))
    .reduce((total, pod) => total + pod["ephemeral-storage"].usedBytes, 0);
  // A pod's figure adds its writable layers, which lie with the images, to its logs and volumes. Either may be all of it.
  const credit = (stats: typeof node.fs): typeof node.fs =>
    stats.capacityBytes !== undefined && stats.availableBytes !== undefined
      ? { ...stats, availableBytes: Math.min(stats.capacityBytes, stats.availableBytes + freed) }
      : stats;
  return {
    ...kubelet,
    stats: { pods, node: { ...node, fs: credit(node.fs), runtime: { imageFs: credit(node.runtime.imageFs) } } },
  };
}

function permanentStalls({ inputs, context }: View): Stall[] | undefined {
  if (context.topology === "SingleReplica") return [];
  if (isBlind(inputs)) return undefined;
  const { model, obstacles } = forecastOf(inputs, context);
  if ([...basicGaps(inputs, context), ...modelGaps(inputs, model)].some(({ decisive }) => decisive)) return undefined;
  const newNodes = newNodeSource(inputs, context);
  const began = rollingSince(inputs, context.now) ?? Number.POSITIVE_INFINITY;
  const lasts = (stall: Stall): boolean => isPermanent(stall, began) && !doubtAbout(stall, newNodes);
  return obstacles.flatMap(({ unavoidable, stalls }) =>
    unavoidable ? stalls.filter(lasts).map((stall) => ({ ...stall, behind: stall.behind?.filter(lasts) })) : [],
  );
}

function mayHeal({ budget, pods: [{ vm }] }: Stall): boolean {
  return (budget?.ruling ?? vm)?.heals === true;
}

/** A budget that is only unhealthy now may recover, and so may a controller or a finalizer. */
function isPermanent(stall: Stall, rolloutBegan: number): boolean {
  const { cause, unavailable, pods } = stall;
  if (cause === "stale" || cause === "overdue" || mayHeal(stall)) return false;
  if (pods.every(({ owner }) => owner?.manner === "job")) return false;
  if (cause !== "unhealthy") return true;
  // Unless all that it lacks are replacements that this rollout has already left with nowhere to go.
  return (
    unavailable.length > 0 &&
    unavailable.every(
      ({ modelPod, rejections }) =>
        rejections.length > 0 && Date.parse(modelPod.pod.metadata.creationTimestamp) >= rolloutBegan,
    )
  );
}
