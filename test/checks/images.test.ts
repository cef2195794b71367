import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith } from "../fixtures/judge.ts";
import { config, digestOf, mirrorSet, object } from "../fixtures/objects.ts";
import { onePerNode } from "../fixtures/placement.ts";

const judge = judgeWith("images");
const image = "apps.invalid/shop/app:1";
const internal = "image-registry.openshift-image-registry.svc:5000/shop/app";
const workers = ["worker-0", "worker-1", "worker-2"];

function running(container = {}, { nodes = workers.slice(0, 2), spec, cluster = new Cluster(), ...options } = {}) {
  const containers = [{ name: "main", image, ...container }];
  return { cluster, ...cluster.addApp("shop/app", nodes, { spec: { containers, ...spec }, ...options }) };
}
const rules = (registrySources) => config("Image", "cluster", { spec: { registrySources } });
const registry = (spec) => object("imageregistry.operator.openshift.io/v1", "Config", "cluster", { spec });
const stream = (from = internal) =>
  object("image.openshift.io/v1", "ImageStream", "shop/app", {
    status: {
      tags: [{ tag: "1", items: [{ image: digestOf("1"), dockerImageReference: `${from}@${digestOf("1")}` }] }],
    },
  });
const codesIn = async (cluster, options) =>
  (await judge(cluster, options)).findings.map(
    ({ code, evidence }) => `${code.slice(7)}${evidence.certain ? "" : "?"}`,
  );

const neverContact = () => mirrorSet("apps.invalid/shop", ["mirror.invalid/shop"], "NeverContactSource");
const emptyDir = () => registry({ storage: { emptyDir: {} } });
it.each([
  [image, [], []],
  [image, [rules({ allowedRegistries: ["other.invalid"] })], ["registry-barred"]],
  [image, [rules({ allowedRegistries: ["apps.invalid"] })], []],
  [image, [rules({ blockedRegistries: ["*.invalid"] })], ["registry-barred"]],
  [image, [rules({ blockedRegistries: ["apps.invalid/sho"] })], []],
  [image, [neverContact()], ["registry-barred"]],
  [`apps.invalid/shop/app@${digestOf("1")}`, [neverContact()], []],
  ["nginx:1", [rules({ allowedRegistries: ["apps.invalid"] })], ["registry-barred?"]],
  ["nginx:1", [rules({ allowedRegistries: ["docker.io/library"] })], []],
  ["app:1", [rules({ allowedRegistries: ["a.invalid"], containerRuntimeSearchRegistries: ["a.invalid"] })], []],
  [`${internal}:1`, [stream(), registry({ managementState: "Managed" })], []],
  [`${internal}:1`, [stream(), rules({ allowedRegistries: ["apps.invalid"] })], ["registry-barred"]],
  [`${internal}:1`, [stream(), registry({ managementState: "Removed" })], ["registry-removed"]],
  [`${internal}:1`, [stream(), emptyDir()], ["registry-ephemeral"]],
  [`${internal}:1`, [stream("apps.invalid/shop/app"), emptyDir()], []],
  [image, [emptyDir()], []],
  [`${internal}:1`, [], ["stream-tag-gone"]],
  [`${internal}:2`, [stream()], ["stream-tag-gone"]],
  [`${internal}@${digestOf("1")}`, [stream()], []],
  [`${internal}@${digestOf("2")}`, [stream()], ["stream-tag-gone"]],
])("judges %s (%#)", async (name, objects, expected) => {
  const { cluster } = running({ image: name });
  cluster.add(...objects);
  expect(await codesIn(cluster)).toEqual(expected);
});

it("takes a short name for what the pod pulled", async () => {
  const { cluster, pods } = running({ image: "nginx:1" });
  cluster.add(rules({ blockedRegistries: ["docker.io"] }));
  expect(await codesIn(cluster)).toEqual([]);
  pods[0].status.containerStatuses = [{ name: "main", imageID: `docker.io/library/nginx@${digestOf("1")}` }];
  expect(await codesIn(cluster)).toEqual(["registry-barred?"]);
});

it.each([
  ["4.21.1", ["short-name?"]],
  ["4.21.2", []],
])("judges a short name for %s", async (version, expected) => {
  const { cluster } = running({ image: "nginx:1" }, { cluster: new Cluster({ version: "4.20.9" }) });
  expect(await codesIn(cluster, { target: { version } })).toEqual(expected);
});

it("warns of Never in an init container, until every node that the pod may use lists the image", async () => {
  const initContainers = [{ name: "init", image: "tool:1", imagePullPolicy: "Never" }];
  const { cluster } = running({}, { spec: { initContainers } });
  expect((await judge(cluster)).found).toEqual(["warning never-pulled app"]);
  cluster.node("worker-2").status.images = [{ names: ["localhost/tool:1"], sizeBytes: 1 }];
  expect(await codesIn(cluster)).toEqual([]);
});

it.each([
  ["DaemonSet", "IfNotPresent", ["worker-0"], []],
  ["DaemonSet", "Always", ["worker-0"], ["registry-barred"]],
  ["StatefulSet", "IfNotPresent", workers, []],
  ["StatefulSet", "Always", workers, ["registry-barred"]],
])("counts on the cache for a %s with %s", async (kind, imagePullPolicy, nodes, expected) => {
  const { cluster } = running({ imagePullPolicy }, { kind, nodes });
  cluster.add(rules({ blockedRegistries: ["apps.invalid"] }));
  expect(await codesIn(cluster)).toEqual(expected);
});

