import { describe, expect, it } from "vitest";
import { judgeRoute, routeInputs } from "../../checks/route/index.ts";
import { viewOf } from "../../src/engine/runner.ts";
import { defaultSettings } from "../../src/engine/settings.ts";
import { gather } from "../../src/sources/gather.ts";
import { addAddon, addCatalog, addRequestCount } from "../fixtures/addons.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { cgroups, credentials, ingress, network, on } from "../fixtures/gates.ts";
import { object, ownerOf, releaseOf } from "../fixtures/objects.ts";
import { sourceOf } from "../fixtures/source.ts";

/** `releases` starts with the cluster's own. */
async function route(releases, arrange = () => {}, { unread, flags = [], ...options } = {}) {
  const versions = releases.split(" ");
  const cluster = new Cluster({ version: versions[0], ...options });
  arrange(cluster);
  const snapshot = await gather(sourceOf(cluster, unread), { inputs: new Set(routeInputs), target: {} });
  const view = viewOf(snapshot, { target: {}, settings: defaultSettings });
  const hops = versions.slice(1).map((to, index) => ({
    from: versions[index],
    to,
    image: releaseOf(to).image,
    channel: `stable-${to.replace(/\.\d+$/, "")}`,
  }));
  const judged = judgeRoute(view, view.context, hops, flags);
  const steps = [...judged.hops.flatMap((hop) => hop.steps), ...judged.closingSteps];
  return {
    ...judged,
    steps,
    commands: steps.flatMap(({ command }) => command ?? []),
    reboots: hops.filter((_, index) => judged.hops[index].workersReboot).map(({ to }) => to),
    /** As "hop severity code", less what every cluster must acknowledge. */
    found: judged.hops.flatMap(({ findings }, index) =>
      findings
        .filter(({ id }) => !id.includes("api-removals"))
        .map(({ severity, code }) => `${index + 1} ${severity} ${code}`),
    ),
  };
}

const far = "4.14.8 4.15.60 4.16.9 4.17.40 4.18.30 4.19.20 4.20.5";
const workersAt = (kubeletVersion) => (cluster) => {
  cluster.pool("worker").spec.paused = true;
  for (const node of cluster.nodes("worker")) node.status.nodeInfo.kubeletVersion = kubeletVersion;
};
const holding = (name, reason, message) => (cluster) =>
  cluster.set(cluster.addOperator(name), "Upgradeable", "False", { reason, message });

describe("the workers reboot", () => {
  it.each([
    [far, ["4.16.9", "4.18.30", "4.20.5"]],
    ["4.15.9 4.16.9 4.17.40", ["4.16.9", "4.17.40"]],
    ["4.14.1 4.14.20 4.15.60 4.16.9", ["4.16.9"]],
    ["4.21.9 4.22.3 5.0.4 5.1.2 5.2.1 5.3.1", ["4.22.3", "5.2.1", "5.3.1"]],
    ["4.18.9 4.18.10", ["4.18.10"]],
  ])("on %s at %j", async (releases, reboots) => {
    expect((await route(releases)).reboots).toEqual(reboots);
  });

  it.each(["compact", "single-node"])("in every hop of a %s cluster, where nothing is paused", async (shape) => {
    const { reboots, commands } = await route("4.16.9 4.17.40 4.18.30", undefined, { shape });
    expect([reboots, commands.filter((command) => /pause|resume/.test(command))]).toEqual([["4.17.40", "4.18.30"], []]);
  });

  it("by the NodePools' own rule on a hosted cluster, which is updated from elsewhere", async () => {
    const { reboots, commands, steps } = await route("4.15.9 4.16.9 4.17.40 4.18.30", undefined, { shape: "hosted" });
    expect(reboots).toEqual(["4.17.40", "4.18.30"]);
    expect(commands.filter((command) => !/^oc upgrade-preflight (--watch )?--to/.test(command))).toEqual([]);
    expect(steps.at(-1).description).toContain(`NodePool to ${releaseOf("4.18.30").image}`);
  });

  it("sooner when they are behind already, and are unpaused as they were paused", async () => {
    const { reboots, commands, found } = await route("4.17.9 4.18.30 4.19.20", workersAt("v1.29.5"));
    expect([reboots, found]).toEqual([["4.18.30", "4.19.20"], []]);
    expect(commands.filter((command) => /pause|resume/.test(command))).toEqual([
      expect.stringContaining(`patch machineconfigpool worker --type merge -p '{"spec":{"paused":false}}'`),
    ]);
  });

  it("before anything else when they are too far behind", async () => {
    const { reboots, commands, found } = await route("4.18.9 4.19.20 4.20.5", workersAt("v1.29.5"));
    expect([reboots, found]).toEqual([["4.20.5"], ["1 blocker nodes/kubelet-skew"]]);
    expect([commands[0], commands.at(-1)]).toEqual([
      expect.stringContaining('"paused":false'),
      expect.stringContaining("resume worker"),
    ]);
  });

  it("before a hop whose gate is fixed by a reboot", async () => {
    const releases = "4.16.1 4.16.9 4.17.40 4.18.30";
    expect((await route(releases, network("OVNKubernetes"))).reboots).toEqual(["4.18.30"]);
    expect((await route(releases, network("OpenShiftSDN"))).reboots).toEqual(["4.16.9", "4.18.30"]);
  });

  it("in a hop that IPsec makes unsafe for a paused pool", async () => {
    const ipsec = (cluster) => {
      const ownerReferences = ownerOf(object("apps/v1", "DaemonSet", "ovn-ipsec-host"));
      cluster.addPod("openshift-ovn-kubernetes/ipsec", "worker-0", { metadata: { ownerReferences } });
    };
    expect(await route("4.14.8 4.15.20 4.16.9", ipsec)).toMatchObject({
      reboots: ["4.15.20", "4.16.9"],
      found: ["1 note target-config/ipsec-paused-pool"],
    });
    expect((await route("4.14.8 4.15.60 4.16.9", ipsec)).reboots).toEqual(["4.16.9"]);
  });
});

