// Replaces one workload's pods as its controller would, on today's cluster, and then puts them back.

import type { Pod } from "../../cluster/inputs/pods.ts";
import { type Charge, type QuotaRefusal, QuotaRoom } from "../../platform/admission/quotas.ts";
import type { Pace } from "../../platform/workloads/platform-workloads.ts";
import type { Rejection } from "../model/reasons.ts";
import type { ClusterState, SimNode, SimPod } from "../simulation/cluster-state.ts";
import { filterFor } from "../simulation/filters.ts";
import { findPreemption } from "../simulation/preemption.ts";
import { Scheduler } from "../simulation/scheduler.ts";
import { type RejectingNodes, rejectionsOf } from "../simulation/stall.ts";
import { Variant } from "../simulation/variants.ts";

export interface Predecessor {
  pod: Pod;
  /** Absent if it has no node. */
  placed?: SimPod;
  charges: Charge[];
}

export interface Successor {
  pod: SimPod;
  /** A DaemonSet's is for one node. */
  only?: SimNode;
}

export interface Rollout {
  old: readonly Predecessor[];
  /** In the order that they are created. */
  successors: readonly Successor[];
  /** Of each successor. */
  charges: readonly Charge[];
  pace: Pace;
  /** A ReadWriteOnce PVC that old and new pods share. */
  sharedPvc?: string;
}

/** Why a rollout stops. `left` are the old pods that its strategy keeps until then. */
export type Halt = { left: Pod[] } & (
  | { kind: "refused"; refusal: QuotaRefusal }
  | { kind: "no-node"; rejections: RejectingNodes[]; besideOld?: Rejection }
  | { kind: "volume-attached"; pvc: string }
);

export function haltOf(state: ClusterState, rollout: Rollout): Halt | undefined {
  const moved = new Map<SimPod, SimNode | undefined>();
  function move(pod: SimPod, host?: SimNode): void {
    if (!moved.has(pod)) moved.set(pod, pod.host);
    state.unbind(pod);
    if (host) state.bind(pod, host);
  }
  const halt = play(state, rollout, move);
  for (const [pod, host] of moved) move(pod, host);
  return halt;
}

function play(state: ClusterState, rollout: Rollout, move: (pod: SimPod, host?: SimNode) => void): Halt | undefined {
  const { successors, charges, pace, sharedPvc } = rollout;
  const scheduler = new Scheduler(state, new Variant(0));
  const room = new QuotaRoom();
  const old = [...rollout.old];
  const waiting = new Set<Successor>();
  let created = 0;

  function stopOld(): void {
    const gone = old.shift();
    if (gone?.placed) move(gone.placed);
    room.giveBack(gone?.charges ?? []);
  }
  /** The scheduler does not know that a volume is attached, and prefers a node without the workload's pods. */
  function mayMissVolume({ pod }: Successor): boolean {
    const holders = sharedPvc ? old.flatMap(({ placed }) => placed?.host ?? []) : [];
    if (holders.length === 0) return false;
    const filter = filterFor(state, pod);
    return state.hosts.some((host) => !holders.includes(host) && !filter(host));
  }
  function start({ pod, only }: Successor): boolean {
    const host = scheduler.choose(pod, only && [only]);
    const choice = host ? { host, victims: [] } : findPreemption(state, pod, only ? [only] : state.hosts, () => 0);
    for (const victim of choice?.victims ?? []) move(victim);
    if (choice) move(pod, choice.host);
    return choice !== undefined;
  }

  while (old.length > successors.length) stopOld();
  for (let ready = 0; ready < successors.length; ) {
    const before = created + ready - old.length;
    // An old pod with no node is of no use, and goes at once.
    while (old[0] && (!old[0].placed || old.length + ready > successors.length - pace.unavailable)) stopOld();
    let refusal: QuotaRefusal | undefined;
    for (const successor of successors.slice(created, successors.length + pace.surge - old.length)) {
      refusal = room.refusalOf(charges);
      if (refusal) break;
      room.take(charges);
      waiting.add(successor);
      created++;
    }
    for (const successor of waiting) {
      if (mayMissVolume(successor) || !start(successor)) continue;
      waiting.delete(successor);
      ready++;
    }
    if (created + ready - old.length > before) continue;

    const left = old.map(({ pod }) => pod);
    const [stuck] = waiting;
    if (!stuck) return refusal && { kind: "refused", refusal, left };
    if (sharedPvc && mayMissVolume(stuck)) return { kind: "volume-attached", pvc: sharedPvc, left };
    const host = old[0]?.placed?.host;
    const rejections = rejectionsOf(state, stuck.pod, stuck.only ? [stuck.only] : state.hosts);
    return { kind: "no-node", rejections, besideOld: host && filterFor(state, stuck.pod)(host), left };
  }
  return undefined;
}
