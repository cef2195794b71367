import type { V1Taint } from "@kubernetes/client-node";
import type { KubeObject } from "../../../lab/lab.ts";
import { restingOn } from "../../../lab/stand-ins/node-state.ts";
import type { Random } from "./random.ts";

export const hostKey = "kubernetes.io/hostname";
export const zoneKey = "topology.kubernetes.io/zone";
export const roleKey = (role: string) => `node-role.kubernetes.io/${role}`;

/** A node that themes can still change. */
export interface Machine {
  name: string;
  pool: string;
  ageDays: number;
  labels: Record<string, string>;
  taints: V1Taint[];
  milliCpu: number;
  extended: Record<string, string>;
}

export interface Layout {
  machines: Machine[];
  pools: { name: string; maxUnavailable?: number | string }[];
  mastersSchedulable: boolean;
  zones: number;
}

/** A wide layout has a worker pool that picks more nodes than can drain at once. */
export function drawLayout(random: Random, isWide: boolean): Layout {
  const workers = random.pick(isWide ? [6, 7] : [0, 0, 2, 2, 3, 3, 3, 3, 4, 4, 5]);
  const infra = !isWide && workers >= 3 && random.chance(0.4) ? random.int(1, workers - 2) : 0;
  const mastersSchedulable = workers === 0 || random.chance(0.08);
  const zones = random.pick([0, 2, 3, 3]);
  const sizes = { master: 3, worker: workers - infra, infra };
  const places = Object.entries(sizes).flatMap(([pool, size]) =>
    Array.from({ length: size }, (_, index) => ({ pool, name: `${pool}-${index}` })),
  );
  const ages = random.shuffle(places.map((_, index) => 30 + 7 * index));
  const firstZone = random.int(0, 2);

  const machines = places.map(({ pool, name }, index): Machine => {
    const isTainted = pool === "master" && !mastersSchedulable;
    const roles = [pool, ...(pool === "master" ? ["control-plane"] : []), ...(isTainted ? [] : ["worker"])];
    const hasZone = zones > 0 && !random.chance(0.04);
    return {
      name,
      pool,
      ageDays: ages[index] ?? 0,
      labels: {
        [hostKey]: name,
        "kubernetes.io/os": "linux",
        ...Object.fromEntries(roles.map((role) => [roleKey(role), ""])),
        ...(hasZone && { [zoneKey]: `zone-${"abc"[(firstZone + index) % zones]}` }),
      },
      taints: isTainted ? [{ key: roleKey("master"), effect: "NoSchedule" }] : [],
      milliCpu: random.pick([7500, 7500, 7500, 11500]),
      extended: {},
    };
  });

  const pools = [
    { name: "master", maxUnavailable: random.chance(0.1) ? 2 : undefined },
    {
      name: "worker",
      maxUnavailable: random.pick(isWide ? [6, "100%"] : [undefined, undefined, 1, 1, 2, 2, "10%", "50%", "67%"]),
    },
    ...(infra > 0 ? [{ name: "infra", maxUnavailable: random.pick([undefined, 1, 2, "50%"]) }] : []),
  ];
  return { machines, pools, mastersSchedulable, zones };
}

export const renderedConfig = (pool: string, release: "old" | "new") => `rendered-${pool}-${release}`;

/** Every node has this much memory for each thousandth of a CPU, so that a theme can size pods in either. */
export const mebibytesPerMilliCpu = 4;

/** Ages count from one moment, so that equal ages give equal creation times. */
const today = Date.now();

export function nodeObject(machine: Machine, index: number): KubeObject {
  const { name, pool, ageDays, labels, taints, milliCpu, extended } = machine;
  const created = new Date(today - ageDays * 86_400_000).toISOString();
  const allocatable = { cpu: `${milliCpu}m`, memory: `${milliCpu * mebibytesPerMilliCpu}Mi`, pods: "250", ...extended };
  const statuses = { Ready: "True", MemoryPressure: "False", DiskPressure: "False", PIDPressure: "False" };
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels, annotations: restingOn(renderedConfig(pool, "old")), creationTimestamp: created },
    spec: { taints },
    status: {
      capacity: allocatable,
      allocatable,
      addresses: [{ type: "InternalIP", address: `192.0.2.${index + 1}` }],
      nodeInfo: { kubeletVersion: "v1.31.7", operatingSystem: "linux", architecture: "amd64" },
      conditions: Object.entries(statuses).map(([type, status]) => ({
        type,
        status,
        lastHeartbeatTime: new Date().toISOString(),
        lastTransitionTime: created,
      })),
    },
  };
}

export function poolObject({ name, maxUnavailable }: Layout["pools"][number]): KubeObject {
  const configuration = { name: renderedConfig(name, "old") };
  const roles = name === "master" ? [name] : [...new Set(["worker", name])];
  const required = { "operator.machineconfiguration.openshift.io/required-for-upgrade": "" };
  return {
    apiVersion: "machineconfiguration.openshift.io/v1",
    kind: "MachineConfigPool",
    metadata: { name, labels: name === "master" ? required : undefined },
    spec: {
      machineConfigSelector: {
        matchExpressions: [{ key: "machineconfiguration.openshift.io/role", operator: "In", values: roles }],
      },
      nodeSelector: { matchLabels: { [roleKey(name)]: "" } },
      maxUnavailable,
      paused: false,
      configuration,
    },
    status: { configuration },
  };
}
