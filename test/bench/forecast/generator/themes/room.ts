import { hostKey, type Machine, mebibytesPerMilliCpu } from "../machines.ts";
import type { App, Tenant, Theme } from "../tenant.ts";
import { image } from "../workloads.ts";

const cpu = (milliCpu: number) => ({ requests: { cpu: `${Math.round(milliCpu)}m` } });
const memory = (milliCpu: number) => ({ requests: { memory: `${Math.round(milliCpu * mebibytesPerMilliCpu)}Mi` } });

/** What the small pods of the other namespaces may take on a node. */
const slack = 300;

/** Leaves about so much of a node free, with a pod that can run nowhere else. */
function fill(tenant: Tenant, machine: Machine, free: number): void {
  const size = machine.milliCpu - free - slack;
  if (size <= 0) return;
  tenant.app({
    name: `filler-${machine.name}`,
    kind: "Deployment",
    replicas: 1,
    pod: { nodeSelector: { [hostKey]: machine.name } },
    container: { resources: { requests: { ...cpu(size).requests, ...memory(size).requests } } },
  });
}

/** Ways to ask for `size`, most of which look smaller than they are to one who only sums the containers. */
function requesting(tenant: Tenant, size: number): App {
  const sidecar = (milliCpu: number) => ({ name: "sidecar", image, restartPolicy: "Always", resources: cpu(milliCpu) });
  const init = (milliCpu: number) => ({ name: "init", image, resources: cpu(milliCpu) });
  const container = { resources: cpu(size * 0.3) };
  return tenant.variant<() => App>("request", {
    cpu: () => ({ container: { resources: cpu(size) } }),
    memory: () => ({ container: { resources: memory(size) } }),
    "init container": () => ({ container, pod: { initContainers: [init(size)] } }),
    sidecar: () => ({ container, pod: { initContainers: [sidecar(size * 0.7)] } }),
    "init after sidecar": () => ({ container, pod: { initContainers: [sidecar(size * 0.3), init(size * 0.7)] } }),
    "pod level": () => ({ container, pod: { resources: cpu(size) } }),
    overhead: () => {
      tenant.scenario.foundations.push({
        apiVersion: "node.k8s.io/v1",
        kind: "RuntimeClass",
        metadata: { name: "sandboxed" },
        handler: "sandboxed",
        overhead: { podFixed: cpu(size * 0.7).requests },
      });
      return { container, pod: { runtimeClassName: "sandboxed" } };
    },
  })();
}

function priorityClass(tenant: Tenant, name: string, value: number, preemptionPolicy?: string): string {
  const metadata = { name };
  tenant.scenario.foundations.push({
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata,
    value,
    preemptionPolicy,
  });
  return name;
}

/** Replicas share a node, and the other nodes may or may not have room for one. */
export const crowdedNode: Theme = (tenant) => {
  const { random, hosts } = tenant;
  const [home, spare, ...full] = hosts;
  const size = random.pick([1500, 2000, 2200]);
  fill(tenant, spare, size * random.pick([0.5, 0.7, 0.7, 1.1, 2.1]));
  for (const machine of full) fill(tenant, machine, size * 0.6);
  tenant.protectedApp({ ...requesting(tenant, size), startOn: [home] });
};

/** One big replica a node. A pod that is Pending now may take the room that one of them leaves. */
export const pendingRival: Theme = (tenant) => {
  const { random, hosts } = tenant;
  const size = 6000;
  const nodes = hosts.slice(0, random.int(2, 3));
  const pod = { nodeSelector: tenant.reserve(nodes) };
  tenant.protectedApp({ ...requestingOn(tenant, size, pod), replicas: nodes.length });
  const priorityClassName = tenant.variant<() => string | undefined>("rival", {
    "same priority": () => undefined,
    "lower priority": () => priorityClass(tenant, "spare-time", -10),
    "higher priority": () => priorityClass(tenant, "patient", 1000, "Never"),
  })();
  const container = { resources: { requests: { ...cpu(size).requests, ...memory(size).requests } } };
  tenant.latecomer({ name: "rival", replicas: 1, container, pod: { ...pod, priorityClassName } });
};

function requestingOn(tenant: Tenant, size: number, pod: App["pod"]): App {
  const app = requesting(tenant, size);
  return { ...app, pod: { ...app.pod, ...pod } };
}

/** The only room for an important replica is held by lesser pods, which may have a budget of their own. */
export const preemption: Theme = (tenant) => {
  const { random, hosts } = tenant;
  const [home, ...others] = hosts;
  const taken = others.slice(0, 2);
  const nodeSelector = tenant.reserve([home, ...taken]);
  for (const machine of [home, ...taken]) machine.milliCpu = 7500;
  const priorityClassName = tenant.variant<() => string | undefined>("preemption", {
    allowed: () => priorityClass(tenant, "important", 1000),
    "allowed, far higher": () => priorityClass(tenant, "important", 1_000_000),
    "policy Never": () => priorityClass(tenant, "important", 1000, "Never"),
    "equal priority": () => undefined,
  })();
  const pod = { nodeSelector, priorityClassName };
  tenant.protectedApp({ replicas: 2, container: { resources: cpu(3000) }, pod, startOn: [home] });
  const container = { resources: cpu(random.pick([4000, 5000, 5000, 6000])) };
  const lesser = { name: "lesser", replicas: taken.length, container, pod: { nodeSelector } };
  if (random.chance(0.5)) tenant.protectedApp(lesser);
  else tenant.app(lesser);
};

export const extendedResources: Theme = (tenant) => {
  const { random, hosts } = tenant;
  tenant.covers("request: extended resource");
  const device = "lab.test/gpu";
  const counts = random.pick([[2], [2, 1], [2, 1], [1, 1], [2, 2]]);
  counts.forEach((count, index) => {
    Object.assign(hosts[index]?.extended ?? {}, { [device]: String(count) });
  });
  const container = { resources: { limits: { [device]: "1" } } };
  const devices = counts.reduce<number>((sum, count) => sum + count, 0);
  tenant.protectedApp({ container, replicas: Math.max(2, devices - random.int(0, 1)) });
  if (random.chance(0.3)) tenant.latecomer({ name: "rival", replicas: 1, container });
};

export const podCount: Theme = (tenant) => {
  const { random, hosts } = tenant;
  tenant.covers("pod count");
  tenant.protectedApp({ startOn: hosts.slice(0, random.int(1, 2)) });
  // A guard skips the scheduler, and no stand-in kubelet would make room for it on a full master.
  for (const { name } of hosts.filter(({ pool }) => pool !== "master")) {
    tenant.scenario.drifts.push({ node: name, sparePods: random.pick([0, 0, 0, 1, 3]) });
  }
};
