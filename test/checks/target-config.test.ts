import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { foresee } from "../../checks/target-config/foresee.ts";
import { identify } from "../../src/engine/runner.ts";
import { hazardInputs } from "../../src/platform/release/hazards/hazard.ts";
import { hazardsOf } from "../../src/platform/release/hazards/matching.ts";
import { hazardTable } from "../../src/platform/release/hazards/table.ts";
import { gather } from "../../src/sources/gather.ts";
import { crdsIn } from "../../src/sources/registry/crd-manifests.ts";
import { captureOf, reopen, reportFrom } from "../fixtures/capture.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { certificates, cgroups, gates, monitoring, nextOf, route } from "../fixtures/gates.ts";
import { judgeWith, resultIn, snapshotOf } from "../fixtures/judge.ts";
import { config, mco, object } from "../fixtures/objects.ts";

const judge = judgeWith("target-config");
const found = async (cluster, version, options) => (await judge(cluster, { target: { version }, ...options })).found;
const api = "machineconfiguration.openshift.io/v1";
const okd = (minor) => `4.${minor}.0-okd-scos.3`;

function machineConfig(cluster, name, role, spec = {}, annotations = {}) {
  return cluster.add(
    object(api, "MachineConfig", name, { metadata: { labels: { [mco("role")]: role }, annotations }, spec }),
  );
}

function runtimeConfig(cluster, defaultRuntime, finalizers = []) {
  cluster.pool("worker").metadata.labels = { tuned: "" };
  const spec = {
    machineConfigPoolSelector: { matchLabels: { tuned: "" } },
    containerRuntimeConfig: { defaultRuntime },
  };
  return cluster.add(object(api, "ContainerRuntimeConfig", "runtime", { metadata: { finalizers }, spec }));
}