describe("the steps", () => {
  it("switch channel, judge, pause, update and resume, all for the run's context", async () => {
    const { commands } = await route("4.16.9 4.17.40 4.18.30", undefined, { flags: ["--context", "east"] });
    expect(commands.map((command) => command.replaceAll("--context east", "@"))).toEqual([
      "oc upgrade-preflight @ --to 4.17.40",
      "oc upgrade-preflight pause @ worker --reason 'Control Plane Only update'",
      "oc adm upgrade @ --to 4.17.40",
      "oc upgrade-preflight @ --watch --to 4.17.40",
      "oc adm upgrade channel @ stable-4.18",
      "oc upgrade-preflight @ --to 4.18.30 --via auto",
      "oc adm upgrade @ --to 4.18.30",
      "oc upgrade-preflight @ --watch --to 4.18.30",
      "oc upgrade-preflight @ --pool worker && oc upgrade-preflight resume @ worker && oc upgrade-preflight @ --watch --pool worker",
    ]);
  });

  it("switch channel, and name versions, where only the channel lacks the cluster's version", async () => {
    const astray = (cluster) => {
      cluster.version.spec.channel = "stable-4.20";
      cluster.set(cluster.version, "RetrievedUpdates", "False", { reason: "VersionNotFound" });
    };
    expect((await route("4.16.9 4.17.40", astray)).commands.filter((command) => command.startsWith("oc adm"))).toEqual([
      "oc adm upgrade channel stable-4.17",
      "oc adm upgrade --to 4.17.40",
    ]);
  });

  it("name images where the cluster has no offers", async () => {
    const offline = (cluster) => cluster.set(cluster.version, "RetrievedUpdates", "False", { reason: "RemoteFailed" });
    const { commands } = await route("4.16.9 4.17.40 4.18.30", offline);
    expect(commands.filter((command) => command.startsWith("oc adm"))).toEqual(
      ["4.17.40", "4.18.30"].map((to) => `oc adm upgrade --to-image ${releaseOf(to).image} --allow-explicit-upgrade`),
    );
  });
});

