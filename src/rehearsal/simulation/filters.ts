// The scheduler's filters that depend on what else runs where.
import { cordonTaint, tolerates } from "../../platform/nodes/node-fit.ts";
import type { HostPort, Relations, Requirements } from "../model/model.ts";
import { noRelations } from "../model/relations.ts";
import { type ClusterState, type Domain, domainOf, type SimNode, type SimPod } from "./cluster-state.ts";

/** Why a node cannot take the pod, to follow the node's name; undefined if it can. */
export type Filter = (host: SimNode) => string | undefined;

export function filterFor(state: ClusterState, pod: SimPod): Filter {
  const { requirements } = pod;
  const { rejections, toleratesCordon, pinned } = requirements.eligible;
  const ignoresOthers = pinned || (requirements.relations === noRelations && pod.modelPod.podSets.length === 0);
  const among = ignoresOthers
    ? []
    : [
        ...antiAffinity(state, pod),
        ...affinity(state, pod),
        ...requirements.relations.spreads.map((spread) => spreading(state, pod, spread)),
      ];
  const isPvcTaken = requirements.exclusivePvcs.some((pvc) => state.pvcsInUse.get(pvc));
  return (host) => {
    const rejection = rejections[host.node.index];
    if (rejection) return rejection;
    if (host.down) return "is down";
    if (host.cordoned && !toleratesCordon) return "is cordoned";
    for (const { resource, amount } of requirements.requests) {
      if ((host.used[resource] ?? 0) + amount > (host.node.allocatable[resource] ?? 0))
        return resource === 0 ? "has its limit of pods" : `lacks ${state.model.resources[resource]}`;
    }
    if (isPvcTaken) return "cannot share its ReadWriteOncePod volume";
    if (requirements.hostPorts.length > 0 && hasPortClash(host, requirements.hostPorts))
      return "has its host port in use";
    if (requirements.attachments.length > 0 && exceedsAttachLimit(host, requirements))
      return "has its limit of volumes";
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

function exceedsAttachLimit(host: SimNode, { attachments }: Requirements): boolean {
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

/** Both ways: the newcomer's terms against the residents, and theirs against it. */
function antiAffinity(state: ClusterState, { modelPod, requirements }: SimPod): Filter[] {
  const filters: Filter[] = [];
  const avoid = (topologyKey: string, taken: Map<string, number>): void => {
    if (taken.size > 0)
      filters.push((host) =>
        taken.has(domainOf(host, topologyKey) ?? "\0") ? "is ruled out by pod anti-affinity" : undefined,
      );
  };
  const { antiAffinities } = requirements.relations;
  for (const { podSet, topologyKey } of antiAffinities)
    avoid(topologyKey, state.podCountsOf(podSet).byDomain(topologyKey));
  for (const podSet of modelPod.podSets)
    for (const term of podSet.avoidedBy) avoid(term.topologyKey, state.podCountsOf(term).byDomain(term.topologyKey));
  return filters;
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
    return domain !== undefined && (isFirst || domains.has(domain))
      ? undefined
      : "lacks the pods that its affinity wants";
  });
}

function spreading(
  state: ClusterState,
  { modelPod, requirements }: SimPod,
  spread: Relations["spreads"][number],
): Filter {
  const { topologyKey, maxSkew, minDomains, podSet, nodeAffinityPolicy, nodeTaintsPolicy } = spread;
  const { eligible, tolerations, relations } = requirements;
  const isTolerated = (host: SimNode): boolean =>
    !host.down &&
    [...host.node.taints, ...(host.cordoned ? [cordonTaint] : [])].every(
      (taint) => taint.effect === "PreferNoSchedule" || tolerates(tolerations, taint),
    );
  // By default taints are ignored, so a cordoned node still forms a domain, and keeps the minimum down.
  const counts = (host: SimNode): boolean =>
    (nodeAffinityPolicy === "Ignore" || eligible.selects(host.node)) &&
    (nodeTaintsPolicy !== "Honor" || isTolerated(host)) &&
    relations.spreads.every((other) => domainOf(host, other.topologyKey) !== undefined);
  const domains = state.podCountsOf(podSet).byDomain(topologyKey, counts);
  const isEmpty = ([domain, hosts]: Domain): boolean =>
    domain !== undefined && !domains.has(domain) && hosts.some(counts);
  const hasEmptyDomain = state.domains(topologyKey).some(isEmpty);
  const minimum = hasEmptyDomain || domains.size < Math.max(1, minDomains) ? 0 : Math.min(...domains.values());
  const self = Number(modelPod.podSets.includes(podSet));
  return (host) => {
    const domain = domainOf(host, topologyKey);
    if (domain === undefined) return `has no label ${topologyKey}`;
    return (domains.get(domain) ?? 0) + self - minimum > maxSkew ? "would break its topology spread" : undefined;
  };
}
