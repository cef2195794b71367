import { isReady, isTerminating, type Pod } from "../../cluster/inputs/pods.ts";
import { conditionAt, type KubeObject, minutesSince, nameOf } from "../../cluster/meta.ts";
import type { Context } from "../../engine/check.ts";
import { ControlPlane } from "../../platform/control-plane/control-plane.ts";
import { guardSetOfPod } from "../../platform/control-plane/guards.ts";
import { rollingSince } from "../../platform/nodes/rollout.ts";
import { rulingOn } from "../../platform/operators/budgets/index.ts";
import { machineFates } from "../../platform/operators/budgets/kubevirt.ts";
import type { Surroundings } from "../../platform/operators/budgets/ruling.ts";
import { atLeast } from "../../platform/release/versions.ts";
import { countsOf } from "../../platform/workloads/budgets.ts";
import { amountOf, podAmounts } from "../../platform/workloads/requests.ts";
import { SelectorIndex } from "../../platform/workloads/selector-index.ts";
import { groupBy } from "../../util/collections.ts";
import { excerpt } from "../../util/wording.ts";
import { assessHealth, startOf } from "./health.ts";
import {
  type Actor,
  type BudgetFacts,
  type Owner,
  ordinalOf,
  type QuotaFacts,
  type RehearsalInputs,
  type Scene,
  type Site,
} from "./model.ts";
import { poolsOf, sitesOf } from "./nodes.ts";
import { Owners } from "./owners.ts";
import { Cohorts } from "./relations.ts";
import { Blueprints } from "./requirements.ts";

/** Shared, as most pods have no budget, cohort or quota. */
const none: readonly never[] = [];

export function prepare(inputs: RehearsalInputs, context: Context): Scene {
  const { now } = context;
  const resources = ["pods", "cpu", "memory"];
  const sites = sitesOf(inputs, resources);
  const sitesByName = new Map(sites.map((site) => [site.name, site]));
  // Sorted, so that the order of a list or of files cannot change the forecast.
  const pods = inputs.pods.items.toSorted(byName);
  let podsByNamespace: Map<string, Pod[]> | undefined;
  const surroundings: Surroundings = {
    inputs,
    now,
    rollingSince: rollingSince(inputs, now),
    podsIn(namespace) {
      podsByNamespace ??= groupBy(pods, ({ metadata }) => metadata.namespace);
      return podsByNamespace.get(namespace) ?? [];
    },
  };
  const controlPlane = new ControlPlane(inputs, now);
  const owners = new Owners(inputs, now);
  const cohorts = new Cohorts(inputs.namespaces.items);
  const blueprints = new Blueprints(inputs, sites, resources, cohorts);
  const machineOf = machineFates(surroundings);

  let castSize = 0;
  function cast(pod: Pod, start = startOf(pod, now)): Actor {
    const { role, owner, workload } = owners.of(pod);
    const { blueprint, replacement, refusal } = blueprints.of(pod, owner);
    const site = sitesByName.get(pod.spec.nodeName);
    const machine = start === "placed" ? machineOf(pod) : undefined;
    const actor: Actor = {
      index: castSize++,
      pod,
      priority: pod.spec.priority,
      role,
      owner,
      workload,
      site,
      start,
      health: "healthy",
      blueprint,
      replacement,
      refusal,
      cohorts: none,
      budgets: none,
      quotaUse: none,
      machine,
    };
    owner?.actors.push(actor);
    return actor;
  }
  const actors: Actor[] = [];
  for (const pod of pods) if (!pod.spec.nodeName || sitesByName.has(pod.spec.nodeName)) actors.push(cast(pod));
  const absent = [
    ...owners.all.flatMap(absentOrdinals),
    ...(surroundings.rollingSince === undefined ? [] : owners.all.flatMap(absentReplicas)),
    ...absentGuards(actors, controlPlane, sitesByName),
  ];
  for (const pod of absent) actors.push(cast(pod, "absent"));
  assessHealth(actors, controlPlane, now, surroundings.rollingSince !== undefined);
  for (const actor of actors)
    actor.cohorts = cohorts.containing(actor.pod.metadata.namespace, actor.pod.metadata.labels);

  return {
    sites,
    actors,
    castSize,
    owners: owners.all,
    budgets: budgetsOf(inputs, actors, surroundings),
    quotas: exhaustedQuotas(inputs, actors),
    pools: poolsOf(inputs, context, sites),
    resources,
    lowestPriority: actors.reduce((lowest, { priority }) => Math.min(lowest, priority), 0),
    profile: inputs.scheduler.items[0]?.spec.profile ?? "",
    modern: atLeast(context.version, 4, 14),
  };
}

