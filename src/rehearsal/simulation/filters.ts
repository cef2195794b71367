// The scheduler's filters that depend on what else runs where.

import { cordonTaint, tolerates } from "../../platform/nodes/node-fit.ts";
import { type HostPort, type PodSet, podsResource, type Requirements, type Spread, type Term } from "../model/model.ts";
import type { Rejection } from "../model/reasons.ts";
import { noRelations } from "../model/relations.ts";
import type { ClusterState, SimNode, SimPod } from "./cluster-state.ts";
import { domainOf, type NodeRule } from "./pod-counts.ts";

/** Undefined if the node can take the pod, so that a node that passes costs no allocation. */
export type Filter = (host: SimNode) => Rejection | undefined;

export function filterFor(state: ClusterState, pod: SimPod): Filter {
  const { eligible, relations, requests, hostPorts, attachments, exclusivePvcs } = pod.requirements;
  const { rejections, toleratesCordon, pinned } = eligible;
  const { resources } = state.model;
  const ignoresOthers = pinned || (relations === noRelations && pod.modelPod.podSets.length === 0);
  const among = ignoresOthers
    ? []
    : [
        ...antiAffinity(state, pod),
        ...affinity(state, pod),
        ...relations.spreads.map((one, index) => spreading(state, pod, one, index)),
      ];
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

/** Both ways: its terms against the pods on a node, and theirs against it. */
function antiAffinity(state: ClusterState, { modelPod, requirements }: SimPod): Filter[] {
  const avoid = (group: PodSet | Term, topologyKey: string): Filter[] => {
    const taken = state.podCountsOf(group).byDomain(topologyKey);
    if (taken.size === 0) return [];
    return [(host) => (taken.has(domainOf(host, topologyKey) ?? "\0") ? { kind: "anti-affinity" } : undefined)];
  };
  return [
    ...requirements.relations.antiAffinities.flatMap(({ podSet, topologyKey }) => avoid(podSet, topologyKey)),
    ...modelPod.podSets.flatMap(({ avoidedBy }) => avoidedBy.flatMap((term) => avoid(term, term.topologyKey))),
  ];
}

function affinity(state: ClusterState, { modelPod, requirements }: SimPod): Filter[] {
  const { affinities } = requirements.relations;
  if (affinities.length === 0) return [];
  const wanted = affinities.map(({ podSet, topologyKey }) => ({
    topologyKey,
    domains: state.podCountsOf(podSet).byDomain(topologyKey),
  }));
  // The first pod of a group that wants its own company may go anywhere.
  const isFirst =
    wanted.every(({ domains }) => domains.size === 0) &&
    affinities.every(({ podSet }) => modelPod.podSets.includes(podSet));
  return wanted.map(({ topologyKey, domains }) => (host) => {
    const domain = domainOf(host, topologyKey);
    return domain !== undefined && (isFirst || domains.has(domain)) ? undefined : { kind: "affinity" };
  });
}

/** The nodes that count for a spread. Many pods share their requirements, and are placed many times. */
const spreadRules = new WeakMap<Requirements, Omit<NodeRule, "version">[]>();

function spreadRuleOf(requirements: Requirements, spread: Spread): Omit<NodeRule, "version"> {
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
    relations.spreads.every((other) => domainOf(host, other.topologyKey) !== undefined);
  const key = [
    topologyKey,
    nodeAffinityPolicy !== "Ignore" && eligible.signature.selection,
    nodeTaintsPolicy === "Honor" && eligible.signature.tolerance,
    relations.spreads.map((other) => other.topologyKey),
  ].join(" ");
  return { key, counts };
}

function spreading(state: ClusterState, { modelPod, requirements }: SimPod, spread: Spread, index: number): Filter {
  const { topologyKey, maxSkew, minDomains, podSet, nodeTaintsPolicy } = spread;
  const rules = spreadRules.get(requirements) ?? [];
  spreadRules.set(requirements, rules);
  rules[index] ??= spreadRuleOf(requirements, spread);
  const { key, counts } = rules[index];
  const rule = { key, counts, version: state.hostChanges[nodeTaintsPolicy === "Honor" ? "any" : "membership"] };
  const domains = state.podCountsOf(podSet).byDomain(topologyKey, rule);
  const hasEmptyDomain = domains.size < Math.max(1, minDomains, state.domainCount(topologyKey, rule));
  const minimum = hasEmptyDomain ? 0 : leastOf(domains.values());
  const self = Number(modelPod.podSets.includes(podSet));
  return (host) => {
    const domain = domainOf(host, topologyKey);
    if (domain === undefined) return { kind: "topology-label", name: topologyKey };
    return (domains.get(domain) ?? 0) + self - minimum > maxSkew ? { kind: "spread" } : undefined;
  };
}

function leastOf(values: Iterable<number>): number {
  let least = Number.POSITIVE_INFINITY;
  for (const value of values) if (value < least) least = value;
  return least;
}
