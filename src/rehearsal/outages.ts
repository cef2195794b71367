// The users' applications that go down although the rollout finishes.

import { platformNamespaces } from "../platform/workloads/platform-namespaces.ts";
import type { ObjectRef } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import type { Forecast } from "./forecast.ts";
import type { Actor, RehearsalInputs } from "./model/model.ts";
import type { Move } from "./simulation/rollout.ts";

export type OutageKind =
  | "one-replica"
  | "drained-together"
  | "waits-for-node"
  | "no-readiness-probe"
  | "pod-lost"
  | "data-lost"
  | "job-fails"
  | "vm-shut-down";

export interface Outage {
  kind: OutageKind;
  object: Required<ObjectRef>;
}

/** `noDrains` is for a single-node cluster, whose pods stay where they are and go down with their node. */
export function outagesOf({ likeliest, scene }: Forecast, inputs: RehearsalInputs, noDrains: boolean): Outage[] {
  const platform = platformNamespaces(inputs.namespaces.items, inputs.operators.items);
  const isUsers = ({ pod, role }: Actor): boolean =>
    role !== "guard" && role !== "resident" && !platform.has(pod.metadata.namespace);
  const rebooted = new Set(likeliest.turns.map(({ site }) => site));
  const stays = scene.actors
    .filter(({ site, start }) => site && rebooted.has(site) && start === "placed")
    .map((actor): Move => ({ actor, at: 0, to: actor.site, waited: false }));
  const moves = (noDrains ? stays : likeliest.turns.flatMap((turn) => turn.moves)).filter(({ actor }) =>
    isUsers(actor),
  );

  return [...groupBy(moves, ({ actor }) => actor.workload ?? actor).values()].flatMap((own) => {
    const [{ actor }] = own;
    const { pod, workload, owner, machine, role } = actor;
    const replicas = new Set(own.map((move) => move.actor)).size;
    const isDown = workload ? likeliest.interrupted.has(workload) : noDrains;
    const isJob = owner?.manner === "job";
    const restarts = !noDrains && !machine && role !== "lost";
    const kinds: Record<OutageKind, boolean> = {
      "one-replica": isDown && replicas === 1 && !isJob && !machine,
      "drained-together": isDown && replicas > 1 && !isJob && !machine,
      "waits-for-node": restarts && actor.health !== "sick" && own.some(({ waited }) => waited),
      "no-readiness-probe":
        restarts && !isDown && !isJob && !pod.spec.containers.some(({ readinessProbe }) => readinessProbe),
      "pod-lost": !noDrains && role === "lost",
      "data-lost": !noDrains && !machine && pod.spec.volumes.some(({ emptyDir }) => emptyDir),
      "job-fails": owner !== undefined && likeliest.failedJobs.has(owner),
      "vm-shut-down": machine !== undefined && (noDrains || machine.fate === "shuts-down"),
    };
    const object = {
      kind: workload?.ref.kind ?? "Pod",
      namespace: pod.metadata.namespace,
      name: workload?.ref.name ?? pod.metadata.name,
    };
    return (Object.keys(kinds) as OutageKind[]).filter((kind) => kinds[kind]).map((kind) => ({ kind, object }));
  });
}
