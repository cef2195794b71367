import { describe, expect, it, vi } from "vitest";
import { addonInputs } from "../../checks/addons/index.ts";
import { gather } from "../../src/sources/gather.ts";
import { addAddon, addCatalog, addInstallPlan, addPackage } from "../fixtures/addons.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report, resultIn } from "../fixtures/judge.ts";
import { object } from "../fixtures/objects.ts";
import { sourceOf } from "../fixtures/source.ts";

const judge = judgeWith("addons");
const minor = { target: { latest: true } };

function having(limits, version) {
  const cluster = new Cluster({ version });
  return { cluster, addon: addAddon(cluster, "logging", ...limits) };
}

describe("a maximum version", () => {
  it.each([
    ['"4.18"', "4.18.9", "version-limit"],
    ["4.18", "4.18.9", "version-limit"],
    ['"v4.9.0"', "4.18.9", "version-limit"],
    ['"4.19"', "4.18.9", undefined],
    ["4.20", "4.19.9", undefined],
    ["4.2", "4.19.9", "version-limit"],
    ['"99"', "4.18.9", undefined],
    ['""', "4.18.9", "invalid-limit"],
    ['"4.19.2"', "4.18.9", "invalid-limit"],
    ['"soon"', "4.18.9", "invalid-limit"],
    ["{", "4.18.9", "invalid-limit"],
  ])("of %s on %s gives %s", async (max, version, code) => {
    const { found } = await judge(having([max], version).cluster, minor);
    expect(found).toEqual(code ? [`blocker ${code} logging.v1.0.0`] : []);
  });

  it("is invalid when given twice, and no limit when absent", async () => {
    expect((await judge(having(["4.30", "4.31"]).cluster, minor)).status).toBe("block");
    expect((await judge(having([]).cluster, minor)).status).toBe("pass");
  });

  it("is unknown when there is no version to hold it against", async () => {
    const target = { image: `registry.invalid/release@sha256:${"a".repeat(64)}` };
    for (const options of [{ target }, { unread: ["clusterversions"] }]) {
      expect(await judge(having(["4.18"]).cluster, options)).toMatchObject({
        status: "unknown",
        summary: "1 add-on, limits not compared",
      });
      expect((await judge(having([]).cluster, options)).status).toBe("pass");
    }
  });

  it("is a note when it stops only the second hop of an EUS-to-EUS update", async () => {
    const target = { version: "4.20.5", via: "4.19.3" };
    expect(await judge(having(["4.19"]).cluster, { target })).toMatchObject({
      summary: "1 add-on, 1 to upgrade between the hops",
      findings: [
        {
          code: "addons/upgrade-between-hops",
          severity: "note",
          evidence: { maxOpenShiftVersion: "4.19", hop: 2, betweenHops: true },
        },
      ],
    });
    expect((await judge(having(["4.20"]).cluster, { target })).found).toEqual([]);
  });

  it("of 4.23 allows 5.0", async () => {
    const target = { version: "5.0.1" };
    expect((await judge(having(["4.23"], "4.22.4").cluster, { target })).found).toEqual([]);
    expect((await judge(having(["4.22"], "4.22.4").cluster, { target })).status).toBe("block");
  });

  it("holds no patch, counts no copy, and only warns of an update that is past the gate", async () => {
    const { cluster, addon } = having(["4.18"]);
    expect((await judge(cluster)).found).toEqual([]);
    cluster.startUpdate("4.19.3");
    expect((await judge(cluster)).status).toBe("warn");
    addon.csv.status.reason = "Copied";
    expect((await judge(cluster)).found).toEqual([]);
  });

  it("is the cause of OLM's own Upgradeable=False", async () => {
    const { cluster } = having(["4.18"]);
    const message =
      "ClusterServiceVersions blocking minor version upgrades to 4.19.0 or higher:\n- maximum supported OCP version for logging/logging.v1.0.0 is 4.18";
    cluster.set(cluster.addOperator("operator-lifecycle-manager"), "Upgradeable", "False", { message });
    const judged = await report(cluster, minor);
    expect(resultIn(judged, "update-path").findings[0].causedBy).toEqual([resultIn(judged, "addons").findings[0].id]);
  });
});

