// The scheduler's main preferences, at their default weights. They only say which choices are likely.
import { matchesTerm, tolerates } from "../../platform/nodes/node-fit.ts";
import { cpuResource, memoryResource } from "../model/model.ts";
import type { ClusterState, SimNode, SimPod } from "./cluster-state.ts";
import { PodCounts } from "./pod-counts.ts";
import { noDomain, type Topology } from "./topology.ts";

const hostname = "kubernetes.io/hostname";

/** What the scheduler applies to a workload that has no spread of its own. */
const defaultSpreads = [
  { topologyKey: hostname, maxSkew: 3 },
  { topologyKey: "topology.kubernetes.io/zone", maxSkew: 5 },
];

/** A node's value as a share from 0 to 1, given the range over all nodes. */
type Scale = (value: number, least: number, most: number) => number;

const fewer: Scale = (value, _, most) => 1 - value / most;
const sparser: Scale = (value, least, most) => (most + least - value) / most;
const more: Scale = (value, _, most) => value / most;
const higher: Scale = (value, least, most) => (value - least) / (most - least);

/** A node's value is `base`, and `weight` for each of these pods in its domain. */
interface Neighbours {
  topology: Topology;
  domains: ReadonlyMap<number, number>;
  weight: number;
  base: number;
}

export function scoresOf(state: ClusterState, pod: SimPod, hosts: readonly SimNode[]): number[] {
  const { profile } = state.model;
  if (profile === "NoScoring") return hosts.map(() => 0);
  const scores: number[] = [];
  for (const host of hosts) scores.push(resourceScore(pod, host, profile === "HighNodeUtilization"));
  const { eligible, tolerations, relations } = pod.requirements;
  const softTaints = ({ node, awaitsUpdate }: SimNode): number => {
    let total = Number(awaitsUpdate && eligible.prefersUpdated);
    for (const taint of node.taints) if (taint.effect === "PreferNoSchedule" && !tolerates(tolerations, taint)) total++;
    return total;
  };
  award(scores, 3, hosts, softTaints, fewer);
  const crowds = crowdsOf(state, pod, hosts.length);
  award(scores, 2, hosts, (host) => nearnessOf(crowds, host), sparser);
  if (relations.nodePreferences.length > 0) {
    const liking = ({ node }: SimNode): number =>
      relations.nodePreferences.reduce(
        (total, { weight, preference }) => total + (matchesTerm(node.object, preference) ? weight : 0),
        0,
      );
    award(scores, 2, hosts, liking, more);
  }
  if (relations.preferences.length > 0) {
    const terms = relations.preferences.map(({ term, weight }) =>
      neighboursOf(state, state.podCountsOf(term.podSet), term.topologyKey, weight, 0),
    );
    award(scores, 2, hosts, (host) => nearnessOf(terms, host), higher);
  }
  return scores;
}

function award(
  scores: number[],
  weight: number,
  hosts: readonly SimNode[],
  value: (host: SimNode) => number,
  scale: Scale,
): void {
  const values: number[] = [];
  let least = Number.POSITIVE_INFINITY;
  let most = Number.NEGATIVE_INFINITY;
  for (const host of hosts) {
    const own = value(host);
    values.push(own);
    least = Math.min(least, own);
    most = Math.max(most, own);
  }
  if (most > least)
    for (let index = 0; index < scores.length; index++)
      scores[index] = (scores[index] ?? 0) + weight * 100 * scale(values[index] ?? 0, least, most);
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

function neighboursOf(
  state: ClusterState,
  pods: PodCounts,
  topologyKey: string,
  weight: number,
  base: number,
): Neighbours {
  const topology = state.topologyOf(topologyKey);
  return { topology, domains: pods.byDomain(topology), weight, base };
}

function nearnessOf(groups: readonly Neighbours[], host: SimNode): number {
  let total = 0;
  for (const { topology, domains, weight, base } of groups) {
    const domain = topology.domainOf(host);
    if (domain !== noDomain) total = total + (domains.get(domain) ?? 0) * weight + base;
  }
  return total;
}

function crowdsOf(
  state: ClusterState,
  { modelPod, requirements: { relations } }: SimPod,
  hostCount: number,
): Neighbours[] {
  const crowd = (pods: PodCounts, { topologyKey, maxSkew }: (typeof defaultSpreads)[number]): Neighbours =>
    neighboursOf(state, pods, topologyKey, Math.log(2 + (topologyKey === hostname ? hostCount : 3)), maxSkew - 1);
  const { owner } = modelPod;
  if (!owner || owner.manner === "job" || relations.spreads.length + relations.softSpreads.length > 0)
    return relations.softSpreads.map((spread) => crowd(state.podCountsOf(spread.podSet), spread));
  const siblings = new PodCounts();
  for (const sibling of owner.pods) {
    const host = state.podOf(sibling)?.host;
    if (host) siblings.add(host, 1);
  }
  return defaultSpreads.map((spread) => crowd(siblings, spread));
}
