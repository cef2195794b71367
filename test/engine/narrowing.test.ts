import { describe, expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { labelQuery, namespacePatterns } from "../../src/cli/flags/namespaces.ts";
import { resourceName } from "../../src/cluster/resource.ts";
import { narrowedTo, showsAllOf } from "../../src/engine/narrowing.ts";
import { defaultSettings } from "../../src/engine/settings.ts";
import { scopeRemarks } from "../../src/render/shared/phrases.ts";
import { gather } from "../../src/sources/gather.ts";
import { joinParts } from "../../src/sources/live/live-source.ts";
import { withOwnNamespaces } from "../../src/sources/live/own-namespaces.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { resultIn } from "../fixtures/judge.ts";
import { object } from "../fixtures/objects.ts";
import { addGuardedVm } from "../fixtures/operators.ts";
import { reportOf } from "../fixtures/report-of.ts";
import { sourceOf } from "../fixtures/source.ts";

const choiceOf = (names, selector) => ({
  namespaces: namespacePatterns(names),
  namespaceSelector: selector && labelQuery(selector),
});

function teams() {
  const cluster = new Cluster();
  const all = { shop: { team: "a", env: "prod" }, "shop-dev": { team: "a" }, billing: { team: "b", env: "prod" } };
  for (const [name, labels] of Object.entries(all)) {
    cluster.add(object("v1", "Namespace", name, { metadata: { labels } }));
    cluster.addApp(`${name}/db-${name}`, ["worker-1"], { budget: { minAvailable: 1 } });
  }
  return cluster;
}

async function shown(source, choice) {
  const snapshot = await gather(source, { inputs: new Set(checks.flatMap(({ inputs }) => inputs)), target: {} });
  const leftOut = new Map([["payload", "--skip"]]);
  const report = reportOf(snapshot, { checks, leftOut, target: {}, settings: defaultSettings, clusterFlags: [] });
  return narrowedTo(choice, report, snapshot.inputs);
}

it.each([
  ["shop", undefined, ["shop"], "namespace shop;"],
  ["shop, billing,", undefined, ["billing", "shop"], "namespaces billing and shop;"],
  ["shop*,pay-?", undefined, ["shop", "shop-dev"], "(none matches pay-?);"],
  ["", "team=a", ["shop", "shop-dev"], "namespaces shop and shop-dev;"],
  ["", "team in (a, b),!env", ["shop-dev"], "namespace shop-dev;"],
  ["", "env,team!=a", ["billing"], "namespace billing;"],
  ["shop*", "env==prod", ["shop"], "namespace shop;"],
  ["", "team=c", [], "that match team=c, and there is none;"],
])("-n %j with the selector %j shows %j", async (names, selector, namespaces, remark) => {
  const report = await shown(sourceOf(teams()), choiceOf(names, selector));
  expect(report.narrowed).toMatchObject({ namespace: expect.any(String), namespaces });
  expect(resultIn(report, "drains").findings.map(({ objects }) => objects[0].namespace)).toEqual(namespaces);
  expect(scopeRemarks(report).join()).toContain(remark);
  expect(report.verdict).toBe("blocked");
});

it.each(["", "team=a,", "team in a", "!team=a", "team=a b"])("refuses the selector %j", (text) => {
  expect(() => labelQuery(text)).toThrow("Give a label selector");
});

it.each([
  [{ namespace: "shop,billing" }, ["billing,shop"], true],
  [{ namespace: "shop*" }, ["shop-dev"], true],
  [{ namespace: "shop" }, ["shop,billing"], false],
  [{ namespace: "shop?" }, ["shop*"], false],
  [{ namespace: "*", selector: "team=a" }, ["", "team=a"], true],
  [{ namespace: "*", selector: "team=a" }, ["shop"], false],
  [{ namespace: "shop" }, [""], false],
])("a report narrowed to %j is a baseline for %j: %s", (then, flags, expected) => {
  expect(showsAllOf(then, choiceOf(...flags))).toBe(expected);
});

describe("a user who may read only some namespaces", () => {
  function seeing(cluster, own, choice) {
    const whole = sourceOf(cluster);
    const shortfall = { reason: "403", remedy: "Ask.", failed: true, denied: "list" };
    async function read(resource) {
      const { items } = await whole.read(resource.kind === "Project" ? { ...resource, kind: "Namespace" } : resource);
      if (resource.kind === "Project")
        return { input: "projects", items: items.filter(({ metadata }) => own.includes(metadata.name)) };
      if (!resource.namespaces) return { input: resourceName(resource), items: [], shortfall };
      const partIn = (namespace) =>
        own.includes(namespace)
          ? { namespace, items: items.filter(({ metadata }) => metadata.namespace === namespace) }
          : { items: [], shortfall };
      return joinParts(resource, resource.namespaces.map(partIn));
    }
    return shown(withOwnNamespaces({ ...whole, read }, choice), choice);
  }

  it.each([["*"], ["", "team=a"]])("has %j %j matched against the projects", async (...flags) => {
    const report = await seeing(teams(), ["shop"], choiceOf(...flags));
    expect(report.narrowed.namespaces).toEqual(["shop"]);
    expect(resultIn(report, "drains").found).toEqual(["blocker budget-allows-none db-shop"]);
  });

  it.each([
    ["False", "blocked", [expect.stringContaining("blocker vm-cannot-migrate")]],
    ["True", "incomplete", []],
  ])("is told of a VM with LiveMigratable=%s that the run is %s", async (migratable, verdict, found) => {
    const cluster = new Cluster();
    addGuardedVm(cluster, "LiveMigrate", migratable);
    const report = await seeing(cluster, ["vms"], choiceOf("vms"));
    expect([report.verdict, resultIn(report, "drains").found]).toEqual([verdict, found]);
  });
});