describe("an install plan", () => {
  const remedyWith = async (phase, ...limits) => {
    const { cluster, addon } = having(["4.18"]);
    addInstallPlan(cluster, addon, phase, ...limits);
    return (await judge(cluster, minor)).findings[0].remedy;
  };

  it("is the fix when its approval is the way past a limit", async () => {
    expect(await remedyWith("RequiresApproval", "4.20")).toMatch(
      /v2.0.0 awaits approval: oc -n logging patch installplan install-x7k2p/,
    );
    expect(await remedyWith("RequiresApproval", "4.18")).toContain("4.19 will need a further one");
    expect(await remedyWith("Complete")).toContain("from channel stable-1");
  });

  it("is no finding otherwise", async () => {
    const { cluster, addon } = having(["4.19"]);
    addInstallPlan(cluster, addon, "RequiresApproval");
    expect((await judge(cluster, minor)).found).toEqual([]);
  });
});

describe("an install", () => {
  it.each([
    ["Failed", 1, "warning"],
    ["Installing", 3, "note"],
    ["Installing", 40, "warning"],
  ])("that is %s, and was last healthy %i minutes ago, is a %s", async (phase, minutes, severity) => {
    const { cluster, addon } = having([]);
    addon.csv.status.phase = phase;
    addon.csv.status.conditions.push(
      { phase: "Failed", lastTransitionTime: cluster.ago(minutes) },
      { phase, lastTransitionTime: cluster.ago(1) },
    );
    expect((await judge(cluster)).found).toEqual([`${severity} install-failed logging.v1.0.0`]);
  });

  it("that has just lost its pod, as in any drain, is a note", async () => {
    const { cluster, addon } = having([]);
    Object.assign(addon.csv.status, { phase: "Failed", reason: "ComponentUnhealthy" });
    addon.csv.status.conditions.push({ phase: "Failed", lastTransitionTime: cluster.ago(1) });
    expect((await judge(cluster)).found).toEqual(["note install-failed logging.v1.0.0"]);
  });

  it("that waits for its successor is not reported beside it", async () => {
    const { cluster, addon } = having([]);
    const next = cluster.add(structuredClone(addon.csv));
    next.metadata.name = "logging.v2.0.0";
    next.spec.replaces = "logging.v1.0.0";
    [addon.csv.status.phase, next.status.phase] = ["Replacing", "Failed"];
    expect((await judge(cluster)).found).toEqual(["warning install-failed logging.v2.0.0"]);
  });
});

it("reports subscriptions that one catalog breaks once, and none that is sound", async () => {
  const cluster = new Cluster();
  const [a, b, sound] = ["a", "b", "sound"].map((name) => addAddon(cluster, name).subscription);
  for (const subscription of [a, b])
    cluster.set(subscription, "CatalogSourcesUnhealthy", "True", { message: "catalog gone" });
  cluster.set(sound, "CatalogSourcesUnhealthy", "False");
  cluster.set(sound, "InstallPlanPending", "True");
  expect((await judge(cluster)).findings).toMatchObject([
    {
      code: "addons/subscription-broken",
      severity: "warning",
      objects: [{ name: "a" }, { name: "b" }],
      evidence: { condition: "CatalogSourcesUnhealthy" },
    },
  ]);
});

describe("OLM v1", () => {
  function withExtension() {
    const cluster = new Cluster();
    const extension = cluster.add(
      object("olm.operatorframework.io/v1", "ClusterExtension", "pipelines", { status: {} }),
    );
    cluster.set(extension, "Installed", "True");
    cluster.set(extension, "Progressing", "True", { reason: "Succeeded" });
    return { cluster, extension, olm: cluster.addOperator("olm") };
  }

  it("is quiet about an extension that is installed", async () => {
    expect(await judge(withExtension().cluster, minor)).toMatchObject({ status: "pass", found: [] });
  });

  it("takes limits from the olm operator", async () => {
    const { cluster, olm } = withExtension();
    const message =
      'InstalledOLMOperatorsUpgradeable: Found ClusterExtensions that require upgrades prior to upgrading cluster to version 4.19: bundle "pipelines.v1.2.0" for ClusterExtension "pipelines".';
    cluster.set(olm, "Upgradeable", "False", { message });
    const judged = await report(cluster, minor);
    expect(resultIn(judged, "addons").found).toEqual(["blocker version-limit pipelines"]);
    expect(resultIn(judged, "update-path").findings[0].causedBy).toHaveLength(1);
  });

  it("warns of one that keeps retrying", async () => {
    const { cluster, extension } = withExtension();
    cluster.set(extension, "Progressing", "True", { reason: "Retrying", message: "no bundles found" });
    expect((await judge(cluster)).found).toEqual(["warning install-failed pipelines"]);
  });
});

it("does not apply without OLM, and is unknown but leaves the verdict alone when denied", async () => {
  expect((await judge(new Cluster())).status).toBe("skipped");
  const judged = await report(new Cluster(), { unread: ["clusterserviceversions"] });
  expect([resultIn(judged, "addons").status, judged.verdict]).toEqual(["unknown", "ready"]);
});