function byName({ metadata: a }: KubeObject, { metadata: b }: KubeObject): number {
  return (a.namespace === b.namespace ? a.name < b.name : a.namespace < b.namespace) ? -1 : 1;
}

function sibling(pod: Pod, name: string, nodeName: string): Pod {
  const volumes = pod.spec.volumes.map((volume) => {
    const claimName = volume.persistentVolumeClaim?.claimName;
    return claimName?.endsWith(`-${nameOf(pod)}`)
      ? { ...volume, persistentVolumeClaim: { claimName: claimName.slice(0, -nameOf(pod).length) + name } }
      : volume;
  });
  return {
    ...pod,
    metadata: { ...pod.metadata, name, deletionTimestamp: "" },
    spec: { ...pod.spec, nodeName, volumes },
  };
}

/** A StatefulSet's pods that wait for a lower ordinal, or that have just been evicted. */
function absentOrdinals({ ref, object, actors }: Owner): Pod[] {
  const [model] = actors;
  if (ref.kind !== "StatefulSet" || !object || !model) return [];
  const present = new Set(actors.map(ordinalOf));
  const ordinals = Array.from(
    { length: Math.min(object.spec.replicas, 10_000) },
    (_, offset) => object.spec.ordinals.start + offset,
  );
  return ordinals
    .filter((ordinal) => !present.has(ordinal))
    .map((ordinal) => sibling(model.pod, `${ref.name}-${ordinal}`, ""));
}

/** Evicted replicas that are not replaced yet, as while the controller manager moves off a rebooting master. */
function absentReplicas({ ref, manner, object, actors }: Owner): Pod[] {
  const live = actors.filter(({ start }) => start !== "finished");
  const [model] = live;
  if (manner !== "replicas" || !object || !model || conditionAt(object, "ReplicaFailure", "True")) return [];
  const length = Math.min(object.spec.replicas - live.length, 10_000);
  return Array.from({ length }, (_, index) => sibling(model.pod, `${ref.name}-new-${index}`, ""));
}

/** Guards that their operator will recreate, as it does after an uncordon. */
function absentGuards(actors: readonly Actor[], controlPlane: ControlPlane, sites: ReadonlyMap<string, Site>): Pod[] {
  const guards = actors.filter(({ role }) => role === "guard").map(({ pod }) => pod);
  return [...groupBy(guards, guardSetOfPod)].flatMap(([set, pods]) => {
    const bare = set
      ? controlPlane.nodesOf(set.operator).filter((node) => !pods.some(({ spec }) => spec.nodeName === nameOf(node)))
      : [];
    const returning = bare.filter(
      (node) => set && (controlPlane.excuse(set.operator, node) || sites.get(nameOf(node))?.start === "draining"),
    );
    return returning.map((node) => sibling(pods[0], `${set?.podPrefix}-${nameOf(node)}`, nameOf(node)));
  });
}

