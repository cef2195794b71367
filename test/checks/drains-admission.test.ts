// What admission makes of a replacement, where it came after the pod that runs.
import { expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith } from "../fixtures/judge.ts";
import { object } from "../fixtures/objects.ts";

const judge = judgeWith("drains");

const range = (limit) =>
  object("v1", "LimitRange", "shop/rule", { spec: { limits: [{ type: "Container", ...limit }] } });
const quota = (resource, used, hard, spec = {}) =>
  object("v1", "ResourceQuota", "shop/rule", {
    spec,
    status: { hard: { [resource]: hard }, used: { [resource]: used } },
  });
const exceeded = (spec) => quota("pods", "2", "1", spec);
const inClass = (name) => ({
  scopeSelector: { matchExpressions: [{ scopeName: "PriorityClass", operator: "In", values: [name] }] },
});

function withRules(rules) {
  const cluster = new Cluster();
  const spec = {
    priorityClassName: "high",
    containers: [{ name: "main", resources: { requests: { memory: "1Gi" } } }],
  };
  cluster.addApp("shop/app", ["worker-0", "worker-2"], { spec, budget: { maxUnavailable: 1 } });
  cluster.add(...rules);
  return cluster;
}

it.each([
  ["a default limit below its request", [range({ default: { memory: "512Mi" } })], "LimitRange"],
  ["a minimum above its request", [range({ min: { memory: "2Gi" } })], "LimitRange"],
  ["a maximum for a pod that has no limit", [range({ type: "Pod", max: { memory: "8Gi" } })], "LimitRange"],
  ["a default request that no node can meet", [range({ defaultRequest: { cpu: "99" } })], "cpu"],
  ["a quota on limits", [quota("limits.memory", "0", "64Gi")], "ResourceQuota"],
  ["a default that overfills a quota", [range({ default: { cpu: "1" } }), quota("limits.cpu", "0", "500m")], "quota"],
  ["an exceeded quota on its scope", [exceeded({ scopes: ["NotBestEffort"] })], "quota"],
  ["an exceeded quota on its priority class", [exceeded(inClass("high"))], "quota"],
])("a replacement is stopped by %s", async (_, rules, cause) => {
  const { found, findings } = await judge(withRules(rules));
  expect(found).toEqual(["blocker replacement-cannot-start app"]);
  expect(findings[0].message).toMatch(new RegExp(cause, "i"));
});

it.each([
  ["a range that it is within", [range({ min: { memory: "1Gi" }, max: { memory: "2Gi" } })]],
  ["a quota on limits that a range gives", [range({ default: { cpu: "1" } }), quota("limits.cpu", "0", "2")]],
  ["an exceeded quota on another scope", [exceeded({ scopes: ["Terminating"] })]],
  ["an exceeded quota on another priority class", [exceeded(inClass("low"))]],
])("a replacement starts under %s", async (_, rules) => {
  expect((await judge(withRules(rules))).found).toEqual([]);
});

it("a quota on limits stops nothing for sure while the ranges are unread", async () => {
  const cluster = withRules([quota("limits.memory", "0", "64Gi")]);
  expect((await judge(cluster, { unread: ["limitranges"] })).found).toEqual([]);
});