describe("the catalog", () => {
  const own = { "stable-1": { version: "1.0.0", max: "4.18" } };
  const newer = (head) => ({ ...own, "stable-2": { version: "2.0.0", skips: ">=1.0.0 <2.0.0", ...head } });
  const switching = `patch subscriptions.operators.coreos.com logging --type merge -p '{"spec":{"channel":"stable-2"}}'`;

  it.each([
    [newer({ max: "4.20" }), "stable-2 has logging.v2.0.0, which supports up to 4.20.", switching],
    [newer({ max: "4.20", skips: undefined, older: ["1.0.0"] }), "supports up to 4.20.", switching],
    [newer({ max: "4.20", skips: ">=1.5.0" }), "No direct upgrade to it shows", " edit "],
    [newer({}), "does not show whether it supports 4.19", " edit "],
    [newer({ max: "4.18" }), "has no channel that lifts that", " edit "],
    [newer({ max: "4.20", minKubeVersion: "1.32.0" }), "has no channel that lifts that", " edit "],
    [newer({ version: "0.9.0" }), "has no channel that lifts that", " edit "],
    [{ ...newer({ max: "4.20" }), "stable-1": { version: "1.1.0", max: "4.19" } }, "stable-1 has", " describe "],
  ])("with %j says that it %s", async (heads, says, remedy) => {
    const { cluster, addon } = having(["4.18"]);
    addPackage(cluster, addon, heads);
    expect((await judge(cluster, minor)).findings).toMatchObject([
      { message: expect.stringContaining(says), remedy: expect.stringContaining(remedy) },
    ]);
  });

  it("likely lifts a limit that its author no longer writes", async () => {
    const { cluster, addon } = having(["4.18"]);
    addon.csv.metadata.annotations["olm.properties"] = '[{"type":"olm.maxOpenShiftVersion","value":"4.18"}]';
    addPackage(cluster, addon, newer({}));
    expect((await judge(cluster, minor)).findings[0].message).toContain("likely has no limit");
  });

  it("is the subscription's own, and unknown when it cannot be read", async () => {
    const { cluster, addon } = having(["4.18"]);
    addon.subscription.spec.source = "mirror";
    addPackage(cluster, addon, newer({ max: "4.20" }));
    expect((await judge(cluster, minor)).findings[0].message).toContain("its upgrades are unknown");
    expect((await judge(cluster, { ...minor, unread: ["packagemanifests"] })).gaps).toMatchObject([
      { input: "packagemanifests.packages.operators.coreos.com", decisive: false },
    ]);
  });

  it("is asked only for the packages of add-ons with a limit, one by one", async () => {
    const { cluster, addon } = having(["4.18"]);
    for (const one of [addon, addAddon(cluster, "free")]) addPackage(cluster, one, own);
    const source = sourceOf(cluster);
    const read = vi.fn(source.read);
    await gather({ ...source, read }, { inputs: new Set(addonInputs), target: {} });
    expect(read.mock.calls.flat().filter(({ kind }) => kind === "PackageManifest")).toMatchObject([
      {
        labelSelector: "catalog=redhat-operators,catalog-namespace=openshift-marketplace",
        fieldSelector: "metadata.name=logging",
      },
    ]);
  });

  it.each([
    ["cs-redhat", "mirror.invalid:8443/redhat/redhat-operator-index:v4.18", true],
    ["redhat-operators", "mirror.invalid/redhat/redhat-operator-index:v4.16", true],
    ["redhat-operators", "registry.redhat.io/redhat/redhat-operator-index:v4.18", false],
    ["cs-redhat", "mirror.invalid/redhat/redhat-operator-index:v4.19", false],
    ["own", "mirror.invalid/own-index:latest", false],
    ["own", "mirror.invalid/storage-operator:v4.2", false],
  ])("%s at %s stays behind: %s", async (name, image, isPinned) => {
    const { cluster } = having([]);
    addCatalog(cluster, name, image);
    expect((await judge(cluster, minor)).found).toEqual(isPinned ? [`note catalog-pinned ${name}`] : []);
    expect((await judge(cluster)).found).toEqual([]);
  });

  it("redhat-marketplace ends with 4.22", async () => {
    const found = async (version) => {
      const { cluster, addon } = having([], version);
      addPackage(cluster, addon, own, "redhat-marketplace");
      return (await judge(cluster, minor)).found;
    };
    expect([await found("4.20.9"), await found("4.21.9")]).toEqual([[], ["warning catalog-retired logging"]]);
  });
});