describe("runc", () => {
  const toml = (runtime) => `[crio.runtime]\n# default_runtime = "other"\n  default_runtime = "${runtime}"\n`;
  const plain = (runtime) => ({ source: `data:,${encodeURIComponent(toml(runtime))}` });
  const dropIn = (name, contents) => ({
    config: { storage: { files: [{ path: `/etc/crio/crio.conf.d/${name}`, contents }] } },
  });
  const override = (pool) => `00-override-${pool}-generated-crio-default-container-runtime`;
  const olderOkd = () => new Cluster({ version: okd(19) });

  it.each([
    ["percent-encoded", plain("runc")],
    ["base64", { source: `data:text/plain;charset=utf-8;base64,${btoa(toml("runc"))}` }],
    ["gzipped", { source: `data:;base64,${gzipSync(toml("runc")).toString("base64")}`, compression: "gzip" }],
  ])("in a %s drop-in blocks OKD 4.20, and not OpenShift", async (_, contents) => {
    const [own, other] = [olderOkd(), new Cluster({ version: "4.19.9" })];
    for (const cluster of [own, other]) machineConfig(cluster, "50-runtime", "worker", dropIn("50-runtime", contents));
    expect(await found(own, okd(20))).toEqual(["blocker runc 50-runtime"]);
    expect(await found(own, "4.19.0-okd-scos.9")).toEqual([]);
    expect(await found(other, "4.20.3")).toEqual([]);
  });

  it("is all that a snapshot or a capture keeps of a MachineConfig's files, however far they unpack", async () => {
    const cluster = olderOkd();
    const packed = (text) => ({ source: `data:;base64,${gzipSync(text).toString("base64")}`, compression: "gzip" });
    const files = [
      { source: `data:,${encodeURIComponent(`token = "hunter2"\n${toml("runc")}`)}` },
      { source: "https://files.invalid/hunter2", httpHeaders: [{ name: "Authorization", value: "hunter2" }] },
      { source: "data:,hunter2", compression: "gzip" },
      packed(toml("x".repeat(1_000_000))),
      packed(toml("crun").padEnd(2 ** 21)),
    ].flatMap((contents, index) => dropIn(`5${index}`, contents).config.storage.files);
    files.push({ path: "/var/lib/kubelet/config.json", contents: { source: "data:,hunter2" } });
    const passwd = { users: [{ name: "core", passwordHash: "hunter2" }] };
    const applied = { "kubectl.kubernetes.io/last-applied-configuration": "hunter2" };
    machineConfig(cluster, "50-runtime", "worker", { config: { passwd, storage: { files } } }, applied);

    const capture = await captureOf(cluster);
    for (const kept of [capture, JSON.stringify(await snapshotOf(cluster))])
      expect(kept.match(/hunter2|x{100}|base64,|default_runtime='\w+'/g)).toEqual(["default_runtime='runc'"]);
    const replayed = await reportFrom(await reopen(capture), { target: { version: okd(20) }, skip: ["payload"] });
    expect(resultIn(replayed, "target-config").found).toEqual(["blocker runc 50-runtime"]);
  });

  it("is decided by the last drop-in, and never by the stock one", async () => {
    const cluster = olderOkd();
    machineConfig(cluster, "01-worker-container-runtime", "worker", dropIn("00-default", plain("runc")));
    expect(await found(cluster, okd(20))).toEqual([]);
    machineConfig(cluster, override("worker"), "worker", dropIn("01-ctrcfg-defaultRuntime", plain("runc")));
    expect(await found(cluster, okd(20))).toEqual([`warning runc ${override("worker")}`]);
    const request = runtimeConfig(cluster, "crun");
    expect(await found(cluster, okd(20))).toEqual([]);
    request.spec.containerRuntimeConfig.defaultRuntime = "runc";
    expect(await found(cluster, okd(20))).toEqual(["blocker runc runtime"]);
    machineConfig(cluster, "10-crun", "worker", dropIn("99-crun", plain("crun")));
    expect(await found(cluster, okd(20))).toEqual([]);
  });

  it("left in a custom pool blocks once the pool has a node, even if only the name was read", async () => {
    const cluster = olderOkd();
    const pool = cluster.addPool("infra", { configuration: { source: [{ name: override("infra") }] } });
    const options = { unread: ["machineconfigs"] };
    expect(await found(cluster, okd(20), options)).toEqual([]);
    cluster.addNode("infra-0", "infra");
    expect(await found(cluster, okd(20), options)).toEqual([`blocker runc ${override("infra")}`]);
    pool.spec.paused = true;
    expect(await found(cluster, okd(20), options)).toEqual([`warning runc ${override("infra")}`]);
  });

  it("matters on 5.0 only to a pool that is moving to RHEL 10", async () => {
    const cluster = new Cluster({ version: "4.22.5" });
    runtimeConfig(cluster, "runc");
    expect(await found(cluster, "5.0.1")).toEqual([]);
    cluster.pool("worker").spec.osImageStream = { name: "rhel-10" };
    expect(await found(cluster, "5.0.1")).toEqual(["blocker runc runtime"]);
  });

  it("is a warning for the second hop of --via, and is found for any later hop", async () => {
    const cluster = new Cluster({ version: okd(18) });
    runtimeConfig(cluster, "runc");
    const { findings } = await judge(cluster, { target: { version: okd(20), via: okd(19) } });
    expect(findings).toMatchObject([
      { severity: "warning", evidence: { hop: 2 } },
      { code: "target-config/acknowledgement" },
    ]);
    const { inputs } = await snapshotOf(cluster);
    const rows = (from, to) => hazardsOf({ from, to }, inputs).map(({ row }) => row.id);
    expect([rows(okd(18), okd(19)), rows(okd(19), okd(20))]).toEqual([
      ["apis-removed-after-4.18"],
      ["okd-has-no-runc", "apis-removed-after-4.19"],
    ]);
  });

  it("is all that is kept of a MachineConfig's files", async () => {
    const cluster = olderOkd();
    const spec = dropIn("50-runtime", { source: `${plain("runc").source}hunter2` });
    spec.config.storage.files.push({ path: "/var/lib/kubelet/config.json", contents: { source: "data:,hunter2" } });
    machineConfig(cluster, "50-runtime", "worker", spec);
    const kept = JSON.stringify(await snapshotOf(cluster));
    expect(kept).toContain("runc");
    expect(kept).not.toContain("hunter2");
  });
});

