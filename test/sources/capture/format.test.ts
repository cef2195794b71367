import { Readable } from "node:stream";
import { createGunzip, gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import * as z from "zod";
import { list, listWhere, struct, text, textMap } from "../../../src/cluster/fields.ts";
import { budgets } from "../../../src/cluster/inputs/budgets.ts";
import { guardEvents } from "../../../src/cluster/inputs/events.ts";
import { pods } from "../../../src/cluster/inputs/pods.ts";
import { settingResources } from "../../../src/cluster/inputs/release-settings.ts";
import { metadata } from "../../../src/cluster/meta.ts";
import { shapeOf } from "../../../src/cluster/shape.ts";
import { feeds, resources } from "../../../src/cluster/snapshot.ts";
import { wantsField } from "../../../src/engine/check.ts";
import { savedKubelet } from "../../../src/sources/capture/format.ts";
import { openCapture } from "../../../src/sources/capture/read.ts";
import { record } from "../../../src/sources/capture/record.ts";
import { trimmerFor } from "../../../src/sources/capture/trim.ts";
import { captureText } from "../../../src/sources/capture/write.ts";
import { gather } from "../../../src/sources/gather.ts";
import { openSavedSource } from "../../../src/sources/saved/saved-source.ts";
import { withoutCredentials } from "../../../src/util/credentials.ts";
import { UserError } from "../../../src/util/errors.ts";
import { captureOf, edited, linesIn, reopen, reportFrom } from "../../fixtures/capture.ts";
import { Cluster } from "../../fixtures/cluster.ts";
import { resultIn } from "../../fixtures/judge.ts";
import { sourceOf } from "../../fixtures/source.ts";

function stalled() {
  const cluster = new Cluster();
  cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 } });
  cluster.set(cluster.node("worker-2"), "Ready", "False");
  return cluster;
}

const schemas = [
  ...Object.entries(resources).map(([id, { schema }]) => [id, schema]),
  ...settingResources.map(({ name, plural, schema }) => [`${plural} ${name ?? ""}`, schema]),
  ...Object.entries(feeds).map(([id, { item }]) => [id, item]),
  ["kubelets", savedKubelet],
];

/** Objects in which any field may be absent, empty, zero or set. */
function arbitraryOf(shape, schema) {
  if (shape.kind === "list") return fc.array(arbitraryOf(shape.item), { maxLength: 2 });
  if (shape.kind === "record") return fc.dictionary(fc.constant("key"), arbitraryOf(shape.item));
  if (shape.kind === "textMap") {
    const keys = ["other", ...shape.keys.map((key) => key.replaceAll("*", "x"))];
    return fc.dictionary(fc.constantFrom(...keys), fc.constantFrom("", "x"), { maxKeys: 2 });
  }
  if (shape.kind === "value")
    return fc.constantFrom(
      ...["", "x", 0, 1, 2, false, true, {}].filter((one) => schema?.safeParse(one).success ?? one === "x"),
    );
  const members = [...shape.members];
  return fc.record(Object.fromEntries(members.map(([name, one]) => [name, arbitraryOf(one.shape, one.schema)])), {
    requiredKeys: members.filter(([, one]) => !one.schema.safeParse(undefined).success).map(([name]) => name),
  });
}

describe("a capture's objects", () => {
  it.each(schemas)("read back as they were: %s", (_, schema) => {
    const shape = shapeOf(schema);
    const trim = trimmerFor(shape);
    const samples = fc.sample(arbitraryOf(shape), { seed: 7, numRuns: 20 });
    const parsed = samples.flatMap((sample) => schema.safeParse(sample).data ?? []);
    expect(parsed.length).toBeGreaterThan(5);
    expect(parsed.map((item) => schema.parse(JSON.parse(JSON.stringify(trim(item)))))).toEqual(parsed);
  });

  it("read back as they were from a long section, where replicas share their parts", async () => {
    const cluster = new Cluster();
    cluster.addApp("shop/wéb", Array(400).fill("worker-1"));
    const { items } = await (await reopen(await captureOf(cluster))).read(pods);
    expect(items).toEqual((await sourceOf(cluster).read(pods)).items);
    const [first, second] = items.filter(({ metadata }) => metadata.namespace === "shop");
    expect(second.spec).toBe(first.spec);
  });

  it("keep Kubernetes' own shape, under the list of their fields", async () => {
    const lines = linesIn(await captureOf(stalled()));
    expect(lines.find(({ kind, metadata }) => kind === budgets.kind && metadata.name === "db")).toMatchObject({
      apiVersion: "policy/v1",
      metadata: { namespace: "shop" },
      spec: { minAvailable: 1, selector: { matchLabels: { app: "db" } } },
    });
    expect(JSON.stringify(lines.filter(({ kind }) => kind === "Pod"))).not.toMatch(/"deletionTimestamp"|\[\]/);
    expect(lines.find(({ input }) => input === "pods").fields).toEqual(
      expect.arrayContaining([
        "metadata.labels{*}",
        "metadata.annotations{kubernetes.io/config.mirror}",
        "spec.containers[].image",
        expect.stringMatching(/^spec\.volumes\[claims.*\]\.persistentVolumeClaim\.claimName$/),
      ]),
    );
  });

  it("give the same report, with what could not be read and why", async () => {
    const readFeed = async ({ input }) => ({ input, items: [], shortfall: { reason: "no token", remedy: "Log in." } });
    const unread = ["clusteroperators", "kubelets"];
    const etcdInfo = { members: [{ name: "master-0", state: "is unhealthy" }], alarms: [] };
    const live = await reportFrom({ ...sourceOf(stalled(), unread), readFeed, etcdInfo }, { skip: ["payload"] });
    const saved = await reopen(await captureOf(stalled(), { unread, source: { readFeed, etcdInfo } }));
    expect(await reportFrom(saved, { skip: ["payload"] })).toEqual(live);
    expect(saved.etcdInfo).toEqual(etcdInfo);
    expect(resultIn(live, "operators").gaps).toMatchObject([{ reason: "denied in this test" }]);
  });

  it("are judged for the target that the flags named then, unless they name one now", async () => {
    const saved = await reopen(await captureOf(new Cluster(), { target: { version: "4.19.3" } }));
    expect((await reportFrom(saved)).target).toMatchObject({ version: "4.19.3", chosenBy: "flag" });
    expect((await reportFrom(saved, { target: { version: "4.18.10" } })).target.version).toBe("4.18.10");
  });
});

