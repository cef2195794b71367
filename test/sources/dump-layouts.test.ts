import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { addonResources } from "../../src/cluster/inputs/addons.ts";
import { budgets } from "../../src/cluster/inputs/budgets.ts";
import { machines } from "../../src/cluster/inputs/machines.ts";
import { pods } from "../../src/cluster/inputs/pods.ts";
import { volumes } from "../../src/cluster/inputs/volumes.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { captureFrom, image, judgeTree, reasons, statuses, withUserStall } from "../fixtures/dump-judging.ts";
import {
  absencesOf,
  gatherExtraTree,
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
  yamlOf,
} from "../fixtures/dumps.ts";
import { resultIn } from "../fixtures/judge.ts";
import { object } from "../fixtures/objects.ts";
import { plugin, scratch } from "../fixtures/plugin.ts";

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
    const fixed = await judgeTree(insightsTree(served(cluster, 200)), { workloads, older });
    expect(statuses(fixed, "drains")).toEqual(["pass"]);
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
