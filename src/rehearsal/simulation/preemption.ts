import { filterFor } from "./filters.ts";
import type { Host, SimPod, World } from "./state.ts";

export interface Preemption {
  host: Host;
  victims: SimPod[];
}

const mostCandidates = 100;

const priorityOf = ({ actor }: SimPod): number => actor.priority;

/** The least harmful way to make room by deleting pods of lower priority. Budgets are a preference here, not a rule. */
export function findPreemption(
  world: World,
  pod: SimPod,
  hosts: Iterable<Host>,
  tieBreak: () => number,
): Preemption | undefined {
  const { preemptionPolicy, priority } = pod.actor.pod.spec;
  if (preemptionPolicy === "Never" || priority <= world.scene.lowestPriority || pod.blueprint.reach.pinned)
    return undefined;
  const candidates: (Preemption & { cost: number[] })[] = [];
  for (const host of hosts) {
    if (
      host.down ||
      (host.cordoned && !pod.blueprint.reach.toleratesCordon) ||
      pod.blueprint.reach.objections[host.site.index]
    )
      continue;
    const found = victimsOn(world, pod, host, tieBreak);
    if (!found) continue;
    const priorities = found.victims.map(priorityOf);
    const sum = priorities.reduce((total, value) => total + value + 2 ** 31, 0);
    candidates.push({
      host,
      victims: found.victims,
      cost: [found.violations, Math.max(...priorities), sum, tieBreak()],
    });
    if (candidates.length === mostCandidates) break;
  }
  return candidates.sort((a, b) => a.cost.map((value, index) => value - (b.cost[index] ?? 0)).find(Boolean) ?? 0)[0];
}

/** Takes every lesser pod off, then gives back as many as still fit: first those that a budget protects. */
function victimsOn(
  world: World,
  pod: SimPod,
  host: Host,
  tieBreak: () => number,
): { victims: SimPod[]; violations: number } | undefined {
  const lesser = [...host.pods]
    .filter((resident) => priorityOf(resident) < priorityOf(pod) && resident.actor.start !== "overdue")
    .map((resident) => ({ resident, order: tieBreak() }))
    .sort(
      (a, b) =>
        priorityOf(b.resident) - priorityOf(a.resident) ||
        Number(a.resident.isReplacement) - Number(b.resident.isReplacement) ||
        a.order - b.order,
    )
    .map(({ resident }) => resident);
  if (lesser.length === 0) return undefined;
  const fits = (): boolean => filterFor(world, pod)(host) === undefined;
  const guarded = protectedAmong(world, lesser);
  const victims: SimPod[] = [];
  for (const resident of lesser) world.unbind(resident);
  const helps = fits();
  for (const resident of [...guarded, ...lesser.filter((other) => !guarded.has(other))]) {
    world.bind(resident, host);
    if (!helps || fits()) continue;
    world.unbind(resident);
    victims.push(resident);
  }
  for (const victim of victims) world.bind(victim, host);
  return victims.length > 0
    ? { victims, violations: victims.filter((victim) => guarded.has(victim)).length }
    : undefined;
}

function protectedAmong(world: World, pods: readonly SimPod[]): Set<SimPod> {
  const allowed = new Map<number, number>();
  const overdraws = (pod: SimPod): boolean[] =>
    pod.actor.budgets.map((facts) => {
      const left = (allowed.get(facts.index) ?? world.statusOf(facts).disruptionsAllowed) - 1;
      allowed.set(facts.index, left);
      return left < 0;
    });
  return new Set(pods.filter((pod) => overdraws(pod).includes(true)));
}
