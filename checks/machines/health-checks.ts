// A health check does not know that a node is being updated. To it, a slow reboot is a dead machine.

import {
  type HealthCheck,
  healthCheckPause,
  type Machine,
  remediationStrategy,
} from "../../src/cluster/inputs/machines.ts";
import { controllerOf, nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, ref } from "../../src/engine/check.ts";
import { pendingNodes, type RolloutInputs } from "../../src/platform/nodes/rollout.ts";
import { selects } from "../../src/platform/workloads/selectors.ts";
import { parseDuration } from "../../src/util/duration.ts";
import { count, duration } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

export function hastyHealthChecks(
  inputs: RolloutInputs & Pick<Inputs, "machines" | "machineHealthChecks">,
  context: Context,
): Found[] {
  const machines = inputs.machines.items;
  const active = inputs.machineHealthChecks.items.filter(({ metadata }) => !(healthCheckPause in metadata.annotations));
  const hasty = active.filter((check) => patienceMinutes(check) < context.settings.rebootAllowanceMinutes);
  if (hasty.length === 0) return [];
  const rebooted = new Set(
    pendingNodes(inputs, context).flatMap(({ node, deferred }) => (deferred ? [] : nameOf(node))),
  );

  return hasty.flatMap((check): Found[] => {
    const { namespace } = check.metadata;
    const targets = machines.filter(
      ({ metadata }) =>
        metadata.namespace === namespace && (!check.spec.selector || selects(check.spec.selector, metadata.labels)),
    );
    const nodes = targets
      .filter((machine) => canRemediate(check, machine) && rebooted.has(machine.status.nodeRef.name))
      .map(({ status }) => status.nodeRef.name);
    // Without the machines, its own count stands in for them.
    const covered = machines.length > 0 ? targets.length : check.status.expectedMachines;
    const exposed = machines.length > 0 ? nodes.length : covered;
    if (exposed === 0 || rebooted.size === 0 || !allowsOne(check, covered)) return [];
    const minutes = patienceMinutes(check);
    const action = isExternal(check) ? "power-cycle or replace" : "delete";
    return [
      {
        code: "machines/health-check-may-replace",
        severity: "warning",
        objects: [ref("MachineHealthCheck", check), ...nodes.map((name) => ({ kind: "Node", name }))],
        message: `Health check ${qualifiedName(check)} would ${action} a machine whose node is NotReady for ${duration(minutes)}, and the update reboots ${exposed === undefined ? "the nodes" : count(exposed, "node")} that it covers.`,
        remedy: [
          {
            title: "Pause it, and remove the annotation after the update",
            risk: "manual",
            changes: [
              {
                object: ref("MachineHealthCheck", check),
                resource: "machinehealthchecks.machine.openshift.io",
                path: ["metadata", "annotations", healthCheckPause],
                seen: null,
                wanted: "",
              },
            ],
          },
        ],
        evidence: { timeoutSeconds: Math.round(minutes * 60), machines: exposed ?? null },
      },
    ];
  });
}

/** How long a node may be down. Infinite for a check on conditions that no reboot causes. */
function patienceMinutes({ spec }: HealthCheck): number {
  return Math.min(
    ...spec.unhealthyConditions
      .filter(({ type, status }) => status === "Unknown" || (type === "Ready" && status === "False"))
      .map(({ timeout }) => (parseDuration(timeout) ?? 0) / 60_000),
  );
}

function isExternal({ metadata, spec }: HealthCheck): boolean {
  return spec.remediationTemplate.kind !== "" || metadata.annotations[remediationStrategy] === "external-baremetal";
}

/** It deletes only a machine that something would replace. */
function canRemediate(check: HealthCheck, machine: Machine): boolean {
  return isExternal(check) || controllerOf(machine) !== undefined;
}

/** It stands down when more than `maxUnhealthy` are unhealthy. A percentage rounds down. */
function allowsOne({ spec: { maxUnhealthy = "100%" } }: HealthCheck, covered: number | undefined): boolean {
  const amount = Number.parseInt(String(maxUnhealthy), 10);
  return String(maxUnhealthy).endsWith("%") && covered !== undefined ? amount * covered >= 100 : amount >= 1;
}