describe("what must be done", () => {
  it("is only the acknowledgements on a healthy cluster, less those already given", async () => {
    const given = (cluster) => {
      cluster.get("ConfigMap", "admin-acks").data["ack-4.18-kube-1.32-api-removals-in-4.19"] = "true";
    };
    const { hops, gaps } = await route(far, given);
    expect(hops.map(({ findings }) => findings.map(({ evidence }) => evidence.gate).join())).toEqual([
      "",
      "ack-4.15-kube-1.29-api-removals-in-4.16",
      "",
      "",
      "",
      "ack-4.19-admissionregistration-v1beta1-api-removals-in-4.20",
    ]);
    expect(gaps).toEqual([]);
  });

  it("is listed once, at its hop, and blocks only the first", async () => {
    const { found } = await route(far, (cluster) => {
      for (const change of [network("Kuryr"), cgroups("v1")]) change(cluster);
      addAddon(cluster, "logging", "4.16");
      addCatalog(cluster, "cs-redhat", "mirror.invalid/redhat-operator-index:v4.15");
      const caller = [["deployer", "helm/3.9", 4]];
      addRequestCount(cluster, "validatingadmissionpolicies.v1beta1.admissionregistration.k8s.io", "1.34", caller);
    });
    expect(found).toEqual([
      "1 blocker target-config/network-type",
      "2 warning addons/catalog-pinned",
      "3 warning addons/upgrade-between-hops",
      "5 warning target-config/cgroup-v1",
      "6 warning removed-apis/still-called",
    ]);
  });

  it("has new credentials for each minor, but for none that they are prepared for", async () => {
    const { found } = await route("4.16.1 4.17.40 4.17.41 4.18.30 4.19.20", credentials("Manual", "4.17"));
    expect(found).toEqual([3, 4].map((hop) => `${hop} warning target-config/manual-credentials`));
  });

  it("has the cgroup v1 that 4.13 will write", async () => {
    const releases = "4.13.50 4.14.8 4.15.60 4.16.9 4.17.40 4.18.30 4.19.20";
    expect((await route(`4.12.60 ${releases}`, cgroups())).found).toEqual(["7 warning target-config/cgroup-v1"]);
    expect((await route(far, cgroups())).found).toEqual([]);
  });

  it("has the cluster's own gate in place of the row's, at the hop that it holds", async () => {
    const arrange = (cluster) => {
      network("OpenShiftSDN")(cluster);
      cluster.set(cluster.operator("network"), "Upgradeable", "False", { reason: "OpenShiftSDNConfigured" });
    };
    expect((await route("4.16.9 4.17.40", arrange)).found).toEqual(["1 blocker update-path/operator-not-upgradeable"]);
    expect((await route("4.16.1 4.16.9 4.17.40", arrange)).found).toEqual([
      "2 warning update-path/operator-not-upgradeable",
    ]);
  });

  it("has an add-on's limit in place of OLM's condition", async () => {
    const held = holding("operator-lifecycle-manager", "IncompatibleOperatorsInstalled", "logging");
    const { found } = await route("4.16.9 4.17.40", (cluster) => {
      held(cluster);
      addAddon(cluster, "logging", "4.16");
    });
    expect(found).toEqual(["1 blocker addons/version-limit"]);
    expect((await route("4.16.9 4.17.40", held)).found).toEqual(["1 blocker update-path/operator-not-upgradeable"]);
  });

  it("is unknown past the table's last release", async () => {
    expect((await route("4.22.3 5.0.4 5.1.2 5.1.3 5.2.1")).found).toEqual(
      [2, 4].map((hop) => `${hop} warning target-config/gates-unknown`),
    );
  });
});

describe("a gap names", () => {
  const inputsOf = ({ gaps }) => gaps.map(({ input }) => input);

  it("an unread input, where a hop needs it", async () => {
    const unread = ["networks", "routes"];
    expect(inputsOf(await route(far, undefined, { unread }))).toEqual([
      "networks.operator.openshift.io",
      "routes.route.openshift.io",
    ]);
    expect(inputsOf(await route("4.17.40 4.18.30", undefined, { unread }))).toEqual([]);
  });

  it("what the API does not show, until the cluster itself would raise it", async () => {
    const arrange = (cluster) => {
      on("VSphere")(cluster);
      ingress({ defaultCertificate: { name: "own" } })(cluster);
    };
    expect(inputsOf(await route("4.12.60 4.13.50 4.14.8 4.15.60 4.16.9", arrange))).toEqual([
      "cpu-level",
      "vsphere-migration",
      "vsphere-versions",
      "default-certificate",
    ]);
    expect(inputsOf(await route("4.15.60 4.16.9", arrange))).toEqual([]);
  });
});
