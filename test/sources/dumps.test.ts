import { readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { addonResources } from "../../src/cluster/addons.ts";
import { budgets } from "../../src/cluster/budgets.ts";
import { machines } from "../../src/cluster/machines.ts";
import { nodes } from "../../src/cluster/nodes.ts";
import { pods } from "../../src/cluster/pods.ts";
import { volumes } from "../../src/cluster/volumes.ts";
import { record } from "../../src/sources/capture/record.ts";
import { captureText } from "../../src/sources/capture/write.ts";
import { Cluster } from "../fixtures/cluster.ts";
import {
  absencesOf,
  everyInput,
  gatherExtraTree,
  hasXz,
  insightsTree,
  inspectTree,
  judgeFrom,
  kubeletsOf,
  listOf,
  served,
  sourceFor,
  sourceFrom,
  tarOf,
  under,
  writeTree,
  xzOf,
  yamlOf,
  zipOf,
} from "../fixtures/dumps.ts";
import { resultIn } from "../fixtures/judge.ts";
import { object } from "../fixtures/objects.ts";
import { plugin, save, scratch } from "../fixtures/plugin.ts";
import { sourceOf } from "../fixtures/source.ts";

if (!hasXz) console.warn("SKIPPED: the tests that pack with xz need it on PATH.");

const image = "must-gather.local.42/quay-invalid-gather-sha256-0a";
const statuses = (report, ...ids) => ids.map((id) => resultIn(report, id).status);
const reasons = (report, id) => resultIn(report, id).gaps.flatMap(({ reason, decisive }) => (decisive ? [reason] : []));
const judgeTree = (tree, more) => judgeFrom({ dump: { tree }, ...more });
const captureFrom = async (source) =>
  gzipSync([...captureText(await record(source, { inputs: everyInput, target: {} }))].join(""));

/** Its only fault is in a user's namespace, which no default dump holds. */
function withUserStall(options) {
  const cluster = new Cluster(options);
  cluster.addApp("shop/db", ["worker-2"], { budget: { minAvailable: 1 } });
  return served(cluster);
}

describe("a must-gather", () => {
  const cluster = withUserStall();
  const tree = inspectTree(cluster, image);

  it("is judged for what it holds, and stays unknown for the rest", async () => {
    const report = await judgeTree(tree);
    expect(statuses(report, "nodes", "quorum", "operators", "pools")).toEqual(["pass", "pass", "pass", "pass"]);
    expect([report.verdict, ...statuses(report, "drains", "disk")]).toEqual(["incomplete", "unknown", "unknown"]);
    expect(resultIn(report, "drains").gaps.map(({ remedy }) => remedy)).toContainEqual(
      expect.stringContaining("oc get --raw /apis/policy/v1/poddisruptionbudgets > poddisruptionbudgets.json"),
    );
  });

  it("is completed by the files that the report asks for", async () => {
    const rest = listOf(["Pod", "PodDisruptionBudget", "StatefulSet"].flatMap((kind) => cluster.all(kind)));
    const report = await judgeTree(tree, { "rest.json": rest, "kubelets.json": kubeletsOf(cluster) });
    expect([resultIn(report, "drains").found, ...statuses(report, "disk")]).toEqual([
      ["blocker budget-allows-none db"],
      "pass",
    ]);
  });

  it("is completed by the list that the report asks for, though it lies in one namespace", async () => {
    const machine = object("machine.openshift.io/v1beta1", "Machine", "openshift-machine-api/worker-0");
    const list = { apiVersion: machine.apiVersion, kind: "MachineList", items: [machine] };
    const lack = async (more) => (await (await sourceFrom({ dump: { tree }, ...more })).read(machines)).shortfall;
    const { remedy } = await lack({ "machines.json": list });
    expect(await lack({ [remedy.split(" > ")[1]]: list })).toBeUndefined();
  });

  it("is not completed by the lists of a few more namespaces", async () => {
    const listIn = (namespace) => listOf([object("v1", "Pod", `${namespace}/p`)]);
    const { shortfall, namespaces } = await (await sourceFrom({ dump: { tree }, a: listIn("a"), b: listIn("b") })).read(
      pods,
    );
    expect([shortfall?.reason, namespaces]).toEqual([
      expect.any(String),
      expect.arrayContaining(["a", "openshift-etcd"]),
    ]);
  });

  it("covers the cluster once every namespace of a saved list was inspected", async () => {
    const listed = (...names) => listOf(names.map((name) => object("v1", "Namespace", name)));
    const inspected = served(new Cluster());
    inspected.addPod("kube-system/p", "worker-0");
    const dump = { tree: inspectTree(inspected, image, () => true) };
    const shortfallWith = async (list) => (await (await sourceFrom({ dump, list })).read(pods)).shortfall;
    expect(await shortfallWith(listed("kube-system", "openshift-etcd"))).toBeUndefined();
    expect(await shortfallWith(listed("kube-system", "openshift-etcd", "shop"))).toBeDefined();
  });

  it("takes no namespace as covered for one related object, nor a kind for a collector's stray list", async () => {
    const budget = cluster.get("PodDisruptionBudget", "db");
    const reading = await (
      await sourceFor({
        ...tree,
        [`${image}/namespaces/shop/policy/poddisruptionbudgets/db.yaml`]: yamlOf(budget),
        [`${image}/storage/oc_output/budgets.yaml`]: yamlOf(listOf([budget, cluster.guardBudget("etcd")])),
        [`${image}/storage/oc_output/desc.yaml`]: "NAME   READY\nrook   1/1\n",
      })
    ).read(budgets);
    expect(reading.items).toHaveLength(5);
    expect(reading.namespaces).not.toContain("shop");
    expect(reading.shortfall).toBeDefined();
  });

  it("joins several images, at any depth", async () => {
    const second = inspectTree(cluster, "must-gather.local.42/master-0/quay-invalid-shop", (name) => name === "shop");
    expect(resultIn(await judgeTree({ ...tree, ...second }), "drains").status).toBe("block");
  });

  it("that stopped early is found out by the pools' counts", async () => {
    const counted = withUserStall();
    for (const pool of counted.all("MachineConfigPool")) pool.status.machineCount = 3;
    const partial = inspectTree(counted, image);
    delete partial[`${image}/cluster-scoped-resources/core/nodes/worker-1.yaml`];
    expect(reasons(await judgeTree(partial), "nodes")).toEqual(["the files hold 5 nodes, although the pools count 6"]);
  });

  it.each([
    ["cluster-scoped-resources/core/nodes/worker-1.yaml", "nodes", "operators"],
    ["namespaces/openshift-etcd/policy/poddisruptionbudgets.yaml", "drains", "nodes"],
  ])("with %s cut off names it, and loses only what it held", async (file, lost, kept) => {
    const whole = tree[`${image}/${file}`];
    const report = await judgeTree({ ...tree, [`${image}/${file}`]: whole.slice(0, whole.indexOf("status:")) });
    expect(reasons(report, lost)).toContainEqual(expect.stringContaining(`${file} is cut off`));
    expect(report.assumptions).toContainEqual(expect.stringContaining(`${file} is cut off`));
    expect(statuses(report, lost, kept)).toEqual(["unknown", "pass"]);
  });

  it("shows by its saved discovery that an API is absent", async () => {
    const groups = (freshness) => ({
      apiVersion: "apidiscovery.k8s.io/v2",
      items: [{ metadata: { name: "kubevirt.io" }, versions: [{ freshness, resources: [{ resource: "kubevirts" }] }] }],
      kind: "APIGroupDiscoveryList",
      metadata: {},
    });
    const known = async (freshness) => {
      const source = await sourceFor({
        ...tree,
        [`${image}/aggregated-discovery-apis.yaml`]: yamlOf(groups(freshness)),
      });
      const { cephClusters, kubeVirts, virtualMachineInstances } = addonResources;
      return Promise.all(
        [cephClusters, kubeVirts, virtualMachineInstances].map(async (one) => !(await source.read(one)).shortfall),
      );
    };
    expect([await known("Current"), await known("Stale")]).toEqual([
      [true, false, true],
      [true, false, false],
    ]);
  });

  it("gives its saved alerts", async () => {
    const alert = {
      labels: { alertname: "ClusterOperatorDown", severity: "critical", namespace: "openshift-cluster-version" },
      state: "firing",
    };
    const rules = (alerts) => ({ status: "success", data: { groups: [{ rules: [{ alerts }] }] } });
    const judged = async (content) =>
      resultIn(await judgeTree({ ...tree, [`${image}/monitoring/prometheus/rules.json`]: content }), "alerts");
    const watchdog = { labels: { alertname: "Watchdog", severity: "none" }, state: "firing" };
    expect((await judged(rules([watchdog, alert]))).findings).toHaveLength(1);
    expect((await judged('{"status": "succ')).gaps[0].reason).toContain("rules.json is cut off");
  });

  describe("with etcd's own reports", () => {
    const ids = ["3309593037038193071", "5953405296437866173", "15496572367184033116"];
    const url = (index) => `https://192.0.2.${index + 1}:2379`;
    const etcdInfo = ({ down, alarm }) =>
      under(`${image}/etcd_info`, {
        "member_list.json": `{"members":[${ids.map((id, index) => `{"ID":${id},"name":"master-${index}","clientURLs":["${url(index)}"]}`)}]}`,
        "endpoint_health.json": [
          ...ids.map((_, index) => ({ endpoint: url(index), health: index !== down })),
          { endpoint: "unixs://192.0.2.1:0", health: false },
        ],
        "alarm_list.json": alarm ? `{"alarms":[{"memberID":${ids[2]},"alarm":${alarm}}]}` : "{}",
      });
    const alarms = async (state, more) =>
      resultIn(await judgeTree({ ...tree, ...etcdInfo(state) }, more), "quorum").findings.flatMap(
        ({ severity, message }) => (severity === "note" ? [] : [message]),
      );

    it("is quiet when they are healthy", async () => {
      expect(await alarms({})).toEqual([]);
    });
    it("finds a member that the operator has not missed yet", async () => {
      expect(await alarms({ down: 1 })).toEqual([expect.stringContaining("2 of 3 etcd members are healthy: master-1")]);
    });
    it("finds an alarm, and names its member", async () => {
      expect(await alarms({ alarm: 1 })).toEqual([expect.stringContaining("NOSPACE on master-2")]);
    });
    it("keeps them in a capture of it that is merged with other files", async () => {
      const capture = await captureFrom(await sourceFor({ ...tree, ...etcdInfo({ alarm: 2 }) }));
      const report = await judgeFrom({ capture, "kubelets.json": kubeletsOf(cluster) });
      expect(resultIn(report, "quorum").found).toContain("blocker etcd-alarm cluster");
    });
    it("lets a later dump overrule them", async () => {
      const later = { tree: inspectTree(served(new Cluster({ now: cluster.now + 36e5 }), 200)) };
      expect(await alarms({ down: 1 }, { later })).toEqual([]);
    });
    it("takes them from the later of two dumps in one folder", async () => {
      const earlier = served(new Cluster({ now: cluster.now - 48 * 36e5 }), 50);
      earlier.addPod("openshift-etcd/gone", "master-0");
      const both = {
        ...under("a", { ...tree, ...etcdInfo({ alarm: 1 }) }),
        ...under("b", { ...inspectTree(served(earlier, 50), image), ...etcdInfo({}) }),
      };
      const report = await judgeTree(both);
      expect(resultIn(report, "quorum").found).toContain("blocker etcd-alarm cluster");
      expect(report.assumptions).toContainEqual(expect.stringMatching(/^dump.b.* 2 days before the rest of dump,/));
      expect((await (await sourceFor(both)).read(pods)).items.map(({ metadata }) => metadata.name)).not.toContain(
        "gone",
      );
    });
  });
});

describe("an Insights archive", () => {
  const tree = insightsTree(withUserStall());
  const gathers = "insights-operator/gathers.json";

  it("takes kinds from paths, and never covers pods", async () => {
    const report = await judgeTree(tree);
    expect(statuses(report, "cluster-version", "nodes", "operators", "pools", "drains")).toEqual([
      "pass",
      "pass",
      "pass",
      "pass",
      "unknown",
    ]);
    expect(report.assumptions).toHaveLength(1);
  });

  it("is dated by its name", async () => {
    const report = await judgeFrom({ "insights-2026-03-02-090230.tar.gz": gzipSync(await tarOf(tree)) });
    expect(report.cluster.observedAt).toBe("2026-03-02T09:02:30.000Z");
  });

  it.each([
    [{ errors: ["context deadline exceeded"] }, "Insights failed to gather nodes (context deadline exceeded)"],
    [{ records_count: 7 }, "the Insights archive has 6 of the 7 nodes that it lists"],
  ])("does not cover a kind whose gatherer reports %j", async (change, reason) => {
    const [first, ...others] = tree[gathers].status_reports;
    const report = await judgeTree({ ...tree, [gathers]: { status_reports: [{ ...first, ...change }, ...others] } });
    expect(reasons(report, "nodes")).toEqual([reason]);
  });

  it("does not match selectors against the labels that it blanked", async () => {
    const cluster = new Cluster();
    for (const node of cluster.nodes("worker")) node.metadata.labels.tier = "data";
    cluster.addApp("shop/db", ["worker-0", "worker-1"], {
      budget: { maxUnavailable: 1 },
      spec: { nodeSelector: { tier: "data" } },
    });
    served(cluster);
    const workloads = listOf(["Pod", "PodDisruptionBudget", "StatefulSet"].flatMap((kind) => cluster.all(kind)));
    const blanked = await judgeTree(insightsTree(cluster), { workloads });
    expect([resultIn(blanked, "drains").found, reasons(blanked, "drains")]).toEqual([
      [],
      ["Insights blanked the node label tier, which Pod shop/db-0 selects by"],
    ]);
    const older = listOf(structuredClone(cluster.all("Node")));
    const mended = await judgeTree(insightsTree(served(cluster, 200)), { workloads, older });
    expect(statuses(mended, "drains")).toEqual(["pass"]);
  });
});

describe("gather-extra", () => {
  const cluster = withUserStall();
  const tree = under("artifacts", { ...gatherExtraTree(cluster), ...inspectTree(cluster, "inspect") });

  it("covers each kind that has a list, and the platform's budgets from its inspect", async () => {
    const report = await judgeTree(tree);
    expect(statuses(report, "nodes", "quorum", "operators")).toEqual(["pass", "pass", "pass"]);
    expect(reasons(report, "drains")).toEqual(["the files hold the poddisruptionbudgets of 6 namespaces only"]);
    expect((await (await sourceFor(tree)).read(volumes)).shortfall).toBeUndefined();
  });

  it("reads the empty file of a request that timed out as unknown", async () => {
    const report = await judgeTree({ ...gatherExtraTree(cluster), "nodes.json": "" });
    expect([reasons(report, "nodes"), ...statuses(report, "operators")]).toEqual([
      ["dump/nodes.json is empty"],
      "pass",
    ]);
  });
});

describe("an archive", () => {
  const cluster = withUserStall();
  const tree = inspectTree(cluster, image);
  const packers = {
    tar: tarOf,
    gzip: async (files) => gzipSync(await tarOf(files)),
    zip: zipOf,
    "a zip of PowerShell's": (files) =>
      zipOf(Object.fromEntries(Object.entries(files).map(([name, content]) => [name.replaceAll("/", "\\"), content]))),
    "a tar.gz in a zip": async (files) =>
      zipOf({ "case/dump.tgz": gzipSync(await tarOf(files)), "__MACOSX/case/._dump.tgz": "\0" }),
    ...(hasXz && { xz: async (files) => xzOf(await tarOf(files)) }),
  };

  it.each(Object.keys(packers))("gives its folder's report, whatever its name and its order: %s", async (packer) => {
    const reversed = Object.fromEntries(Object.entries(tree).reverse());
    expect(await judgeFrom({ "dump.yaml": await packers[packer](reversed) })).toEqual(await judgeTree(tree));
  });

  it("is read by the built plugin from disk and from standard input", async () => {
    const outcome = async (from, input) => (await plugin(["--from", from, "-o", "json"], { input })).stdout;
    const packed = await (packers.xz ?? packers.gzip)(tree);
    const [folder, ...others] = await Promise.all([
      outcome(writeTree(scratch(), tree)),
      outcome(save("dump", zipOf(tree))),
      outcome("-", packed),
    ]);
    expect(JSON.parse(folder).verdict).toBe("incomplete");
    expect(others).toEqual([folder, folder]);
  });

  it("that is cut off is named, and covers nothing", async () => {
    const packed = await packers.gzip(tree);
    const report = await judgeFrom({ "dump.tgz": packed.subarray(0, packed.length - 200) });
    expect(statuses(report, "cluster-version", "nodes", "operators")).toEqual(["unknown", "unknown", "unknown"]);
    expect(report.assumptions).toContain("dump.tgz is cut off, so what it held is unknown.");
  });

  it("has its links and its paths with .. named, and never followed", async () => {
    const outside = save("nodes.yaml", yamlOf(listOf(cluster.all("Node"))));
    const version = { "version.yaml": yamlOf(cluster.version), "../nodes.json": listOf(cluster.all("Node")) };
    const links = ["symlink", "link"].map((type) => ({ type, name: `${type}/nodes.yaml`, linkname: outside }));
    for (const dump of [await tarOf(version, links), zipOf({ ...version, "nodes.yaml": outside }, ["nodes.yaml"])]) {
      const source = await sourceFrom({ dump });
      expect((await source.read(nodes)).items).toEqual([]);
      expect(source.assumptions().join()).toMatch(/lies outside its archive.*nodes.yaml is a link/);
    }
  });

  it.runIf(hasXz).each([
    ["inside another", async (text) => xzOf(await tarOf({ "nodes.json.xz": xzOf(text) })), "inside another"],
    ["joined to another", (text) => Buffer.concat([xzOf(text), xzOf(text)]), "several xz files joined"],
  ])("in xz %s is not taken as read", async (_, pack, reason) => {
    const dump = await pack(JSON.stringify(listOf(cluster.all("Node"))));
    expect(reasons(await judgeFrom({ dump, version: cluster.version }), "nodes")[0]).toContain(reason);
  });
});

describe("several paths", () => {
  const cordoned = (resourceVersion, now) => {
    const cluster = served(new Cluster({ now }), resourceVersion);
    cluster.node("worker-1").spec.unschedulable = true;
    return cluster;
  };
  const now = new Cluster().now;
  const dumpOf = (cluster) => ({ tree: inspectTree(cluster) });
  const captureOf = (cluster) => captureFrom(sourceOf(cluster));

  it.each([
    ["dumps", dumpOf],
    ["captures", captureOf],
  ])("give the newer object and drop the deleted, in either order: %s", async (_, saved) => {
    const before = cordoned(100, now - 2 * 36e5);
    before.addPod("openshift-etcd/gone", "master-0");
    const [old, recent] = [dumpOf(served(before)), await saved(served(new Cluster(), 200))];
    for (const paths of [
      { old, recent },
      { recent, old },
    ]) {
      const report = await judgeFrom(paths);
      expect([...statuses(report, "nodes"), report.cluster.observedAt]).toEqual(["pass", new Date(now).toISOString()]);
      expect(report.assumptions).toContain("old was saved 2 h before recent, and is taken to be still true.");
      expect((await (await sourceFrom(paths)).read(pods)).items).toHaveLength(12);
    }
  });

  it("say that a dump is older than the files that were added to it", async () => {
    const old = dumpOf(served(new Cluster({ now: now - 72 * 36e5 })));
    const today = new Cluster();
    for (const { stats } of Object.values(today.kubelets)) stats.node.fs.time = today.ago(0);
    const report = await judgeFrom({ old, "kubelets.json": kubeletsOf(today) });
    expect(report.assumptions).toContain("old was saved 3 days before kubelets.json, and is taken to be still true.");
  });

  describe("with a whole capture and a damaged file", () => {
    const at = (hours) => served(new Cluster({ now: now + hours * 36e5 }));
    const cut = (bytes) => bytes.subarray(0, -2000);
    const dated = { capture: captureOf, archive: (cluster) => tarOf(inspectTree(cluster)) };
    const verdict = async (more) => (await judgeFrom({ whole: await captureOf(at(0)), ...more })).verdict;

    it.each(Object.keys(dated))("are ready only if the damaged %s is the older", async (form) => {
      expect(await verdict({ earlier: cut(await dated[form](at(-2))) })).toBe("ready");
      expect(await verdict({ later: cut(await dated[form](at(2))) })).toBe("incomplete");
    });

    it.each(["today.yaml", "kubelets.json"])("are not ready if %s does not say when it was saved", async (name) => {
      expect(await verdict({ [name]: "" })).toBe("incomplete");
    });
  });

  it("let a newer file overrule a capture", async () => {
    const report = await judgeFrom({
      capture: await captureOf(served(new Cluster())),
      node: cordoned(200).node("worker-1"),
    });
    expect(statuses(report, "nodes", "disk", "quorum")).toEqual(["block", "pass", "pass"]);
  });

  it.each([
    ["cluster ID", (other) => Object.assign(other.version.spec, { clusterID: "another" })],
    [
      "infrastructure name",
      (other) => Object.assign(other.get("Infrastructure", "cluster").status, { infrastructureName: "test-1" }),
    ],
    ["master pool", (other) => Object.assign(other.pool("master").metadata, { uid: "another" })],
    [
      "no master in common",
      (other) =>
        other.nodes("master").map(({ metadata }) => Object.assign(metadata, { name: `other-${metadata.name}` })),
    ],
  ])("of different clusters are refused: %s", async (evidence, change) => {
    const other = served(new Cluster());
    change(other);
    for (const first of [listOf(served(new Cluster()).objects), await captureOf(served(new Cluster()))])
      await expect(sourceFrom({ first, second: listOf(other.objects) })).rejects.toThrow(
        new RegExp(`is from another cluster than .*${evidence}`),
      );
  });
});

describe("a damaged file beside whole ones", () => {
  const cluster = served(new Cluster());
  const whole = { all: listOf(cluster.objects), none: absencesOf(cluster), "kubelets.json": kubeletsOf(cluster) };

  it.each([
    ["pdb.yaml", "apiVersion: v1\nitems:\n- apiVer", ["pass", "pass", "unknown"]],
    ["more.yaml", "apiVersion: v1\nitems:\n- apiVer", ["unknown", "unknown", "unknown"]],
    ["pods.json", `Error from server (Forbidden): no\n${JSON.stringify(listOf([]))}`, ["pass", "pass", "unknown"]],
    ["odd.json", { ...cluster.node("worker-0"), status: { conditions: 3 } }, ["unknown", "pass", "unknown"]],
    [
      "label.json",
      object("v1", "Pod", "a/p", { metadata: { labels: { a: { toString: 1 } } } }),
      ["pass", "pass", "unknown"],
    ],
    ["dump.bz2", Buffer.from("425a6839314159265359", "hex"), ["unknown", "unknown", "unknown"]],
  ])("%s makes unknown what it may have held", async (name, content, expected) => {
    const report = await judgeFrom({ ...whole, [name]: content });
    expect([report.verdict, statuses(report, "nodes", "operators", "drains")]).toEqual(["incomplete", expected]);
    expect(reasons(report, "drains")).toContainEqual(expect.stringContaining(name));
  });

  it("that fails its checksum gives no disk figures", async () => {
    const packed = gzipSync(kubeletsOf(cluster));
    packed[packed.length - 6] ^= 1;
    const report = await judgeFrom({ all: whole.all, "kubelets.json.gz": packed });
    expect(statuses(report, "nodes", "disk")).toEqual(["pass", "unknown"]);
    expect(reasons(report, "disk")[0]).toContain("kubelets.json.gz is a damaged gzip file");
  });

  it("is noticed in a folder though it has no extension", async () => {
    const report = await judgeTree({ ...whole, more: '{"apiVersion": "v1", "items": [{"apiV' });
    expect([report.verdict, report.assumptions[1]]).toEqual([
      "incomplete",
      "dump/more is cut off, so what it held is unknown.",
    ]);
  });

  it("still blocks for the whole objects before the cut", async () => {
    const failing = served(new Cluster());
    failing.set(failing.operator("ingress"), "Available", "False");
    const text = yamlOf(listOf([...failing.all("Node"), ...failing.all("ClusterOperator")]));
    expect(resultIn(await judgeFrom({ "co.yaml": text.slice(0, -200) }), "operators").status).toBe("block");
  });

  it("is refused if it is a table, with the command for a usable file", async () => {
    const table = "$ oc get nodes\nNAME       STATUS   ROLES    AGE\nmaster-0   Ready    master   9d\n";
    await expect(sourceFrom({ ...whole, "nodes.txt": table })).rejects.toThrow(
      "nodes.txt is a table from plain oc get. Save the objects themselves: oc get nodes -o json > nodes.json",
    );
    for (const tree of [{ "nodes.txt": table }, { ...whole, "nodes.yaml": table }])
      await expect(sourceFor(tree)).rejects.toThrow("is a table from plain oc get");
  });

  it("is not a table or a description that lies in their folder", async () => {
    const notes = {
      co: "NAME   VERSION   AVAILABLE\n",
      "nodes.txt": "Name: master-0\nCapacity:\n  cpu: 4\nEvents: <none>\n",
    };
    expect((await judgeTree({ ...whole, ...notes })).verdict).toBe("ready");
  });
});

describe("a limit", () => {
  const node = { apiVersion: "v1", kind: "Node", metadata: { name: "a" }, spec: {} };
  const many = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`${index}.log`, "x".repeat(1000)]));
  const laughs = Array.from(
    { length: 12 },
    (_, level) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
  );
  const large = { ...node, spec: { text: "x".repeat(5000) } };

  it.each([
    ["unpacked size of a tar", { unpackedBytes: 9000 }, async () => gzipSync(await tarOf(many)), "unpacked size past"],
    ["unpacked size of a zip", { unpackedBytes: 9000 }, () => zipOf(many), "unpacked size past"],
    ["entries of a tar", { entries: 10 }, () => tarOf(many), "number of files past the limit of 10"],
    ["entries of a zip", { entries: 10 }, () => zipOf(many), "number of files past the limit of 10"],
    ["a piped zip", { heldZipBytes: 100 }, () => zipOf(many), "Save it as a file"],
    ["a JSON document", { documentBytes: 4000 }, () => listOf([large]), "document larger than"],
    ["a YAML document", { documentBytes: 4000 }, () => yamlOf(listOf([large])), "document larger than"],
    ["nesting in JSON", {}, () => '{"a":'.repeat(101), "nested deeper than the limit of 100"],
    ["nesting in YAML", {}, () => `a: ${"[".repeat(200)}`, "nested deeper than the limit of 100"],
    ["aliases", {}, () => ["a0: &a0 lol", ...laughs].join("\n"), "aliases that expand past the limit of 16 MiB"],
    ["an alias of itself", {}, () => "a: &a [*a]", "nested deeper"],
    ["packings", {}, () => Array.from({ length: 9 }).reduce((inner) => gzipSync(inner), "{}"), "packed more times"],
  ])("on %s stops the run", async (_, limits, make, refusal) => {
    await expect(sourceFrom({ file: await make() }, { limits })).rejects.toThrow(new RegExp(`^file .*${refusal}`));
  });

  it("on a document leaves a long list alone, and on aliases a few", async () => {
    const items = Array.from({ length: 200 }, (_, index) => ({ ...node, metadata: { name: `n${index}` } }));
    const aliased = `apiVersion: v1\nitems:\n- &a ${JSON.stringify(node)}\n- {<<: *a, metadata: {name: b}}\nkind: List\n`;
    const paths = { json: listOf(items), yaml: yamlOf(listOf(items)), aliased };
    const source = await sourceFrom(paths, { limits: { documentBytes: 4000 } });
    expect((await source.read(nodes)).items).toHaveLength(202);
  });
});

it("keeps an earlier capture when the files for a new one give nothing", async () => {
  const kept = save("kept.gz", "an earlier capture");
  const cut = (await captureFrom(sourceOf(new Cluster()))).subarray(0, -100);
  const { code, stderr } = await plugin(["capture", kept, "--from", writeTree(scratch(), { "cut.gz": cut })]);
  expect([code, readFileSync(kept, "utf8")]).toEqual([1, "an earlier capture"]);
  expect(stderr).toMatch(/^error: Nothing was saved.*cut\.gz is cut off/);
});

it("finds files in a folder by their content, and reads a path that lies under a folder called logs", async () => {
  const cluster = served(new Cluster());
  const folder = path.join(scratch(), "audit_logs");
  writeTree(folder, {
    state: yamlOf(listOf(cluster.objects)),
    "K.TXT": kubeletsOf(cluster),
    none: absencesOf(cluster),
    notes: "{ hi",
    "photo.jpg": "\0\0",
  });
  expect((await plugin(["--from", folder, "--skip", "payload"])).code).toBe(0);
});