it("only notes a paused pool, and passes over nodes that have updated", async () => {
  const { cluster } = running({ imagePullPolicy: "Never" });
  cluster.pool("worker").spec.paused = true;
  expect((await judge(cluster)).found).toEqual(["note never-pulled app"]);
  cluster.pool("worker").spec.paused = false;
  cluster.startUpdate("4.18.10");
  cluster.renderConfigs();
  for (const node of workers.slice(0, 2)) cluster.advance(node, "done");
  expect(await codesIn(cluster)).toEqual([]);
});

it("judges the template that an eviction brings in under OnDelete", async () => {
  const labels = { "controller-revision-hash": "old" };
  const { cluster, owner } = running({}, { labels, workload: { updateStrategy: { type: "OnDelete" } } });
  owner.spec.template.spec = { containers: [{ name: "main", image: `${internal}:2` }] };
  owner.status = { updateRevision: "old" };
  expect(await codesIn(cluster)).toEqual([]);
  owner.status.updateRevision = "new";
  expect(await codesIn(cluster)).toEqual(["stream-tag-gone"]);
});

it.each([
  [0.3, "connection reset", []],
  [0.3, "manifest unknown", ["sibling-cannot-pull"]],
  [60, "connection reset", ["sibling-cannot-pull?"]],
])("judges a sibling that has failed for %s minutes with %s", async (minutes, message, expected) => {
  const { cluster, pods } = running();
  cluster.breakPod(pods[1], { minutes, phase: "Pending", waiting: "ErrImagePull" });
  pods[1].status.containerStatuses[0].state.waiting.message = message;
  expect(await codesIn(cluster)).toEqual(expected);
  pods[1].spec.imagePullSecrets = [{ name: "another" }];
  expect(await codesIn(cluster)).toEqual([]);
});

it.each([
  ["served", "pass", []],
  ["missing", "warn", ["warning missing app"]],
  ["unauthorized", "unknown", []],
  ["rate-limited", "unknown", []],
])("takes a registry's answer of %s", async (outcome, status, found) => {
  const items = [{ image, keyring: "", outcome, hosts: ["apps.invalid"], partial: false }];
  const inputs = { imageAnswers: { input: "workload images", items } };
  expect(await judge(running().cluster, { inputs })).toMatchObject({ status, found });
});

it("names what an older role may not read, where an image needs it, and finds nothing in its absence", async () => {
  const unread = ["imagestreams", "configs"];
  expect((await judge(running().cluster, { unread })).gaps).toEqual([]);
  const result = await judge(running({ image: `${internal}:1` }).cluster, { unread });
  expect(result).toMatchObject({ status: "pass", found: [], gaps: [{ decisive: false }, { decisive: false }] });
});

describe("in the rehearsal", () => {
  const drains = async (cluster) => (await judgeWith("drains")(cluster)).findings;
  const budget = { maxUnavailable: 1 };

  it("stalls at the budget of a replacement that cannot pull", async () => {
    const { cluster } = running({ imagePullPolicy: "Always" }, { budget });
    expect(await drains(cluster)).toEqual([]);
    cluster.add(rules({ blockedRegistries: ["apps.invalid"] }));
    expect(await drains(cluster)).toMatchObject([
      { severity: "blocker", message: expect.stringContaining(`its replacement cannot pull ${image}`) },
    ]);
  });

  it("goes by what the new node lists, and doubts a list that is cut short", async () => {
    const { cluster } = running({ imagePullPolicy: "Never" }, { budget, spec: onePerNode("app") });
    const { status } = cluster.node("worker-2");
    expect(await drains(cluster)).toMatchObject([{ severity: "blocker" }]);
    status.images = Array.from({ length: 50 }, (_, index) => ({ names: [`apps.invalid/big:${index}`], sizeBytes: 1 }));
    expect(await drains(cluster)).toMatchObject([{ severity: "warning", code: "drains/may-stall" }]);
    status.images[0].names = [image];
    expect(await drains(cluster)).toEqual([]);
  });

  it.each([
    [0.3, "", []],
    [60, "", ["warning"]],
    [60, "manifest unknown", ["blocker"]],
  ])("weighs another workload's failure of %s minutes (%s)", async (minutes, message, expected) => {
    const { cluster } = running({ imagePullPolicy: "Always" }, { budget });
    const [pod] = cluster.addApp("shop/twin", ["worker-2"], { spec: { containers: [{ name: "main", image }] } }).pods;
    cluster.breakPod(pod, { minutes, phase: "Pending", waiting: "ErrImagePull" });
    pod.status.containerStatuses[0].state.waiting.message = message;
    expect((await drains(cluster)).map(({ severity }) => severity)).toEqual(expected);
  });
});

it("names the Deployment that owns the pods' ReplicaSet", async () => {
  const { cluster, owner } = running({ imagePullPolicy: "Never" }, { kind: "ReplicaSet" });
  const metadata = { uid: "web" };
  cluster.add(object("apps/v1", "Deployment", "shop/web", { metadata, spec: owner.spec }));
  owner.metadata.ownerReferences = [
    { apiVersion: "apps/v1", kind: "Deployment", name: "web", controller: true, ...metadata },
  ];
  expect((await judge(cluster)).findings[0].objects).toEqual([{ kind: "Deployment", namespace: "shop", name: "web" }]);
});

it("names an emptyDir beside a stream that is gone, since pushing again would not last", async () => {
  const { cluster } = running({ image: `${internal}:1` });
  expect((await judge(cluster)).findings[0].message).not.toContain("emptyDir");
  cluster.add(emptyDir());
  expect((await judge(cluster)).findings[0].message).toMatch(/is gone, .* emptyDir/);
});