describe("a later release", () => {
  const podsAs = async (shape) =>
    (await reopen(await captureOf(stalled()))).read({ ...pods, schema: z.object({ metadata: metadata(), ...shape }) });

  const lacked = (reading, ...paths) => paths.filter((path) => wantsField(reading, path).length > 0);

  it("reads a new field as absent, and names it as a gap that is not decisive", async () => {
    const spec = struct({ nodeName: text, node: text, containers: list(z.object({ name: text, later: text })) });
    const reading = await podsAs({ spec });
    expect([reading.shortfall, reading.items[0].spec]).toMatchObject([undefined, { nodeName: "master-0", node: "" }]);
    expect(wantsField(reading, "spec.node")).toMatchObject([
      { input: "pods", decisive: false, reason: expect.stringMatching(/prod.gz, of release .* pods \(spec.node\)/) },
    ]);
    expect(lacked(reading, "spec", "spec.nodeName", "spec.containers.name", "spec.containers.later")).toEqual([
      "spec",
      "spec.containers.later",
    ]);
  });

  it("names a new key and a wider filter, and still reads what was kept", async () => {
    const older = edited(await captureOf(stalled()), (line) => {
      if (line.kind === "Pod") line.spec.volumes = [{ name: "scratch", emptyDir: {} }];
    });
    const all = (which) => listWhere(z.object({ name: text }), which, () => true);
    const spec = struct({ volumes: all("all but secrets"), containers: all("some") });
    const schema = z.object({ metadata: metadata(["kubernetes.io/*"]), spec });
    const reading = await (await reopen(older)).read({ ...pods, schema });
    expect(reading.items[0].spec.volumes).toEqual([{ name: "scratch" }]);
    expect(lacked(reading, "metadata.annotations", "metadata.labels", "spec.volumes", "spec.containers")).toEqual([
      "metadata.annotations",
      "spec.volumes",
    ]);
  });

  it("loses nothing by keeping less", async () => {
    const { items, lacking } = await podsAs({ metadata: z.object({ namespace: text, labels: textMap(["app"]) }) });
    expect(lacking).toBeUndefined();
    expect(JSON.stringify(items)).toContain('{"app":"db"}');
  });

  it("sees a new input, namespace, selector or query as unread", async () => {
    const saved = await reopen(await captureOf(stalled()));
    const lacks = (what) => ({ shortfall: { reason: expect.stringContaining(`lacks ${what}`) } });
    expect(await saved.read({ ...pods, plural: "leases" })).toMatchObject({ items: [], ...lacks("leases") });
    expect(await saved.read({ ...guardEvents, fieldSelector: undefined })).toMatchObject(lacks("events"));
    expect(await saved.read({ ...guardEvents, namespaces: ["openshift-etcd", "later"] })).toMatchObject({
      ...lacks("the events of later"),
      namespaces: expect.arrayContaining(["openshift-etcd"]),
    });
    expect(await saved.readFeed({ ...feeds.alerts, path: "/later" })).toMatchObject(lacks("alerts"));
    expect(await podsAs({ later: z.string() })).toMatchObject({ items: [], ...lacks("what pods must have") });
  });

  it("knows what a capture lacks when it is merged with files, or captured again", async () => {
    const older = edited(await captureOf(stalled()), (line) => {
      line.fields &&= line.fields.filter((field) => !["spec.nodeName", "stats.node.fs.inodes"].includes(field));
    });
    const file = (name, content) => ({
      path: name,
      route: `/${name}`,
      origin: name,
      named: true,
      open: () => Readable.from([Buffer.from(content)]),
    });
    const namespace = JSON.stringify({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } });
    const order = { inputs: new Set(["pods", "kubelets"]), target: {} };
    const again = [...captureText(await record(await reopen(older), order))].join("");
    const merged = await openSavedSource([file("prod", older), file("ns.json", namespace)]);
    for (const source of [await reopen(older), await reopen(again), merged]) {
      const { inputs } = await gather(source, order);
      expect(inputs.pods.lacking.fields).toEqual(["spec.nodeName"]);
      expect(inputs.kubelets.lacking.fields).toEqual(["stats.node.fs.inodes"]);
    }
  });

  it("may add lines that this one passes over, but not a newer format", async () => {
    const text = await captureOf(stalled());
    const richer = edited(text, (line) => Object.assign(line, { later: [1] }));
    expect(await reportFrom(await reopen(richer))).toEqual(await reportFrom(await reopen(text)));
    await expect(reopen('{"format":"upgrade-preflight-capture","version":2}\nanything')).rejects.toThrow(
      "prod.gz is a capture of format 2, and this release reads up to format 1. Judge it with a newer upgrade-preflight.",
    );
  });
});

