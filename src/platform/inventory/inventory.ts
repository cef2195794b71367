// What worked at one moment. It keeps no pod and no whole object, so that a watch can hold it for hours.
import type { Alert } from "../../cluster/inputs/alerts.ts";
import type { Budget } from "../../cluster/inputs/budgets.ts";
import { healthCheckPause, type Machine } from "../../cluster/inputs/machines.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import { copiedLabel, type ServiceVersion } from "../../cluster/inputs/olm.ts";
import { conditionAt, controllerOf, findIn, type KubeObject, nameOf, qualifiedName } from "../../cluster/meta.ts";
import type { Reading } from "../../cluster/reading.ts";
import type { Inputs, Snapshot } from "../../cluster/snapshot.ts";
import { groupBy } from "../../util/collections.ts";
import { isMaster, notReadyReasons } from "../nodes/nodes.ts";
import { isHealthy } from "../operators/health.ts";
import { currentVersion } from "../release/update-state.ts";
import { pvcNamesOf } from "../workloads/workloads.ts";
import { type ServiceState, serviceInputs, servicesIn } from "./services.ts";
import { availabilityInputs, isSettling, type Workload, workloadsIn } from "./workloads.ts";

const inventoryInputs = [
  ...availabilityInputs,
  ...serviceInputs,
  ...(["nodes", "machines", "pools", "operators", "machineHealthChecks", "pvcs", "volumes", "budgets"] as const),
  ...(["serviceVersions", "subscriptions", "extensions", "alerts"] as const),
];
export type InventoryInput = (typeof inventoryInputs)[number];

export type PastWorkload = Pick<Workload, "ref" | "wanted" | "ready"> & { wasSettling: boolean };

export interface PastNode {
  /** Nodes of one group stand in for each other. */
  group: string;
  isMaster: boolean;
  wasInService: boolean;
  machine?: { name: string; set?: string };
}

export interface PastClaim {
  volume: string;
  /** Its PersistentVolume was seen, so that one that is missing later has gone. */
  hadVolume: boolean;
  /** The keys of the workloads that mounted it. */
  users: string[];
}

export interface PastAddon {
  namespace: string;
  name: string;
  wasHealthy: boolean;
  subscription?: string;
}

export interface Inventory {
  observedAt: number;
  version: string | null;
  /** How much of each input was read. They hold no items. */
  read: Record<InventoryInput, Reading<never>>;
  workloads: ReadonlyMap<string, PastWorkload>;
  services: ReadonlyMap<string, ServiceState>;
  nodes: ReadonlyMap<string, PastNode>;
  /** Those that were bound, and that no pod owns. */
  claims: ReadonlyMap<string, PastClaim>;
  addons: ReadonlyMap<string, PastAddon>;
  /** Whether each was installed. */
  extensions: ReadonlyMap<string, boolean>;
  /** Those that no controller owns. */
  budgets: readonly (Pick<Budget, "spec"> & { namespace: string; name: string; expectedPods: number })[];
  alerts: ReadonlySet<string>;
  /** Whether each was healthy. */
  operators: ReadonlyMap<string, boolean>;
  pausedPools: ReadonlySet<string>;
  pausedHealthChecks: ReadonlySet<string>;
}

export function inventoryOf({ inputs, observedAt }: Snapshot): Inventory {
  const workloads = workloadsIn(inputs, observedAt);
  const [version] = inputs.clusterVersion.items;
  const read = inventoryInputs.map((id) => [id, { ...inputs[id], items: [] }]);
  const past = (workload: Workload): PastWorkload => {
    const { ref, wanted, ready } = workload;
    return { ref, wanted, ready, wasSettling: isSettling(workload, observedAt) };
  };
  return {
    observedAt,
    version: version ? currentVersion(version) : null,
    read: Object.fromEntries(read),
    workloads: new Map([...workloads].map(([key, workload]) => [key, past(workload)])),
    services: servicesIn(inputs, workloads),
    nodes: nodesIn(inputs),
    claims: claimsIn(inputs, workloads),
    addons: addonsIn(inputs),
    extensions: new Map(
      inputs.extensions.items.map((one) => [nameOf(one), conditionAt(one, "Installed", "True") !== undefined]),
    ),
    budgets: inputs.budgets.items
      .filter(({ metadata }) => metadata.ownerReferences.length === 0)
      .map(({ metadata: { namespace, name }, spec, status }) => ({
        namespace,
        name,
        spec,
        expectedPods: status.expectedPods,
      })),
    alerts: new Set(inputs.alerts.items.map(alertKeyOf)),
    operators: new Map(inputs.operators.items.map((one) => [nameOf(one), isHealthy(one)])),
    pausedPools: new Set(inputs.pools.items.filter(({ spec }) => spec.paused).map(nameOf)),
    pausedHealthChecks: new Set(inputs.machineHealthChecks.items.filter(isPaused).map(qualifiedName)),
  };
}