it("warns of a CPU that is shown to lack AVX2", async () => {
  const cluster = new Cluster({ version: okd(19) });
  const flags = (...names) =>
    Object.fromEntries(names.map((name) => [`feature.node.kubernetes.io/cpu-cpuid.${name}`, "true"]));
  cluster.addNode("old", "worker", flags("AVX"));
  cluster.addNode("new", "worker", flags("AVX", "AVX2"));
  expect((await judge(cluster, { target: { version: okd(20) } })).findings).toMatchObject([
    { objects: [{ name: "old" }] },
  ]);
});

it("warns of an OS image that an administrator set, and not of the operator's own", async () => {
  const cluster = new Cluster();
  const spec = { osImageURL: "registry.invalid/os:1" };
  machineConfig(cluster, "00-worker", "worker", spec, { [mco("generated-by-controller-version")]: "abc" });
  expect(await found(cluster)).toEqual([]);
  machineConfig(cluster, "99-os", "worker", spec);
  const annotations = { [mco("os-image-url-overridden")]: "true" };
  cluster.add(object(api, "MachineConfig", "rendered-master-old", { metadata: { annotations } }));
  expect(await found(cluster)).toEqual(["warning os-image-overridden master", "warning os-image-overridden worker"]);
});

it.each([
  ["4.19.11", 3, []],
  ["4.19.12", 3, ["blocker master-label master-0"]],
  ["4.19.13", 1, ["note master-label master-0"]],
  ["4.19.13", 0, []],
  ["4.19.14", 3, []],
])("to %s, %i masters without the control-plane label give %j", async (version, amount, expected) => {
  const cluster = new Cluster();
  for (const { metadata } of cluster.nodes("master").slice(0, amount))
    delete metadata.labels["node-role.kubernetes.io/control-plane"];
  expect(await found(cluster, version)).toEqual(expected);
});

it("blocks on a finalizer only where its MachineConfig is known to be gone, and the target minds", async () => {
  const cluster = new Cluster({ version: "4.16.30" });
  const name = "99-worker-generated-containerruntime";
  machineConfig(cluster, `${name}-1`, "worker");
  runtimeConfig(cluster, "", ["example.com/keep", name, `${name}-1`]);
  for (const version of ["4.17.11", "4.17.24"])
    expect(await found(cluster, version)).toEqual(["blocker stale-finalizer runtime"]);
  for (const version of ["4.17.10", "4.17.25"]) expect(await found(cluster, version)).toEqual([]);
  const denied = await judge(cluster, { target: { version: "4.17.11" }, unread: ["machineconfigs"] });
  expect(denied).toMatchObject({ found: [], gaps: [{ decisive: false }] });
});

it("warns of short image names up to 4.21.1", async () => {
  const cluster = new Cluster({ version: "4.20.9" });
  for (const [name, image] of [
    ["a/pod", "library/redis:7"],
    ["b/pod", "redis:7"],
    ["c/pod", "mirror:5000/redis"],
  ])
    cluster.addPod(name, "worker-0", { spec: { containers: [{ name: "main", image }] } });
  expect(await found(cluster, "4.21.1")).toEqual(["warning short-image-names a", "warning short-image-names b"]);
  expect(await found(cluster, "4.21.2")).toEqual([]);
});

it("warns of IPsec with a paused pool on the way to an early 4.15", async () => {
  const cluster = new Cluster({ version: "4.14.30" });
  cluster.addApp("openshift-ovn-kubernetes/ovn-ipsec-host", ["worker-0"], { kind: "DaemonSet" });
  expect(await found(cluster, "4.15.48")).toEqual([]);
  cluster.pool("worker").spec.paused = true;
  expect(await found(cluster, "4.15.48")).toEqual(["warning ipsec-paused-pool worker"]);
  expect(await found(cluster, "4.15.49")).toEqual([]);
});

