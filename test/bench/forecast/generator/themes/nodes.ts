import type { V1NodeSelectorTerm, V1Toleration } from "@kubernetes/client-node";
import { hostKey, type Machine } from "../machines.ts";
import type { App, Tenant, Theme } from "../tenant.ts";

/** Confines pods to some nodes, in one of the ways that Kubernetes offers. */
function confinedTo(tenant: Tenant, machines: Machine[]): App["pod"] {
  const nodeSelector = tenant.reserve(machines);
  const [key = ""] = Object.keys(nodeSelector);
  const term = (key: string, operator: string, values?: string[]) => ({
    matchExpressions: [{ key, operator, values }],
  });
  const anyOf = (...nodeSelectorTerms: V1NodeSelectorTerm[]) => ({
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
  });
  const outsiders = tenant.scenario.layout.machines.filter((each) => !machines.includes(each)).map(({ name }) => name);
  return tenant.variant<App["pod"]>("node affinity", {
    nodeSelector: { nodeSelector },
    Exists: anyOf(term(key, "Exists")),
    "either term": anyOf(term("lab.test/absent", "Exists"), term(key, "In", ["yes"])),
    "NotIn, with a selector": { nodeSelector, ...anyOf(term(hostKey, "NotIn", [...outsiders, "retired"])) },
  });
}

export const nodeAffinity: Theme = (tenant) => {
  const { random, hosts } = tenant;
  const pod = confinedTo(tenant, hosts.slice(0, random.int(1, 2)));
  tenant.protectedApp({ pod, replicas: random.int(1, 3) });
};

export const changedLabels: Theme = (tenant) => {
  const { random, hosts, namespace } = tenant;
  tenant.covers("labels changed since scheduling");
  const nodes = hosts.slice(0, random.int(2, 3));
  tenant.protectedApp({ pod: confinedTo(tenant, nodes) });
  for (const { name } of nodes.slice(random.pick([0, 0, 1, 1, 2]))) {
    tenant.scenario.drifts.push({ node: name, dropLabel: `lab.test/${namespace}` });
  }
};

export const taints: Theme = (tenant) => {
  const { random, hosts } = tenant;
  const key = "lab.test/dedicated";
  const tolerations = tenant.variant<V1Toleration[]>("taint", {
    "not tolerated": [],
    "tolerated by value": [{ key, value: "db", effect: "NoSchedule" }],
    "tolerated by key": [{ key, operator: "Exists" }],
    "other value tolerated": [{ key, value: "web" }],
    "other effect tolerated": [{ key, operator: "Exists", effect: "NoExecute" }],
  });
  const nodes = hosts.slice(0, 2);
  tenant.protectedApp({ pod: { tolerations, nodeSelector: tenant.reserve(nodes) } });
  for (const { name } of nodes.slice(0, hosts.length > 2 ? random.int(1, 2) : 1)) {
    tenant.scenario.drifts.push({ node: name, addTaint: { key, value: "db", effect: "NoSchedule" } });
  }
};

export const cordonTolerance: Theme = (tenant) => {
  const tolerations = tenant.variant<V1Toleration[]>("cordon", {
    "every taint tolerated": [{ operator: "Exists" }],
    tolerated: [{ key: "node.kubernetes.io/unschedulable", operator: "Exists", effect: "NoSchedule" }],
    "only NoExecute tolerated": [{ operator: "Exists", effect: "NoExecute" }],
  });
  tenant.protectedApp({ pod: { tolerations, nodeSelector: tenant.reserve([tenant.hosts[0]]) } });
};