export function isPaused({ metadata }: KubeObject): boolean {
  return healthCheckPause in metadata.annotations;
}

/** Its hosted NodePool, or else its roles. */
export function groupOf(node: Node): string {
  const { labels } = node.metadata;
  const roles = Object.keys(labels).filter((key) => key.startsWith("node-role.kubernetes.io/"));
  return labels["hypershift.openshift.io/nodePool"] ?? (isMaster(node) ? "master" : roles.sort().join());
}

export function machineSetOf(machine: Machine): string | undefined {
  return controllerOf(machine)?.name ?? machine.metadata.labels["machine.openshift.io/cluster-api-machineset"];
}

function nodesIn({ nodes, machines }: Inputs): Map<string, PastNode> {
  const byNode = new Map(machines.items.map((machine) => [machine.status.nodeRef.name, machine]));
  return new Map(
    nodes.items.map((node) => {
      const machine = byNode.get(nameOf(node));
      const past: PastNode = {
        group: groupOf(node),
        isMaster: isMaster(node),
        wasInService: notReadyReasons(node).length === 0,
        machine: machine && { name: nameOf(machine), set: machineSetOf(machine) },
      };
      return [nameOf(node), past];
    }),
  );
}

/** The keys of the workloads whose pods mount each PVC. */
export function claimUsersIn(workloads: ReadonlyMap<string, Workload>): Map<string, string[]> {
  const uses = [...workloads].flatMap(([key, { ref, pods }]) =>
    [...new Set(pods.flatMap(pvcNamesOf))].map((name) => ({ key, claim: `${ref.namespace}/${name}` })),
  );
  return new Map([...groupBy(uses, ({ claim }) => claim)].map(([claim, own]) => [claim, own.map(({ key }) => key)]));
}

function claimsIn({ pvcs, volumes }: Inputs, workloads: ReadonlyMap<string, Workload>): Map<string, PastClaim> {
  const users = claimUsersIn(workloads);
  const phases = new Map(volumes.items.map((volume) => [nameOf(volume), volume.status.phase]));
  // An older capture has no phases.
  const bound = pvcs.items.filter(
    (pvc) =>
      pvc.spec.volumeName &&
      ["Bound", ""].includes(pvc.status.phase) &&
      phases.get(pvc.spec.volumeName) !== "Failed" &&
      !pvc.metadata.deletionTimestamp &&
      controllerOf(pvc)?.kind !== "Pod",
  );
  return new Map(
    bound.map((pvc) => {
      const { volumeName: volume } = pvc.spec;
      return [
        qualifiedName(pvc),
        { volume, hadVolume: phases.has(volume), users: users.get(qualifiedName(pvc)) ?? [] },
      ];
    }),
  );
}

/** Less the copies that an operator for all namespaces has in each. */
export function installedAddons({ serviceVersions }: Pick<Inputs, "serviceVersions">): ServiceVersion[] {
  return serviceVersions.items.filter(
    ({ metadata, status }) => !(copiedLabel in metadata.labels) && status.reason !== "Copied",
  );
}

/** The same for each version of an add-on, as OLM may upgrade it along the way. */
export function addonKeyOf(namespace: string, name: string): string {
  return `${namespace}/${name.replace(/[.-]v?\d+\.\d+.*$/, "")}`;
}

function addonsIn(inputs: Inputs): Map<string, PastAddon> {
  const versions = groupBy(installedAddons(inputs), ({ metadata }) => addonKeyOf(metadata.namespace, metadata.name));
  const subscribed = inputs.subscriptions.items;
  return new Map(
    [...versions].map(([key, own]) => {
      const healthy = own.find(({ status }) => status.phase === "Succeeded");
      const { namespace, name } = (healthy ?? own[0]).metadata;
      const subscription =
        subscribed.find(({ metadata, status }) => addonKeyOf(metadata.namespace, status.installedCSV) === key) ??
        findIn(subscribed, namespace, key.slice(namespace.length + 1));
      return [
        key,
        { namespace, name, wasHealthy: healthy !== undefined, subscription: subscription && nameOf(subscription) },
      ];
    }),
  );
}

/** An update renames and moves every pod, so only the labels that outlast it tell alerts apart. */
const lastingLabels = [
  ...["alertname", "severity", "namespace", "name", "container", "deployment", "statefulset", "daemonset"],
  ...["persistentvolumeclaim", "poddisruptionbudget", "job"],
];

export function alertKeyOf({ labels }: Alert): string {
  return [...lastingLabels, ...(labels.pod ? [] : ["node"])].map((label) => labels[label] ?? "").join(" ");
}
