// A copy of the inputs as they would stand once some changes are made, and the controllers have followed.
import { checked } from "../cluster/fields.ts";
import type { Budget } from "../cluster/inputs/budgets.ts";
import { conditionAt, controllerOf, type KubeObject, qualifiedName } from "../cluster/meta.ts";
import type { Reading } from "../cluster/reading.ts";
import type { Resource } from "../cluster/resource.ts";
import { type Inputs, resources } from "../cluster/snapshot.ts";
import { countsOf, needsScale } from "../platform/workloads/budgets.ts";
import { groupBy } from "../util/collections.ts";
import { ref } from "./check.ts";
import { describeRef } from "./findings.ts";
import type { Change, Proposal } from "./fixes.ts";

/** The rehearsal adds a scaled workload's pods by itself, from its replicas. */
const followedKinds = [
  resources.budgets,
  resources.deployments,
  resources.statefulSets,
  resources.replicaSets,
  resources.replicationControllers,
].map(({ kind }) => kind);

/** Whether all that comes of it is known. What an operator makes of its custom resource is not. */
export function isFollowed({ changes = [], effects }: Proposal): boolean {
  return effects !== undefined || changes.every(({ object }) => followedKinds.includes(object.kind));
}

export function withChanges(inputs: Inputs, changes: readonly Change[], now: number): Inputs {
  const byKind = groupBy([...changes, ...rolledOut(inputs, changes)], ({ object }) => object.kind);
  const readings: Record<string, Reading<KubeObject>> = {};
  for (const id of Object.keys(resources).filter(isResourceId)) {
    const own = byKind.get(resources[id].kind);
    if (own) readings[id] = changedReading(inputs[id], resources[id], own);
  }
  const changed: Inputs = { ...inputs, ...readings };
  const budgets = changed.budgets.items.map((budget, index) =>
    budget === inputs.budgets.items[index] ? budget : recounted(budget, now),
  );
  return { ...changed, budgets: { ...changed.budgets, items: budgets } };
}

/** A change to a workload's template reaches its ReplicaSets and its pods, which are taken to stay where they are. */
function rolledOut({ replicaSets, pods }: Inputs, changes: readonly Change[]): Change[] {
  const ofTemplates = changes.filter(({ path }) => path[0] === "spec" && path[1] === "template");
  if (ofTemplates.length === 0) return [];
  const handedDown = (from: readonly Change[], kind: string, objects: readonly KubeObject[]): Change[] => {
    const byOwner = groupBy(from, ({ object }) => describeRef(object));
    return objects.flatMap((object) => {
      const owner = controllerOf(object);
      const own = owner && byOwner.get(describeRef({ ...owner, namespace: object.metadata.namespace }));
      return own?.map((change) => ({ ...change, object: ref(kind, object) })) ?? [];
    });
  };
  const ofRevisions = handedDown(ofTemplates, "ReplicaSet", replicaSets.items);
  const ofPods = handedDown([...ofTemplates, ...ofRevisions], "Pod", pods.items).flatMap((change): Change[] => {
    const [, , part, ...below] = change.path;
    return part ? [{ ...change, path: [part, ...below] }] : [];
  });
  return [...ofRevisions, ...ofPods];
}

function isResourceId(id: string): id is keyof typeof resources {
  return id in resources;
}

function changedReading(reading: Reading<KubeObject>, { schema }: Resource, changes: Change[]): Reading<KubeObject> {
  const byName = groupBy(changes, ({ object }) => [object.namespace, object.name].filter(Boolean).join("/"));
  const items = reading.items.map((item) => {
    const own = byName.get(qualifiedName(item));
    if (!own) return item;
    // The schema gives a removed field its zero value back.
    const result = checked(
      schema,
      own.reduce((object: unknown, { path, wanted }) => withField(object, path, wanted), item),
    );
    return "data" in result ? result.data : item;
  });
  return { ...reading, items };
}

function withField(object: unknown, [key, ...below]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  const { [key]: old, ...others }: Record<string, unknown> = typeof object === "object" ? { ...object } : {};
  return below.length === 0 && value === null ? others : { ...others, [key]: withField(old, below, value) };
}

/** The disruption controller's part. A budget that needs no scale can no longer fail for the lack of one. */
function recounted(budget: Budget, now: number): Budget {
  if (conditionAt(budget, "DisruptionAllowed", "False")?.reason === "SyncFailed" && needsScale(budget)) return budget;
  const { currentHealthy: healthy, expectedPods } = budget.status;
  const counts = countsOf(budget, { matching: Math.max(healthy, expectedPods), healthy, scale: expectedPods });
  const status = counts.disruptionsAllowed > 0 ? "True" : "False";
  const lastTransitionTime = new Date(now).toISOString();
  const conditions = [{ type: "DisruptionAllowed", status, reason: "", message: "", lastTransitionTime }];
  return { ...budget, status: { ...counts, observedGeneration: budget.metadata.generation, conditions } };
}