describe("a broken capture", () => {
  const verdictOf = (opening) =>
    opening
      .then(async (source) => (await reportFrom(source, { skip: ["payload"] })).verdict)
      .catch((error) => (error instanceof UserError ? "refused" : Promise.reject(error)));
  const unzipped = (bytes) => openCapture("prod.gz", Readable.from([bytes]).pipe(createGunzip()));

  it("is never ready, wherever it is cut", async () => {
    const text = await captureOf(new Cluster());
    const bytes = gzipSync(text);
    expect(await verdictOf(unzipped(bytes))).toBe("ready");
    const cuts = [1, 4, 8, 9, ...fc.sample(fc.integer({ min: 10, max: bytes.length - 1 }), { seed: 7, numRuns: 20 })];
    for (const cut of cuts) expect(await verdictOf(unzipped(bytes.subarray(0, -cut)))).toMatch(/incomplete|refused/);

    const lines = text.trimEnd().split("\n");
    for (const gone of [-1, -2, ...fc.sample(fc.integer({ min: 1, max: lines.length - 1 }), { seed: 7, numRuns: 15 })])
      expect(await verdictOf(reopen(lines.toSpliced(gone, 1).join("\n")))).toBe("incomplete");
    const { gaps } = resultIn(await reportFrom(await unzipped(bytes.subarray(0, -4))), "nodes");
    expect(gaps[0].reason).toBe("the capture prod.gz is cut off");
  });

  it("is never ready with a flipped bit in its compressed part", async () => {
    const bytes = gzipSync(await captureOf(new Cluster()));
    for (const at of fc.sample(fc.integer({ min: 10, max: bytes.length - 10 }), { seed: 7, numRuns: 20 })) {
      const flipped = Buffer.from(bytes);
      flipped[at] ^= 4;
      expect(await verdictOf(unzipped(flipped))).toMatch(/incomplete|refused/);
    }
  });

  it("gives a report or a clear error whatever a line holds", async () => {
    const lines = linesIn(await captureOf(stalled()));
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ labels: { a: { toString: 1 } }, name: "a" }));
    await fc.assert(
      fc.asyncProperty(fc.nat(lines.length - 1), fc.nat(), junk, async (at, key, value) => {
        const keys = Object.keys(lines[at]);
        const changed = lines.with(at, { ...lines[at], [keys[key % keys.length]]: value });
        expect(await verdictOf(reopen(changed.map((line) => JSON.stringify(line)).join("\n")))).not.toBe("ready");
      }),
      { seed: 7, numRuns: 30 },
    );
  });

  it("stops at a line without end", async () => {
    const [header] = (await captureOf(new Cluster())).split("\n");
    function* endless() {
      yield Buffer.from(`${header}\n`);
      for (const chunk = Buffer.alloc(1e6, "x"); ; ) yield chunk;
    }
    expect((await openCapture("prod.gz", endless())).assumptions()[0]).toContain("a line is longer than 32 MB");
  });
});

describe("text in captures and reports", () => {
  it.each([
    ["http://user:pa'ss@proxy:3128", "http://proxy:3128"],
    ['parse "http://user:pa/ss@proxy:3128": invalid port', 'parse "http://proxy:3128": invalid port'],
    ["https://osus/graph?channel=stable&access_token=abc", "https://osus/graph?channel=stable&access_token=REDACTED"],
    ["sent Authorization: Bearer abc.def, got 401", "sent Authorization: Bearer REDACTED, got 401"],
    [`token sha256~${"a".repeat(43)} expired`, "token REDACTED expired"],
    ["a -----BEGIN EC PRIVATE KEY-----\nabc\n-----END EC PRIVATE KEY----- b", "a REDACTED b"],
  ])("loses the credential in %j", (text, expected) => expect(withoutCredentials(text)).toBe(expected));

  it.each([
    "docker://quay.io/ocp/release@sha256:abc",
    "docker://mirror:5000/ocp/release:tag@sha256:abc",
    "https://mirror:5000/v2/ asked admin@example.com",
    'WWW-Authenticate: Bearer realm="https://auth/token"',
  ])("keeps %j", (text) => expect(withoutCredentials(text)).toBe(text));
});
