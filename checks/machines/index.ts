import page from "../../docs/checks/machines.md";
import type { Machine } from "../../src/cluster/inputs/machines.ts";
import { controllerOf, nameOf } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { defineCheck, needs, ref, unknown, wants } from "../../src/engine/check.ts";
import { manual } from "../../src/engine/fixes.ts";
import { machineConfigNote } from "../../src/platform/nodes/nodes.ts";
import { oc } from "../../src/platform/oc.ts";
import { groupBy } from "../../src/util/collections.ts";
import { count, explanation, listOf } from "../../src/util/wording.ts";
import { pendingCertificates } from "./certificates.ts";
import { codes, type Found } from "./codes.ts";
import { hastyHealthChecks } from "./health-checks.ts";

/** The Machine API acts in no other. */
const machineNamespace = "openshift-machine-api";

export const machinesCheck = defineCheck({
  id: "machines",
  essential: false,
  unwatched: true,
  page,
  inputs: ["machines", "machineHealthChecks", "csrs", "machineConfigs", "nodes", "pools", "operators"],
  codes,
  run(inputs, context) {
    const { machines, machineHealthChecks, csrs, machineConfigs, nodes } = inputs;
    const hosted = context.topology === "External";
    const readings = hosted ? [csrs] : [machines, machineHealthChecks, csrs, machineConfigs];
    const gaps = [
      ...readings.flatMap((reading) => needs(reading, [machineNamespace])),
      ...(hosted ? wants(nodes) : needs(nodes)),
    ];
    if (readings.every(({ items, shortfall }) => shortfall && items.length === 0))
      return unknown("no machines or CSRs were read", gaps);

    const failed = machines.items.filter(({ status }) => status.phase === "Failed");
    const hasty = hastyHealthChecks(inputs, context);
    const pending = pendingCertificates(inputs, context);
    const lost = lostConfigs(inputs);
    const troubles = [
      lost.length > 0 && `${count(lost.length, "rendered config")} gone`,
      failed.length > 0 && `${failed.length} of ${count(machines.items.length, "machine")} failed`,
      hasty.length > 0 && `${count(hasty.length, "health check")} could replace a node`,
      pending.length > 0 && `${count(pending.length, "CSR")} pending`,
    ].filter(Boolean);
    const quiet = [
      machines.items.length > 0 ? `${count(machines.items.length, "machine")}, none failed` : "no Machine API in use",
      "no CSR pending",
    ];
    return {
      summary:
        troubles.join(", ") ||
        (gaps.some(({ decisive }) => decisive) ? "nothing wrong in what was read" : quiet.join("; ")),
      findings: [...lost, ...hasty, ...failed.map(failedMachine), ...pending],
      gaps,
    };
  },
});

function failedMachine(machine: Machine): Found {
  const { errorMessage, errorReason, nodeRef } = machine.status;
  const { namespace, labels } = machine.metadata;
  const name = nameOf(machine);
  const why = explanation({ message: errorMessage, reason: errorReason });
  const effect = nodeRef.name
    ? `Its node is ${nodeRef.name}.`
    : "It never became a node, so drains have less room than was planned.";
  const isMaster = labels["machine.openshift.io/cluster-api-machine-role"] === "master";
  return {
    code: "machines/failed",
    severity: "warning",
    objects: [ref("Machine", machine), ...(nodeRef.name ? [{ kind: "Node", name: nodeRef.name }] : [])],
    message: `Machine ${name} has failed, which is final: ${why}. ${effect}`,
    remedy:
      controllerOf(machine)?.kind === "MachineSet" && !isMaster
        ? [
            manual(
              "Fix the cause, then have its machine set replace it",
              oc`-n ${namespace} delete machines.machine.openshift.io ${name}`,
            ),
          ]
        : [
            manual(
              `Replace it ${isMaster ? "as an unhealthy etcd member is replaced" : "by hand"}. Start with`,
              oc`-n ${namespace} describe machines.machine.openshift.io ${name}`,
            ),
          ],
    evidence: { reason: errorReason || null, node: nodeRef.name || null },
  };
}

/** A node's daemon works out an update from the difference between two rendered configs, so it needs both. */
function lostConfigs(inputs: Pick<Inputs, "machineConfigs" | "nodes" | "pools">): Found[] {
  const { machineConfigs, nodes, pools } = inputs;
  const existing = new Set(machineConfigs.items.map(nameOf).filter((name) => name.startsWith("rendered-")));
  // The operator renders each pool's config again at once, so a cluster with none does not use them.
  if (machineConfigs.shortfall || existing.size === 0) return [];
  const aimedAt = new Set(pools.items.map(({ spec }) => spec.configuration.name));
  const wanted = nodes.items.flatMap((node) => {
    const desired = machineConfigNote(node, "desiredConfig");
    // A config that was rendered between the two lists is not gone.
    const configs = new Set([machineConfigNote(node, "currentConfig"), aimedAt.has(desired) ? "" : desired]);
    return [...configs].filter((config) => config && !existing.has(config)).map((config) => ({ config, node }));
  });
  return [...groupBy(wanted, ({ config }) => config)].map(([config, own]) => ({
    code: "machines/rendered-config-gone",
    severity: "blocker",
    objects: [{ kind: "MachineConfig", name: config }, ...own.map(({ node }) => ref("Node", node))],
    message: `MachineConfig ${config} no longer exists, and ${listOf(
      own.map(({ node }) => nameOf(node)),
      3,
    )} cannot be updated without it. The pool would degrade, and no update completes while a pool is degraded.`,
    remedy: [
      manual(
        "Create it again, from a backup or from the copy that a node on it keeps, which holds the pull secret",
        oc`debug node/${nameOf(own[0].node)} -- cat /host/etc/machine-config-daemon/currentconfig`,
      ),
    ],
    evidence: { config, nodes: own.length },
  }));
}
