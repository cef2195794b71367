// The scheduler's main preferences, at their default weights. They only say which choices are likely.
import { matchesTerm, type Taint, tolerates } from "../../platform/nodes/node-fit.ts";
import { cpuResource, memoryResource } from "../model/model.ts";
import type { ClusterState, SimNode, SimPod } from "./cluster-state.ts";
import { domainOf, PodCounts } from "./pod-counts.ts";

const waitingTaint: Taint = { key: "UpdateInProgress", effect: "PreferNoSchedule" };
const hostname = "kubernetes.io/hostname";

/** What the scheduler applies to a workload that has no spread of its own. */
const defaultSpreads = [
  { topologyKey: hostname, maxSkew: 3 },
  { topologyKey: "topology.kubernetes.io/zone", maxSkew: 5 },
];

/** A node's value as a share from 0 to 1, given the range over all nodes. */
type Scale = (value: number, least: number, most: number) => number;

export function scoresOf(state: ClusterState, pod: SimPod, hosts: readonly SimNode[]): number[] {
  const { profile } = state.model;
  if (profile === "NoScoring") return hosts.map(() => 0);
  const scores = hosts.map((host) => resourceScore(pod, host, profile === "HighNodeUtilization"));
  const award = (weight: number, values: number[], scale: Scale): void => {
    const [least, most] = [Math.min(...values), Math.max(...values)];
    if (most > least)
      for (const [index, value] of values.entries())
        scores[index] = (scores[index] ?? 0) + weight * 100 * scale(value, least, most);
  };
  const { tolerations, relations } = pod.requirements;
  const mindsWaiting = !tolerates(tolerations, waitingTaint);
  const softTaints = ({ node, awaitsUpdate }: SimNode): number =>
    node.taints.reduce(
      (total, taint) => total + Number(taint.effect === "PreferNoSchedule" && !tolerates(tolerations, taint)),
      Number(awaitsUpdate && mindsWaiting),
    );
  award(3, hosts.map(softTaints), (value, _, most) => 1 - value / most);
  award(2, crowding(state, pod, hosts), (value, least, most) => (most + least - value) / most);
  if (relations.nodePreferences.length > 0) {
    const liking = ({ node }: SimNode): number =>
      relations.nodePreferences.reduce(
        (total, { weight, preference }) => total + (matchesTerm(node.object, preference) ? weight : 0),
        0,
      );
    award(2, hosts.map(liking), (value, _, most) => value / most);
  }
  if (relations.preferences.length > 0) {
    const terms = relations.preferences.map(({ term, weight }) => ({
      weight,
      near: nearby(state.podCountsOf(term.podSet), term.topologyKey),
    }));
    const company = (host: SimNode): number =>
      terms.reduce((total, { weight, near }) => total + weight * near(host), 0);
    award(2, hosts.map(company), (value, least, most) => (value - least) / (most - least));
  }
  return scores;
}

/** For a pod with a wide choice, where only the strongest preferences tell: an updated node, no sibling, and room. */
export function roughScore(state: ClusterState, pod: SimPod, host: SimNode, isShared: boolean): number {
  const room = resourceScore(pod, host, state.model.profile === "HighNodeUtilization");
  return (host.awaitsUpdate ? 0 : 300) + (isShared ? 0 : 100) + room;
}

function resourceScore({ requirements }: SimPod, { used, node }: SimNode, packs: boolean): number {
  let cpu = used[cpuResource] ?? 0;
  let memory = used[memoryResource] ?? 0;
  for (const { resource, amount } of requirements.requests) {
    if (resource === cpuResource) cpu += amount;
    else if (resource === memoryResource) memory += amount;
  }
  cpu /= node.allocatable[cpuResource] || 1;
  memory /= node.allocatable[memoryResource] || 1;
  const fullness = (cpu + memory) / 2;
  return packs ? 100 * fullness : 100 * (1 - fullness) + 100 * (1 - Math.abs(cpu - memory) / 2);
}

function nearby(podCounts: PodCounts, topologyKey: string): (host: SimNode) => number {
  if (topologyKey === hostname) return (host) => podCounts.byHost.get(host) ?? 0;
  const domains = podCounts.byDomain(topologyKey);
  return (host) => domains.get(domainOf(host, topologyKey) ?? "\0") ?? 0;
}

function crowding(
  state: ClusterState,
  { modelPod, requirements: { relations } }: SimPod,
  hosts: readonly SimNode[],
): number[] {
  const totals = hosts.map(() => 0);
  const add = (podCounts: PodCounts, { topologyKey, maxSkew }: (typeof defaultSpreads)[number]): void => {
    const near = nearby(podCounts, topologyKey);
    const weight = Math.log(2 + (topologyKey === hostname ? hosts.length : 3));
    for (const [index, host] of hosts.entries())
      if (domainOf(host, topologyKey) !== undefined)
        totals[index] = (totals[index] ?? 0) + near(host) * weight + maxSkew - 1;
  };
  for (const spread of relations.softSpreads) add(state.podCountsOf(spread.podSet), spread);
  const { owner } = modelPod;
  if (!owner || owner.manner === "job" || relations.spreads.length + relations.softSpreads.length > 0) return totals;
  const siblings = new PodCounts();
  for (const sibling of owner.pods) {
    const host = state.podOf(sibling)?.host;
    if (host) siblings.add(host, 1);
  }
  for (const spread of defaultSpreads) add(siblings, spread);
  return totals;
}
