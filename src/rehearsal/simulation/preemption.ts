import type { ClusterState, SimNode, SimPod } from "./cluster-state.ts";
import { filterFor } from "./filters.ts";

export interface Preemption {
  host: SimNode;
  victims: SimPod[];
}

const mostCandidates = 100;

const priorityOf = ({ modelPod }: SimPod): number => modelPod.priority;

/** The least harmful way to make room by deleting pods of lower priority. Budgets are a preference here, not a rule. */
export function findPreemption(
  state: ClusterState,
  pod: SimPod,
  hosts: Iterable<SimNode>,
  tieBreak: () => number,
): Preemption | undefined {
  const { preemptionPolicy, priority } = pod.modelPod.pod.spec;
  const { eligible } = pod.requirements;
  if (preemptionPolicy === "Never" || priority <= state.model.lowestPriority || eligible.pinned) return undefined;
  const candidates: (Preemption & { cost: number[] })[] = [];
  for (const host of hosts) {
    if (host.down || (host.cordoned && !eligible.toleratesCordon) || eligible.rejections[host.node.index]) continue;
    const found = victimsOn(state, pod, host, tieBreak);
    if (!found) continue;
    const priorities = found.victims.map(priorityOf);
    const sum = priorities.reduce((total, value) => total + value + 2 ** 31, 0);
    const cost = [found.violations, Math.max(...priorities), sum, tieBreak()];
    candidates.push({ host, victims: found.victims, cost });
    if (candidates.length === mostCandidates) break;
  }
  return candidates.sort((a, b) => a.cost.map((value, index) => value - (b.cost[index] ?? 0)).find(Boolean) ?? 0)[0];
}

/** Takes every lesser pod off, then gives back as many as still fit: first those that a budget protects. */
function victimsOn(
  state: ClusterState,
  pod: SimPod,
  host: SimNode,
  tieBreak: () => number,
): { victims: SimPod[]; violations: number } | undefined {
  const lesser = [...host.pods]
    .filter((resident) => priorityOf(resident) < priorityOf(pod) && resident.modelPod.start !== "overdue")
    .map((resident) => ({ resident, order: tieBreak() }))
    .sort(
      (a, b) =>
        priorityOf(b.resident) - priorityOf(a.resident) ||
        Number(a.resident.isReplacement) - Number(b.resident.isReplacement) ||
        a.order - b.order,
    )
    .map(({ resident }) => resident);
  if (lesser.length === 0) return undefined;
  const fits = (): boolean => filterFor(state, pod)(host) === undefined;
  const guarded = protectedAmong(state, lesser);
  const victims: SimPod[] = [];
  for (const resident of lesser) state.unbind(resident);
  const helps = fits();
  for (const resident of [...guarded, ...lesser.filter((other) => !guarded.has(other))]) {
    state.bind(resident, host);
    if (!helps || fits()) continue;
    state.unbind(resident);
    victims.push(resident);
  }
  for (const victim of victims) state.bind(victim, host);
  return victims.length > 0
    ? { victims, violations: victims.filter((victim) => guarded.has(victim)).length }
    : undefined;
}

function protectedAmong(state: ClusterState, pods: readonly SimPod[]): Set<SimPod> {
  const allowed = new Map<number, number>();
  const overdraws = (pod: SimPod): boolean[] =>
    pod.modelPod.budgets.map((facts) => {
      const left = (allowed.get(facts.index) ?? state.statusOf(facts).disruptionsAllowed) - 1;
      allowed.set(facts.index, left);
      return left < 0;
    });
  return new Set(pods.filter((pod) => overdraws(pod).includes(true)));
}