describe("an old stored version", () => {
  const name = "plugins.console.openshift.io";
  const released = { "include.release.openshift.io/self-managed-high-availability": "true" };
  const dropped = [`blocker stored-version-dropped ${name}`];

  function storing(annotations = released) {
    const cluster = new Cluster();
    const spec = { versions: [{ name: "v1", storage: true }, { name: "v1alpha1" }] };
    const status = { storedVersions: ["v1alpha1", "v1"] };
    cluster.add(
      object("apiextensions.k8s.io/v1", "CustomResourceDefinition", name, { metadata: { annotations }, spec, status }),
    );
    cluster.version.status.capabilities = { knownCapabilities: ["Console", "Build"], enabledCapabilities: ["Console"] };
    return cluster;
  }

  const manifest = (annotations, ...versions) => `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ${name}
  annotations: ${JSON.stringify({ ...released, ...annotations })}
spec:
  versions:
${versions.map((version) => `  - schema:\n      openAPIV3Schema:\n        description: |\n\n          name: v1alpha1\n    name: ${version}\n`).join("")}`;

  const shipping = (...documents) => {
    const crds = crdsIn("0000_10_plugins.crd.yaml", Buffer.from(["kind: Namespace\n", ...documents].join("")));
    return { inputs: { shippedCrds: { input: "release-crds", items: [crds] } } };
  };

  it("warns without the release on a minor update, or when Failing names it", async () => {
    const [cluster, warned] = [storing(), [`warning old-stored-version ${name}`]];
    expect(await found(cluster, "4.19.3")).toEqual(warned);
    expect(await found(storing({}), "4.19.3")).toEqual([]);
    expect(await found(cluster, "4.18.10")).toEqual([]);
    cluster.set(cluster.version, "Failing", "True", {
      message: `Could not update customresourcedefinition "${name}" (9 of 903)`,
    });
    expect(await found(cluster, "4.18.10")).toEqual(warned);
  });

  it.each([
    [{}, dropped],
    [{ "include.release.openshift.io/self-managed-high-availability": "false" }, []],
    [{ "release.openshift.io/feature-set": "Default" }, dropped],
    [{ "release.openshift.io/feature-set": "TechPreviewNoUpgrade" }, []],
    [{ "capability.openshift.io/name": "Console" }, dropped],
    [{ "capability.openshift.io/name": "Console+Build" }, []],
    [{ "release.openshift.io/delete": "true" }, []],
    [{ "release.openshift.io/create-only": "true" }, []],
  ])("that a manifest with %j drops gives %j", async (annotations, expected) => {
    expect(await found(storing(), "4.19.3", shipping(manifest(annotations, "v1")))).toEqual(expected);
  });

  it("goes by the manifest of the cluster's own feature set, unless the CRD is unmanaged", async () => {
    const cluster = storing();
    const of = (set) => ({ "release.openshift.io/feature-set": set });
    const release = shipping(manifest(of("Default"), "v1alpha1", "v1"), manifest(of("CustomNoUpgrade"), "v1"));
    expect(await found(cluster, "4.18.10", release)).toEqual([]);
    cluster.add(config("FeatureGate", "cluster", { spec: { featureSet: "CustomNoUpgrade" } }));
    expect(await found(cluster, "4.18.10", release)).toEqual(dropped);
    cluster.version.spec.overrides = [{ kind: "CustomResourceDefinition", name, unmanaged: true }];
    expect(await found(cluster, "4.18.10", release)).toEqual([]);
  });

  it("is not cleared by manifests that cannot be parsed", () => {
    expect(crdsIn("a.yaml", Buffer.from(`${manifest({}, "v1")}\n[`))).toBeUndefined();
  });
});

