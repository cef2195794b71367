import type { Theme } from "../tenant.ts";
import { type BudgetSpec, ofApp, podObject } from "../workloads.ts";

export const arithmetic: Theme = (tenant) => {
  const { random } = tenant;
  const { replicas } = tenant.app({ replicas: random.int(1, 4) });
  const spec = tenant.variant<BudgetSpec>("budget", {
    minAvailable: { minAvailable: random.int(Math.max(0, replicas - 2), replicas) },
    "minAvailable %": { minAvailable: random.pick(["25%", "50%", "51%", "66%", "67%", "75%"]) },
    maxUnavailable: { maxUnavailable: random.pick([0, 1, 1, 2]) },
    "maxUnavailable %": { maxUnavailable: random.pick(["0%", "1%", "10%", "34%", "100%"]) },
  });
  tenant.budget("app", spec);
};

export const neitherField: Theme = (tenant) => {
  tenant.covers("budget: neither field");
  tenant.app({ replicas: tenant.random.pick([0, 2]) });
  tenant.budget("app", {});
};

export const selectors: Theme = (tenant) => {
  const { random } = tenant;
  const replicas = tenant.app().replicas + tenant.app({ name: "other", replicas: 1 }).replicas;
  const selector = tenant.variant<BudgetSpec["selector"]>("budget", {
    "empty selector": {},
    "no selector": undefined,
    "over nothing": ofApp("retired"),
    "selector expression": { matchExpressions: [{ key: "app", operator: "NotIn", values: ["other"] }] },
  });
  const limit = random.pick([{ maxUnavailable: 0 }, { maxUnavailable: 1 }, { minAvailable: replicas - 1 }]);
  tenant.budget("app", { ...limit, selector });
};

export const overlap: Theme = (tenant) => {
  const { random } = tenant;
  tenant.covers("budget: overlapping");
  const labels = { tier: "web" };
  // The Eviction API reads no budget for a Pending pod, and a drain skips a DaemonSet's.
  const app = random.pick([{}, {}, { kind: "DaemonSet" }, { pod: { nodeSelector: { "lab.test/absent": "yes" } } }]);
  tenant.app({ ...app, labels });
  tenant.budget("app", { minAvailable: 1 });
  tenant.budget("tier", { minAvailable: random.int(0, 1), selector: random.pick([{}, { matchLabels: labels }]) });
};

export const crashLoops: Theme = (tenant) => {
  const { random } = tenant;
  const labels = { tier: "web" };
  const healthy = random.pick([0, 0, 2, 3]);
  if (healthy > 0) tenant.app({ replicas: healthy, labels });
  const { replicas } = tenant.app({ name: "broken", replicas: random.int(1, 2), labels, crashes: true });
  const unhealthyPodEvictionPolicy = tenant.variant("crash loop", {
    "default policy": undefined,
    IfHealthyBudget: "IfHealthyBudget",
    AlwaysAllow: "AlwaysAllow",
  });
  const limit = random.pick([
    { maxUnavailable: 1 },
    { maxUnavailable: replicas + 1 },
    { minAvailable: Math.max(1, healthy - 1) },
  ]);
  tenant.budget("tier", { ...limit, unhealthyPodEvictionPolicy, selector: { matchLabels: labels } });
};

/** Budgets at zero over pods that a drain skips, or may evict for free. */
export const exemptPods: Theme = (tenant) => {
  const { namespace, hosts, random } = tenant;
  const pod = { nodeName: hosts[0].name, restartPolicy: "Never" };
  const bare = (metadata?: object) => podObject(namespace, "app", { name: "app", pod }, metadata);
  tenant.variant<() => unknown>("budget", {
    "over a mirror pod": () => tenant.add([bare({ annotations: { "kubernetes.io/config.mirror": "static" } })]),
    // The kubelet must not start it between its creation and its status.
    "over a finished pod": () =>
      tenant.add([
        {
          ...bare({ annotations: { "lab.test/kubelet": "ignore" } }),
          status: { phase: random.pick(["Succeeded", "Failed"]) },
        },
      ]),
    "over Pending pods": () => tenant.app({ pod: { nodeSelector: { "lab.test/absent": "yes" } } }),
  })();
  tenant.budget("app", { minAvailable: 1 });
};

export const brokenGuard: Theme = (tenant) => {
  const { scenario, random } = tenant;
  const guard = random.pick(scenario.guards);
  if (random.chance(0.4)) return;
  guard.brokenOn = `master-${random.int(0, 2)}`;
  scenario.rules[guard.namespace]?.push("guards: one unready");
};
