// The users' applications that go down although the rollout finishes.

import { platformNamespaces } from "../platform/workloads/platform-namespaces.ts";
import { pvcNamesOf } from "../platform/workloads/workloads.ts";
import type { ObjectRef } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import type { Forecast } from "./forecast.ts";
import { isTiedToOldNodes, lostPvcs } from "./losses.ts";
import type { ModelNode, ModelPod, RehearsalInputs } from "./model/model.ts";

export type OutageKind =
  | "one-replica"
  | "drained-together"
  | "waits-for-node"
  | "no-readiness-probe"
  | "pod-lost"
  | "data-lost"
  | "host-path-lost"
  | "volume-lost"
  | "tied-to-node"
  | "job-fails"
  | "vm-shut-down";

export interface Outage {
  kind: OutageKind;
  object: Required<ObjectRef>;
  /** The names of the PVCs that it loses. */
  pvcs?: string[];
  /** The nodes whose update causes it. */
  nodes: ReadonlySet<ModelNode | undefined>;
}

/** The kinds in which an application stops serving. */
export const interruptions: readonly OutageKind[] = [
  "one-replica",
  "drained-together",
  "pod-lost",
  "volume-lost",
  "tied-to-node",
  "job-fails",
  "vm-shut-down",
];

/** `noDrains` is for a single-node cluster, whose pods stay where they are and go down with their node. */
export function outagesOf({ likeliest, model }: Forecast, inputs: RehearsalInputs, noDrains: boolean): Outage[] {
  const platform = platformNamespaces(inputs.namespaces.items, inputs.operators.items);
  const isUsers = ({ pod, role }: ModelPod): boolean =>
    role !== "guard" && role !== "resident" && !platform.has(pod.metadata.namespace);
  const rebooted = new Set(likeliest.turns.map(({ node }) => node));
  const stays = model.pods
    .filter(({ node, start }) => node && rebooted.has(node) && start === "placed")
    .map((modelPod) => ({ modelPod, from: modelPod.node, waited: false }));
  const drained = likeliest.turns.flatMap(({ node, moves }) =>
    moves.map(({ modelPod, waited }) => ({ modelPod, from: node, waited })),
  );
  const moves = (noDrains ? stays : drained).filter(({ modelPod }) => isUsers(modelPod));

  const lost = lostPvcs(model, inputs);
  const lostBy = ({ pod }: ModelPod): string[] =>
    pvcNamesOf(pod).filter((name) => lost.has(`${pod.metadata.namespace}/${name}`));

  const ofWorkloads = [...groupBy(moves, ({ modelPod }) => modelPod.workload ?? modelPod).values()].flatMap((own) => {
    const [{ modelPod }] = own;
    const { pod, workload, owner, vm, role } = modelPod;
    const replicas = new Set(own.map((move) => move.modelPod)).size;
    const isJob = owner?.manner === "job";
    const restarts = !noDrains && !vm && role !== "lost";
    const pvcs = [...new Set(own.flatMap((move) => lostBy(move.modelPod)))];
    const isReplaced = modelPod.node?.successor !== undefined;
    const isTied = own.some((move) => isTiedToOldNodes(move.modelPod));
    // One that never returns has a finding of its own.
    const isDown = workload ? likeliest.interrupted.has(workload) && !isTied : noDrains;
    const kinds: Record<OutageKind, boolean> = {
      "one-replica": isDown && replicas === 1 && !isJob && !vm,
      "drained-together": isDown && replicas > 1 && !isJob && !vm,
      "waits-for-node": restarts && modelPod.health !== "failing" && own.some(({ waited }) => waited),
      "no-readiness-probe":
        restarts && !isDown && !isTied && !isJob && !pod.spec.containers.some(({ readinessProbe }) => readinessProbe),
      "pod-lost": !noDrains && role === "lost",
      "data-lost": !noDrains && !vm && pod.spec.volumes.some(({ emptyDir }) => emptyDir),
      "host-path-lost": isReplaced && pod.spec.volumes.some(({ hostPath }) => hostPath),
      "volume-lost": pvcs.length > 0,
      "tied-to-node": isTied && pvcs.length === 0,
      "job-fails": owner !== undefined && likeliest.failedJobs.has(owner),
      "vm-shut-down": vm !== undefined && (noDrains || vm.fate === "shuts-down"),
    };
    const object = { kind: "Pod", namespace: pod.metadata.namespace, name: pod.metadata.name, ...workload?.ref };
    const nodesOf = (kind: OutageKind): Outage["nodes"] =>
      new Set(
        (kind === "drained-together" && workload && likeliest.interrupted.get(workload)) || own.map(({ from }) => from),
      );
    return (Object.keys(kinds) as OutageKind[])
      .filter((kind) => kinds[kind])
      .map((kind): Outage => ({ kind, object, pvcs: kind === "volume-lost" ? pvcs : undefined, nodes: nodesOf(kind) }));
  });
  // Data is lost all the same where no pod uses it now, or the platform's does.
  for (const { object, pvcs = [] } of ofWorkloads) for (const name of pvcs) lost.delete(`${object.namespace}/${name}`);
  const unused = [...lost.values()].map(
    ({ metadata: { namespace, name } }): Outage => ({
      kind: "volume-lost",
      object: { kind: "PersistentVolumeClaim", namespace, name },
      nodes: new Set(),
    }),
  );
  return [...ofWorkloads, ...unused];
}