describe("a gate", () => {
  const having = (minor, change, options) => {
    const cluster = new Cluster({ version: `${minor}.9`, ...options });
    change(cluster);
    return cluster;
  };

  it.each(gates)("%s is met on leaving %s, and not by its twin or a patch", async (id, minor, code, cause, twin) => {
    const met = async (change, to) => {
      const { inputs } = await snapshotOf(having(minor, change));
      const hop = { from: `${minor}.9`, to };
      // As a later hop, where nothing is left to the cluster.
      const { met } = foresee([{ from: "4.1.0", to: "4.1.1" }, hop], inputs);
      return identify(met.filter(({ row }) => row.id === id).map(({ found }) => found));
    };
    expect(await met(cause, nextOf(minor))).toMatchObject([
      { code: `target-config/${code}`, severity: "warning", evidence: { source: expect.stringContaining("operator") } },
    ]);
    expect([await met(twin, nextOf(minor)), await met(cause, `${minor}.10`)]).toEqual([[], []]);
  });

  it("has a case above, unless every cluster meets it or no object shows it", () => {
    const untested = hazardTable.filter(({ id, gate }) => gate && !gates.some(([row]) => row === id));
    expect(untested.map(({ id }) => id).filter((id) => !id.startsWith("apis-removed"))).toEqual([
      "sha1-default-certificate",
      "vsphere-versions",
    ]);
  });

  it.each([...new Map(gates.map((row) => [row[2], row])).values()].filter((row) => row[2] !== "acknowledgement"))(
    "%s is found by the preflight for its own hop",
    async (_, minor, code, cause) => {
      const { findings } = await judge(having(minor, cause), { target: { version: nextOf(minor) } });
      expect(findings.map((finding) => finding.code)).toEqual([`target-config/${code}`]);
    },
  );

  it("blocks where the operator shows another reason, and is not said again where it shows this one", async () => {
    const cluster = having("4.18", cgroups("v1"));
    const hold = (reason) => cluster.set(cluster.operator("machine-config"), "Upgradeable", "False", { reason });
    hold("DegradedPool");
    expect(await found(cluster, "4.19.3")).toEqual(["blocker cgroup-v1 cluster"]);
    hold("ClusterOnCgroupV1");
    expect(await found(cluster, "4.19.3")).toEqual([]);
  });

  it("is behind an update that is under way, and of machine-config is none for a hosted cluster", async () => {
    const moving = having("4.18", cgroups("v1"));
    moving.startUpdate("4.19.3");
    expect(await found(moving, "4.19.3")).toEqual([]);
    expect(await found(having("4.18", cgroups("v1"), { shape: "hosted" }), "4.19.3")).toEqual([]);
  });

  it("of the second hop of --via is no blocker, and may be unknown", async () => {
    const via = async (cluster, version) =>
      (await judge(cluster, { target: { version, via: nextOf(cluster.version.status.desired.version.slice(0, 4)) } }))
        .found;
    expect(await via(having("4.14", route({ certificate: certificates.sha1 })), "4.16.9")).toEqual([
      "warning sha1-routes web",
      "note acknowledgement admin-acks",
    ]);
    expect(await via(new Cluster({ version: "4.22.3" }), "5.1.2")).toEqual(["warning gates-unknown version"]);
  });

  it("keeps no key and no value of a config in a capture, and is found there again", async () => {
    const key = "-----BEGIN EC KEY-----\nhunter2\n-----END EC KEY-----";
    const cluster = having("4.15", route({ certificate: `${certificates.sha1}\n${key}`, key }));
    monitoring("telemeterClient: { token: hunter2 }\nprometheusK8s: { externalLabels: { cluster: hunter2 } }")(cluster);
    const target = { version: "4.16.9" };
    const capture = await captureOf(cluster, { target });
    expect(capture).not.toContain("hunter2");
    const { inputs } = await gather(await reopen(capture), { inputs: new Set(hazardInputs), target });
    const rows = (from, to) => hazardsOf({ from, to }, inputs).map(({ row }) => row.id);
    expect(rows("4.15.9", "4.16.9")).toContain("sha1-routes");
    expect(rows("4.19.9", "4.20.9")).toContain("reserved-external-labels");
  });

  it("costs no list of routes past 4.15", async () => {
    const lacks = async (version) =>
      (await snapshotOf(new Cluster({ version }), { unread: ["routes"] })).inputs.routes.shortfall;
    expect([await lacks("4.15.9"), await lacks("4.16.9")]).toEqual([expect.anything(), undefined]);
  });
});
