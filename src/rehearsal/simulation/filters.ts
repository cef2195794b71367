// The scheduler's filters that depend on what else runs where.
import { cordonTaint, tolerates } from "../../platform/nodes/node-fit.ts";
import type { Blueprint, HostPort, Relations } from "../model/model.ts";
import { noRelations } from "../model/relations.ts";
import { type Domain, domainOf, type Host, type SimPod, type World } from "./state.ts";

/** Why a node cannot take the pod, to follow the node's name; undefined if it can. */
export type Filter = (host: Host) => string | undefined;

export function filterFor(world: World, pod: SimPod): Filter {
  const { blueprint } = pod;
  const { objections, toleratesCordon, pinned } = blueprint.reach;
  const isAloof = pinned || (blueprint.relations === noRelations && pod.actor.cohorts.length === 0);
  const among = isAloof
    ? []
    : [
        ...antiAffinity(world, pod),
        ...affinity(world, pod),
        ...blueprint.relations.spreads.map((spread) => spreading(world, pod, spread)),
      ];
  const isClaimed = blueprint.exclusivePvcs.some((claim) => world.claimsInUse.get(claim));
  return (host) => {
    const objection = objections[host.site.index];
    if (objection) return objection;
    if (host.down) return "is down";
    if (host.cordoned && !toleratesCordon) return "is cordoned";
    for (const { resource, amount } of blueprint.requests) {
      if ((host.used[resource] ?? 0) + amount > (host.site.allocatable[resource] ?? 0))
        return resource === 0 ? "has its limit of pods" : `lacks ${world.scene.resources[resource]}`;
    }
    if (isClaimed) return "cannot share its ReadWriteOncePod volume";
    if (blueprint.hostPorts.length > 0 && hasPortClash(host, blueprint.hostPorts)) return "has its host port in use";
    if (blueprint.attachments.length > 0 && exceedsAttachLimit(host, blueprint)) return "has its limit of volumes";
    for (const filter of among) {
      const reason = filter(host);
      if (reason) return reason;
    }
    return undefined;
  };
}

function hasPortClash(host: Host, wanted: readonly HostPort[]): boolean {
  const clash = (a: HostPort, b: HostPort): boolean =>
    a.port === b.port && a.protocol === b.protocol && (a.ip === b.ip || [a.ip, b.ip].includes("0.0.0.0"));
  for (const { blueprint, actor, isReplacement } of host.pods) {
    if (actor.start === "finished" && !isReplacement) continue;
    if (blueprint.hostPorts.some((held) => wanted.some((port) => clash(held, port)))) return true;
  }
  return false;
}

function exceedsAttachLimit(host: Host, { attachments }: Blueprint): boolean {
  return attachments.some(({ driver }) => {
    const limit = host.site.attachLimits.get(driver);
    if (limit === undefined) return false;
    const volumes = new Set<string>();
    const note = (all: Blueprint["attachments"]): void => {
      for (const attachment of all) if (attachment.driver === driver) volumes.add(attachment.volume);
    };
    for (const { blueprint } of host.pods) note(blueprint.attachments);
    const attached = volumes.size;
    note(attachments);
    return volumes.size > attached && volumes.size > limit;
  });
}

/** Both ways: the newcomer's terms against the residents, and theirs against it. */
function antiAffinity(world: World, { actor, blueprint }: SimPod): Filter[] {
  const filters: Filter[] = [];
  const avoid = (topologyKey: string, taken: Map<string, number>): void => {
    if (taken.size > 0)
      filters.push((host) =>
        taken.has(domainOf(host, topologyKey) ?? "\0") ? "is ruled out by pod anti-affinity" : undefined,
      );
  };
  const { repels } = blueprint.relations;
  for (const { cohort, topologyKey } of repels) avoid(topologyKey, world.censusOf(cohort).byDomain(topologyKey));
  for (const cohort of actor.cohorts)
    for (const term of cohort.shunnedBy) avoid(term.topologyKey, world.censusOf(term).byDomain(term.topologyKey));
  return filters;
}

function affinity(world: World, { actor, blueprint }: SimPod): Filter[] {
  const { attracts } = blueprint.relations;
  if (attracts.length === 0) return [];
  const wanted = attracts.map(({ cohort, topologyKey }) => ({
    topologyKey,
    domains: world.censusOf(cohort).byDomain(topologyKey),
  }));
  // The first pod of a group that wants its own company may go anywhere.
  const isFirst =
    wanted.every(({ domains }) => domains.size === 0) && attracts.every(({ cohort }) => actor.cohorts.includes(cohort));
  return wanted.map(({ topologyKey, domains }) => (host) => {
    const domain = domainOf(host, topologyKey);
    return domain !== undefined && (isFirst || domains.has(domain))
      ? undefined
      : "lacks the pods that its affinity wants";
  });
}

function spreading(world: World, { actor, blueprint }: SimPod, spread: Relations["spreads"][number]): Filter {
  const { topologyKey, maxSkew, minDomains, cohort, nodeAffinityPolicy, nodeTaintsPolicy } = spread;
  const { reach, tolerations, relations } = blueprint;
  const isTolerated = (host: Host): boolean =>
    !host.down &&
    [...host.site.taints, ...(host.cordoned ? [cordonTaint] : [])].every(
      (taint) => taint.effect === "PreferNoSchedule" || tolerates(tolerations, taint),
    );
  // By default taints are ignored, so a cordoned node still forms a domain, and keeps the minimum down.
  const counts = (host: Host): boolean =>
    (nodeAffinityPolicy === "Ignore" || reach.selects(host.site)) &&
    (nodeTaintsPolicy !== "Honor" || isTolerated(host)) &&
    relations.spreads.every((other) => domainOf(host, other.topologyKey) !== undefined);
  const domains = world.censusOf(cohort).byDomain(topologyKey, counts);
  const isEmpty = ([domain, hosts]: Domain): boolean =>
    domain !== undefined && !domains.has(domain) && hosts.some(counts);
  const hasEmptyDomain = world.domains(topologyKey).some(isEmpty);
  const minimum = hasEmptyDomain || domains.size < Math.max(1, minDomains) ? 0 : Math.min(...domains.values());
  const self = Number(actor.cohorts.includes(cohort));
  return (host) => {
    const domain = domainOf(host, topologyKey);
    if (domain === undefined) return `has no label ${topologyKey}`;
    return (domains.get(domain) ?? 0) + self - minimum > maxSkew ? "would break its topology spread" : undefined;
  };
}
