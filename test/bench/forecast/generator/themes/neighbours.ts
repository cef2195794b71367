import type { V1ContainerPort, V1TopologySpreadConstraint } from "@kubernetes/client-node";
import { hostKey, roleKey } from "../machines.ts";
import type { Theme } from "../tenant.ts";
import { ofApp, podObject } from "../workloads.ts";

const required = (app: string, topologyKey: string) => ({
  requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector: ofApp(app), topologyKey }],
});
const apartFrom = (app: string, key: string) => ({ affinity: { podAntiAffinity: required(app, key) } });
const beside = (app: string, key: string) => ({ affinity: { podAffinity: required(app, key) } });

export const onePerDomain: Theme = (tenant) => {
  const { random } = tenant;
  tenant.covers("anti-affinity: one a domain");
  const { key, domains } = tenant.topology();
  const replicas = Math.max(2, domains + random.pick([-1, 0, 0, 0, 0, 1]));
  tenant.protectedApp({ replicas, pod: apartFrom("app", key) }, replicas > domains ? random.int(1, 2) : 1);
};

/** Two apps that cannot share a node, where only one of them says so. */
export const enemies: Theme = (tenant) => {
  const { random, hosts } = tenant;
  const [home, ...others] = hosts;
  const rules = tenant.variant("anti-affinity", {
    "the newcomer's": { app: apartFrom("enemy", hostKey), enemy: {} },
    "a resident's": { app: {}, enemy: apartFrom("app", hostKey) },
  });
  tenant.protectedApp({ pod: rules.app, startOn: [home] });
  const held = others.slice(random.int(0, 1));
  if (held.length === 0) return;
  const pod = { ...rules.enemy, nodeSelector: tenant.reserve(held) };
  // The port keeps them one a node.
  const container = { ports: [{ containerPort: 7000, hostPort: 7000 }] };
  tenant.app({ name: "enemy", kind: random.pick(["Deployment", "DaemonSet"]), replicas: held.length, pod, container });
};

export const podAffinity: Theme = (tenant) => {
  const { namespace, random } = tenant;
  const { key } = tenant.topology();
  const leader = tenant.variant<() => string>("pod affinity", {
    "to itself": () => "app",
    "to a bare pod": () => {
      tenant.add([podObject(namespace, "cache", { name: "cache" })]);
      return "cache";
    },
    "to one replica": () => tenant.app({ name: "cache", replicas: 1 }).name,
    "to several replicas": () => tenant.app({ name: "cache", replicas: 2 }).name,
  })();
  tenant.protectedApp({ replicas: random.pick([1, 2, 2, 3]), pod: beside(leader, key) });
};

export const spread: Theme = (tenant) => {
  const { random } = tenant;
  const { key, domains } = tenant.topology();
  const extras = tenant.variant<Partial<V1TopologySpreadConstraint>>("spread", {
    "skew 1": {},
    "skew 2": { maxSkew: 2 },
    "taints honoured": { nodeTaintsPolicy: "Honor" },
    minDomains: { minDomains: domains, nodeTaintsPolicy: "Honor" },
    ScheduleAnyway: { whenUnsatisfiable: "ScheduleAnyway" },
  });
  const constraint = { topologyKey: key, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector: ofApp("app") };
  const pod = { nodeSelector: { [roleKey("worker")]: "" }, topologySpreadConstraints: [{ ...constraint, ...extras }] };
  tenant.protectedApp({ pod, replicas: Math.min(7, domains + random.pick([0, 1, 1, domains])) });
};

export const hostPorts: Theme = (tenant) => {
  const { random, hosts } = tenant;
  const port = { containerPort: 8080, hostPort: 8080 };
  const [own, rival] = tenant.variant<[V1ContainerPort, V1ContainerPort]>("host port", {
    same: [port, port],
    "other protocol": [port, { ...port, protocol: "UDP" }],
    "other address": [
      { ...port, hostIP: "192.0.2.201" },
      { ...port, hostIP: "192.0.2.202" },
    ],
    "one address against all": [port, { ...port, hostIP: "192.0.2.201" }],
  });
  const replicas = Math.max(2, hosts.length - random.pick([0, 0, 0, 1]));
  tenant.protectedApp({ replicas, container: { ports: [own] } });
  tenant.latecomer({ name: "rival", replicas: 1, container: { ports: [rival] } });
};
