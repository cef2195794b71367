// Which unread inputs could change the rehearsal's answer.

import { controllerOf } from "../cluster/meta.ts";
import type { Reading } from "../cluster/reading.ts";
import { type Context, needs, needsSome, wants, wantsField } from "../engine/check.ts";
import { byRunning, oc } from "../platform/oc.ts";
import { customOwnerOf } from "../platform/operators/budgets/ruling.ts";
import type { Gap } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import { listOf } from "../util/wording.ts";
import type { Model, RehearsalInputs } from "./model/model.ts";
import { controllerInputs, ownerInput } from "./model/owners.ts";

/** What a pod that is no virtual machine may point to. */
const ofPods = [...controllerInputs.values(), "deployments", "pvcs", "volumes"] as const;

/** With no node or no pod read, there is nothing to rehearse. */
export function isBlind({ nodes, pods }: RehearsalInputs): boolean {
  return [nodes, pods].some(({ items, shortfall }) => items.length === 0 && shortfall);
}

export function basicGaps({ nodes, pools, pods, budgets }: RehearsalInputs, { topology }: Context): Gap[] {
  return [...needsSome(nodes), ...(topology === "External" ? [] : needsSome(pools)), ...needs(pods), ...needs(budgets)];
}

/** An input is decisive only where some object points to it. */
export function modelGaps(inputs: RehearsalInputs, { pods, budgets, nodes }: Model): Gap[] {
  const pointedTo = new Map<Reading<unknown>, Set<string | undefined>>();
  const point = (reading: Reading<unknown>, namespace?: string): void => {
    if (reading.shortfall) pointedTo.set(reading, (pointedTo.get(reading) ?? new Set()).add(namespace));
  };
  const isAllRead = ofPods.every((id) => !inputs[id].shortfall);
  for (const { pod, start, role, budgets: own, workload, vm } of pods) {
    if (isAllRead && !vm) continue;
    if (start === "finished" || start === "leaving" || (role === "resident" && own.length === 0)) continue;
    const { namespace } = pod.metadata;
    const controller = controllerOf(pod);
    const input = controller && ownerInput(controller);
    if (input) point(inputs[input], namespace);
    if (workload?.ref.kind === "Deployment" && own.length > 0) point(inputs.deployments, namespace);
    if (pod.spec.volumes.some((volume) => volume.persistentVolumeClaim)) {
      point(inputs.pvcs, namespace);
      point(inputs.volumes);
    }
    for (const { reading, namespace: where } of vm?.dependsOn ?? []) point(reading, where);
  }
  for (const { reading, namespace } of budgets.flatMap(({ ruling }) => ruling?.dependsOn ?? []))
    point(reading, namespace);

  const decisive = [...pointedTo].flatMap(([reading, namespaces]) =>
    needs(reading, namespaces.has(undefined) ? undefined : [...namespaces].map(String)),
  );
  const attaches = pods.some(({ requirements }) => requirements.attachments.length > 0);
  // These can keep a replacement from starting. Files may do without them, but a failed request must not hide a stall.
  const awaitsReplacements = pods.some(({ role, budgets: own }) => role === "owned" && own.length > 0);
  const admitting = [
    inputs.namespaces,
    inputs.scheduler,
    inputs.quotas,
    ...(attaches ? [inputs.csiNodes] : []),
  ].flatMap((reading) => (awaitsReplacements && reading.shortfall?.failed ? needs(reading) : wants(reading)));
  const unsized = nodes
    .filter(({ allocatable }) => allocatable[0] === Number.POSITIVE_INFINITY)
    .map(({ name }) => name);
  const reason = `no allocatable resources are reported by ${listOf(unsized, 2)}, so any pod is taken to fit there`;
  const look = byRunning("Look at them", oc`describe nodes`);
  const sizeGap = { input: inputs.nodes.input, reason, ...look, decisive: false };
  return [
    ...decisive,
    ...admitting,
    ...wants(inputs.validatingWebhooks),
    ...operatorGaps(inputs, budgets),
    ...(unsized.length > 0 && inputs.nodes.items.length > 0 ? [sizeGap] : []),
  ];
}

/** What an older role or capture lacks of the operators' resources. Their rules do without it. */
function operatorGaps(inputs: RehearsalInputs, budgets: Model["budgets"]): Gap[] {
  const { virtualMachineInstances: machines, longhornVolumes, longhornReplicas, statefulSets } = inputs;
  const refining = groupBy(
    budgets.flatMap(({ ruling }) => ruling?.refinedBy ?? []),
    ({ reading }) => reading,
  );
  const mayGuardRole = budgets.some(
    ({ budget, ruling }) => !ruling && customOwnerOf(budget) && budget.status.disruptionsAllowed === 0,
  );
  return [
    ...[...refining].flatMap(([reading, uses]) =>
      wants(
        reading,
        uses.flatMap(({ namespace }) => namespace ?? []),
      ),
    ),
    ...(machines.items.length > 0 ? wantsField(machines, "spec.domain.cpu.model") : []),
    ...(longhornReplicas.items.length > 0
      ? [
          ...wantsField(longhornReplicas, "spec.desireState"),
          ...wantsField(longhornVolumes, "spec.replicaSoftAntiAffinity"),
        ]
      : []),
    ...(mayGuardRole ? wantsField(statefulSets, "spec.template.metadata.labels") : []),
  ];
}