function budgetsOf(inputs: RehearsalInputs, actors: readonly Actor[], surroundings: Surroundings): BudgetFacts[] {
  const index = new SelectorIndex<BudgetFacts>();
  const sorted = inputs.budgets.items.toSorted(byName);
  const all = sorted.map(
    (budget, position): BudgetFacts => ({
      index: position,
      budget,
      actors: [],
      unknownScale: 0,
      ruling: undefined,
      syncFailure: undefined,
      stale: false,
    }),
  );
  for (const facts of all) index.add(facts.budget.metadata.namespace, facts.budget.spec.selector, facts);

  for (const actor of actors) {
    actor.budgets = index.matching(actor.pod.metadata.namespace, actor.pod.metadata.labels);
    if (actor.budgets.length > 1) actor.budgets = actor.budgets.toSorted((a, b) => a.index - b.index);
    for (const facts of actor.budgets) facts.actors.push(actor);
  }
  for (const facts of all) assessBudget(facts, surroundings);
  return all;
}

function assessBudget(facts: BudgetFacts, surroundings: Surroundings): void {
  const { budget } = facts;
  const members = facts.actors.filter(({ start }) => start !== "absent");
  const { status } = budget;
  const scales = [...new Set(members.map(({ workload }) => workload))].map((workload) => workload?.scale ?? 0);
  const known = scales.reduce((sum: number, scale) => sum + (typeof scale === "number" ? scale : 0), 0);
  const closed = conditionAt(budget, "DisruptionAllowed", "False");
  const failed = closed?.reason === "SyncFailed";
  const pods = members.map(({ pod }) => pod);
  facts.unknownScale = Math.max(0, status.expectedPods - known);
  facts.syncFailure = failed && !scales.includes("none") ? excerpt(closed.message, 200) || "SyncFailed" : undefined;
  facts.ruling = rulingOn(
    budget,
    members.flatMap(({ pod, start }) => (start === "finished" ? [] : [pod])),
    surroundings,
  );

  const healthy = pods.filter((pod) => isReady(pod) && !isTerminating(pod)).length;
  const counted = countsOf(budget, {
    matching: pods.length,
    healthy,
    scale: known + (scales.includes("unknown") ? facts.unknownScale : 0),
  });
  const lagsPods =
    !failed && !scales.includes("none") && counted.disruptionsAllowed > 0 && status.disruptionsAllowed <= 0;
  // The lists are read moments apart, so only a disagreement that has lasted means anything.
  const isNew =
    status.observedGeneration === 0 && minutesSince(budget.metadata.creationTimestamp, surroundings.now) < 1;
  facts.stale =
    !failed &&
    !isNew &&
    (status.observedGeneration < budget.metadata.generation ||
      (lagsPods && minutesSince(closed?.lastTransitionTime, surroundings.now) >= 10));
}

/** A quota with room takes back every pod that leaves it, so only one that is exceeded can refuse a replacement. */
function exhaustedQuotas({ quotas }: RehearsalInputs, actors: readonly Actor[]): QuotaFacts[] {
  const actorsByNamespace = quotas.items.length > 0 ? groupBy(actors, ({ pod }) => pod.metadata.namespace) : undefined;
  const all: QuotaFacts[] = [];
  for (const { metadata, spec, status } of quotas.items) {
    if (spec.scopes.length > 0 || spec.scopeSelector) continue;
    for (const [resource, hard] of Object.entries(status.hard)) {
      const quota = {
        index: all.length,
        name: metadata.name,
        resource,
        spare: amountOf(resource, hard) - amountOf(resource, status.used[resource] ?? "0"),
      };
      if (quota.spare >= 0) continue;
      all.push(quota);
      for (const actor of actorsByNamespace?.get(metadata.namespace) ?? []) {
        const name = resource.replace(/^(requests|limits)\./, "");
        const amount = /^(count\/)?pods$/.test(resource)
          ? 1
          : podAmounts(actor.pod.spec, resource.startsWith("limits.") ? "limits" : "requests")[name];
        if (amount && actor.start !== "finished") actor.quotaUse = [...actor.quotaUse, { quota, amount }];
      }
    }
  }
  return all;
}
