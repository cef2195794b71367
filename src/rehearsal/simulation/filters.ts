// The scheduler's filters that depend on what else runs where.

import { cordonTaint, tolerates } from "../../platform/nodes/node-fit.ts";
import { type HostPort, type PodSet, podsResource, type Requirements, type Spread, type Term } from "../model/model.ts";
import type { Rejection } from "../model/reasons.ts";
import { noRelations } from "../model/relations.ts";
import type { ClusterState, SimNode, SimPod } from "./cluster-state.ts";
import { type NodeRule, noDomain } from "./topology.ts";

/** Undefined if the node can take the pod, so that a node that passes costs no allocation. */
export type Filter = (host: SimNode) => Rejection | undefined;

export function filterFor(state: ClusterState, pod: SimPod): Filter {
  const { eligible, relations, requests, hostPorts, attachments, exclusivePvcs } = pod.requirements;
  const { rejections, toleratesCordon, pinned } = eligible;
  const { resources } = state.model;
  const ignoresOthers = pinned || (relations === noRelations && pod.modelPod.podSets.length === 0);
  const among: Filter[] = [];
  if (!ignoresOthers) {
    // Both ways: its terms against the pods on a node, and theirs against it.
    for (const { podSet, topologyKey } of relations.antiAffinities) among.push(avoiding(state, podSet, topologyKey));
    for (const { avoidedBy } of pod.modelPod.podSets)
      for (const term of avoidedBy) among.push(avoiding(state, term, term.topologyKey));
    if (relations.affinities.length > 0) among.push(...affinity(state, pod));
    for (const spread of relations.spreads) among.push(spreading(state, pod, spread));
  }
  const isPvcTaken = exclusivePvcs.some((pvc) => state.pvcsInUse.get(pvc));
  return (host) => {
    const rejection = rejections[host.node.index];
    if (rejection) return rejection;
    if (host.down) return { kind: "down" };
    if (host.cordoned && !toleratesCordon) return { kind: "cordoned" };
    for (const { resource, amount } of requests) {
      if ((host.used[resource] ?? 0) + amount > (host.node.allocatable[resource] ?? 0))
        return resource === podsResource
          ? { kind: "pod-limit" }
          : { kind: "resource", name: resources[resource] ?? "" };
    }
    if (isPvcTaken) return { kind: "pvc-in-use" };
    if (hostPorts.length > 0 && hasPortClash(host, hostPorts)) return { kind: "host-port" };
    if (attachments.length > 0 && exceedsAttachLimit(host, attachments)) return { kind: "volume-limit" };
    for (const filter of among) {
      const reason = filter(host);
      if (reason) return reason;
    }
    return undefined;
  };
}

function hasPortClash(host: SimNode, wanted: readonly HostPort[]): boolean {
  const clash = (a: HostPort, b: HostPort): boolean =>
    a.port === b.port && a.protocol === b.protocol && (a.ip === b.ip || [a.ip, b.ip].includes("0.0.0.0"));
  for (const { requirements, modelPod, isReplacement } of host.pods) {
    if (modelPod.start === "finished" && !isReplacement) continue;
    if (requirements.hostPorts.some((held) => wanted.some((port) => clash(held, port)))) return true;
  }
  return false;
}

function exceedsAttachLimit(host: SimNode, attachments: Requirements["attachments"]): boolean {
  return attachments.some(({ driver }) => {
    const limit = host.node.attachLimits.get(driver);
    if (limit === undefined) return false;
    const volumes = new Set<string>();
    const note = (all: Requirements["attachments"]): void => {
      for (const attachment of all) if (attachment.driver === driver) volumes.add(attachment.volume);
    };
    for (const { requirements } of host.pods) note(requirements.attachments);
    const attached = volumes.size;
    note(attachments);
    return volumes.size > attached && volumes.size > limit;
  });
}

function avoiding(state: ClusterState, group: PodSet | Term, topologyKey: string): Filter {
  const topology = state.topologyOf(topologyKey);
  const taken = state.podCountsOf(group).byDomain(topology);
  return (host) => (taken.has(topology.domainOf(host)) ? { kind: "anti-affinity" } : undefined);
}

function affinity(state: ClusterState, { modelPod, requirements }: SimPod): Filter[] {
  const { affinities } = requirements.relations;
  const wanted = affinities.map(({ podSet, topologyKey }) => {
    const topology = state.topologyOf(topologyKey);
    return { topology, domains: state.podCountsOf(podSet).byDomain(topology) };
  });
  // The first pod of a group that wants its own company may go anywhere.
  const isFirst =
    wanted.every(({ domains }) => domains.size === 0) &&
    affinities.every(({ podSet }) => modelPod.podSets.includes(podSet));
  return wanted.map(({ topology, domains }) => (host) => {
    const domain = topology.domainOf(host);
    return domain !== noDomain && (isFirst || domains.has(domain)) ? undefined : { kind: "affinity" };
  });
}

/** The nodes that count for a spread. Many pods share their requirements, and are placed many times. */
const spreadRules = new WeakMap<Requirements, NodeRule[]>();

function spreadRuleOf(requirements: Requirements, spread: Spread): NodeRule {
  const { topologyKey, nodeAffinityPolicy, nodeTaintsPolicy } = spread;
  const { eligible, tolerations, relations } = requirements;
  const isTolerated = (host: SimNode): boolean =>
    !host.down &&
    [...host.node.taints, ...(host.cordoned ? [cordonTaint] : [])].every(
      (taint) => taint.effect === "PreferNoSchedule" || tolerates(tolerations, taint),
    );
  // By default taints are ignored, so a cordoned node still forms a domain, and keeps the minimum down.
  const counts = (host: SimNode): boolean =>
    host.exists &&
    (nodeAffinityPolicy === "Ignore" || eligible.selects(host.node)) &&
    (nodeTaintsPolicy !== "Honor" || isTolerated(host)) &&
    relations.spreads.every((other) => host.node.object.metadata.labels[other.topologyKey] !== undefined);
  const key = [
    topologyKey,
    nodeAffinityPolicy !== "Ignore" && eligible.signature.selection,
    nodeTaintsPolicy === "Honor" && eligible.signature.tolerance,
    relations.spreads.map((other) => other.topologyKey),
  ].join(" ");
  return { key, counts, heedsTaints: nodeTaintsPolicy === "Honor" };
}

function spreading(state: ClusterState, { modelPod, requirements }: SimPod, spread: Spread): Filter {
  const { topologyKey, maxSkew, minDomains, podSet } = spread;
  const { spreads } = requirements.relations;
  if (!spreadRules.has(requirements))
    spreadRules.set(
      requirements,
      spreads.map((one) => spreadRuleOf(requirements, one)),
    );
  const topology = state.topologyOf(topologyKey, spreadRules.get(requirements)?.[spreads.indexOf(spread)]);
  const domains = state.podCountsOf(podSet).byDomain(topology);
  const self = Number(modelPod.podSets.includes(podSet));
  // Finding it takes a pass over every domain, so it is found only for a node that it could let through.
  let minimum = domains.size < Math.max(1, minDomains, topology.size) ? 0 : undefined;
  return (host) => {
    const domain = topology.domainOf(host);
    if (domain === noDomain) return { kind: "topology-label", name: topologyKey };
    const excess = (domains.get(domain) ?? 0) + self - maxSkew;
    if (excess <= 0) return undefined;
    minimum ??= leastOf(domains.values());
    return excess > minimum ? { kind: "spread" } : undefined;
  };
}

function leastOf(values: Iterable<number>): number {
  let least = Number.POSITIVE_INFINITY;
  for (const value of values) if (value < least) least = value;
  return least;
}
