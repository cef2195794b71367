import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report, resultIn, waiving } from "../fixtures/judge.ts";
import { releaseOf } from "../fixtures/objects.ts";

const judge = judgeWith("update-path");
const to = (version) => ({ target: { version } });

function disconnected(options) {
  const cluster = new Cluster(options);
  cluster.version.status.availableUpdates = null;
  cluster.set(cluster.version, "RetrievedUpdates", "False", { reason: "RemoteFailed" });
  return cluster;
}

describe("the target", () => {
  it("is the request, else the newest patch, else the newest minor, else none", async () => {
    const cluster = new Cluster();
    const { status, spec } = cluster.version;
    status.availableUpdates = ["4.18.11", "4.19.10", "4.18.100", "4.19.9"].map(releaseOf);
    spec.desiredUpdate = { version: "4.19.9" };
    expect((await report(cluster)).target).toEqual({ ...releaseOf("4.19.9"), kind: "minor", chosenBy: "requested" });
    delete spec.desiredUpdate;
    expect((await report(cluster)).target).toMatchObject({
      version: "4.18.100",
      kind: "patch",
      chosenBy: "newest-patch",
    });
    expect((await report(cluster, { target: { latest: true } })).target).toMatchObject({
      version: "4.19.10",
      chosenBy: "flag",
    });
    status.availableUpdates = ["4.19.9", "4.19.10"].map(releaseOf);
    expect((await report(cluster)).target).toMatchObject({ version: "4.19.10", chosenBy: "newest-minor" });
    status.availableUpdates = null;
    expect(await report(cluster)).toMatchObject({ target: null, verdict: "ready" });
    expect((await judge(cluster)).status).toBe("skipped");
  });

  it("is matched to an offer by digest, under a mirror's name", async () => {
    const image = releaseOf("4.19.3").image.replace("registry.invalid", "mirror.invalid");
    expect((await report(new Cluster(), { target: { image } })).target).toMatchObject({ version: "4.19.3", image });
  });

  it.each([{}, { version: "4.18.10" }])(
    "is unknown without offers, and --to-image is asked for (%j)",
    async (target) => {
      const { status, gaps } = await judge(disconnected(), { target });
      expect(status).toBe("unknown");
      expect(gaps[0].remedy).toContain("--to-image");
    },
  );

  it.each([
    [["4.18.9"], "pass"],
    [["4.18.12"], "block"],
  ])("is judged by the release's predecessors %j when there are no offers", async (previous, status) => {
    const inputs = { releaseMetadata: { input: "release-metadata", items: [{ version: "4.19.3", previous }] } };
    expect((await judge(disconnected(), { target: { image: releaseOf("4.19.3").image }, inputs })).status).toBe(status);
  });
});

it.each([
  ["4.18.9", "4.18.77", "not-offered"],
  ["4.18.9", "4.20.1", "too-far"],
  ["4.21.9", "5.0.1", "too-far"],
  ["4.22.9", "5.0.1", "not-offered"],
  ["4.23.9", "5.0.1", "not-offered"],
  ["4.23.9", "5.1.1", "too-far"],
  ["4.18.9", "4.18.2", "rollback"],
])("blocks %s to %s as %s", async (version, target, code) => {
  expect((await judge(new Cluster({ version }), to(target))).found).toEqual([`blocker ${code} version`]);
});

it("only warns of a rollback to the previous patch", async () => {
  const cluster = new Cluster();
  cluster.version.status.history.push({ ...releaseOf("4.18.8"), state: "Completed" });
  expect((await judge(cluster, to("4.18.8"))).found).toContain("warning rollback version");
});

it("blocks a rollback past another image of the running version", async () => {
  const cluster = new Cluster();
  const earlier = [{ version: "4.18.9", image: releaseOf("4.18.9-amd64").image }, releaseOf("4.18.8")];
  cluster.version.status.history.push(...earlier.map((release) => ({ ...release, state: "Completed" })));
  expect((await judge(cluster, { target: { image: releaseOf("4.18.8").image } })).found).toEqual([
    "blocker rollback version",
  ]);
});

it.each([
  ["4.18.9", "4.19", "note minor-updates-held version"],
  ["4.15.9", "4.16", "blocker not-upgradeable version"],
])("judges a retarget from %s to a newer %s by the release that is being applied", async (version, minor, found) => {
  const cluster = new Cluster({ version });
  cluster.startUpdate(`${minor}.3`);
  cluster.version.status.availableUpdates = [releaseOf(`${minor}.4`)];
  cluster.set(cluster.version, "Upgradeable", "False", { reason: "PoolUpdating" });
  expect((await judge(cluster, to(`${minor}.4`))).found).toEqual([found]);
});

it.each([
  ["stable-4.18", [], "channel stable-4.19"],
  ["fast-4.18", ["fast-4.19", "stable-4.19"], "channel fast-4.19"],
  ["eus-4.18", [], "channel stable-4.19"],
  ["stable-4.18", ["fast-4.19", "stable-4.18"], "channel fast-4.19"],
  ["stable-4.18", ["candidate-4.19", "stable-4.18"], "a later patch first"],
  ["stable-4.19", ["fast-4.19", "stable-4.19"], "channel fast-4.19"],
  ["fast-4.19", ["fast-4.19", "stable-4.19"], "wait until"],
])("in %s, with the release in %j, advises: %s", async (channel, channels, advice) => {
  const cluster = new Cluster();
  cluster.version.spec.channel = channel;
  cluster.version.status.desired.channels = channels;
  expect((await judge(cluster, to("4.19.9"))).findings[0].remedy).toContain(advice);
});

it("advises a channel, not an image, when the channel lacks the cluster's version", async () => {
  const cluster = disconnected();
  cluster.version.spec.channel = "fast-4.17";
  cluster.set(cluster.version, "RetrievedUpdates", "False", { reason: "VersionNotFound" });
  expect((await judge(cluster)).gaps[0].remedy).toMatch(/oc adm upgrade channel fast-4\.18$/);
});

it("neither blocks on an accepted risk, nor says that it does not apply", async () => {
  const cluster = new Cluster();
  const risks = ["Slow", "Loud"].map((name) => ({ name, url: `https://risks.invalid/${name}` }));
  const conditions = [{ type: "Recommended", status: "False", reason: "Loud", message: risks[1].url }];
  cluster.version.status.conditionalUpdates = [{ release: releaseOf("4.19.1"), risks, conditions }];
  cluster.version.spec.desiredUpdate = { acceptRisks: [{ name: "Slow" }] };
  expect((await judge(cluster, to("4.19.1"))).findings).toMatchObject([
    { severity: "blocker", evidence: { risk: "Loud" } },
    { severity: "note", message: expect.stringContaining("is accepted") },
  ]);
});

it("refuses an image that is named by tag", async () => {
  const { found } = await judge(new Cluster(), { target: { image: "registry.invalid/ocp/release:4.18.10" } });
  expect(found).toContain("blocker image-by-tag version");
});

it("names each risk, and blocks on those that apply", async () => {
  const cluster = new Cluster();
  const risks = ["Slow", "Loud", "Elsewhere"].map((name) => ({
    name,
    message: `It is ${name}.`,
    url: `https://risks.invalid/${name}`,
  }));
  const conditions = [
    { type: "Recommended", status: "False", reason: "MultipleReasons", message: `${risks[0].url}\n\n${risks[1].url}` },
  ];
  cluster.version.status.conditionalUpdates = [{ release: releaseOf("4.19.1"), risks, conditions }];
  const { findings } = await judge(cluster, to("4.19.1"));
  expect(findings.map(({ id, severity }) => `${severity} ${id}`)).toEqual([
    "blocker update-path/risk:ClusterVersion/version:Slow",
    "blocker update-path/risk:ClusterVersion/version:Loud",
    "note update-path/risk:ClusterVersion/version:Elsewhere",
  ]);
});

describe("gates", () => {
  it("stop a minor update and not a patch, with one finding for each cause", async () => {
    const cluster = new Cluster();
    cluster.set(cluster.operator("network"), "Upgradeable", "False", { reason: "OpenShiftSDNConfigured" });
    cluster.set(cluster.operator("ingress"), "Upgradeable", "Unknown");
    cluster.set(cluster.version, "Upgradeable", "False", { reason: "MultipleReasons" });
    cluster.set(cluster.version, "UpgradeableClusterOperators", "False", { reason: "OpenShiftSDNConfigured" });
    cluster.set(cluster.version, "UpgradeableDeletesInProgress", "False", { reason: "ResourceDeletesInProgress" });
    expect((await judge(cluster, to("4.19.3"))).found).toEqual([
      "blocker operator-not-upgradeable network",
      "blocker not-upgradeable version",
    ]);
    expect((await judge(cluster, to("4.18.10"))).found).toEqual(["note minor-updates-held version"]);
  });

  it("are those of the current minor, and open on exactly true", async () => {
    const cluster = new Cluster();
    cluster.get("ConfigMap", "admin-gates").data = {
      "ack-4.18-apis-in-4.19": "Read this.",
      "ack-4.19-later": "Not yet.",
    };
    const acks = cluster.get("ConfigMap", "admin-acks").data;
    acks["ack-4.18-apis-in-4.19"] = "True";
    const { found, findings, summary } = await judge(cluster, to("4.19.3"));
    expect(found).toEqual(["blocker admin-ack-required admin-acks"]);
    expect(summary).toBe("4.19.3 is recommended in stable-4.19, but 1 gate is closed");
    expect(findings[0].remedy).toContain(
      `patch configmap admin-acks --type merge -p '{"data":{"ack-4.18-apis-in-4.19":"true"}}'`,
    );
    acks["ack-4.18-apis-in-4.19"] = "true";
    expect((await judge(cluster, to("4.19.3"))).found).toEqual([]);
  });

  it("are counted once, whatever words an operator's reason holds", async () => {
    const cluster = new Cluster();
    const reason = "UnsupportedConfigOverrides_UnsupportedConfigOverridesSet";
    for (const object of [cluster.operator("etcd"), cluster.version])
      cluster.set(object, "Upgradeable", "False", { reason });
    expect((await judge(cluster, to("4.19.3"))).found).toEqual(["blocker operator-not-upgradeable etcd"]);
    expect((await judge(cluster, to("4.18.10"))).found).toEqual(["note minor-updates-held version"]);
  });

  it("are told apart by their text from 4.23 and 5.0", async () => {
    const cluster = new Cluster({ version: "5.0.9" });
    const gate = "Check:\n* your clients\n* your webhooks";
    cluster.get("ConfigMap", "admin-gates").data = { "ack-5.0-apis": gate };
    cluster.set(cluster.operator("ingress"), "Upgradeable", "False", { message: "HAProxy is old." });
    const withCauses = (...causes) => {
      const message = `Cluster should not be upgraded for multiple reasons:${causes.map((text) => `\n* ${text}`).join("")}`;
      cluster.set(cluster.version, "Upgradeable", "False", { reason: "MultipleReasons", message });
      return judge(cluster, to("5.1.3"));
    };
    const known = ["blocker admin-ack-required admin-acks", "blocker operator-not-upgradeable ingress"];
    expect((await withCauses(gate, "HAProxy is old.")).found).toEqual(known);
    const { found, findings } = await withCauses(gate, "HAProxy is old.", "Deletions are pending.");
    expect(found).toEqual([...known, "blocker not-upgradeable version"]);
    expect(findings[2].message).toMatch(/\): Deletions are pending\.$/);
  });

  it("block when malformed or missing", async () => {
    const cluster = new Cluster();
    cluster.get("ConfigMap", "admin-gates").data = { nonsense: "?" };
    cluster.remove(cluster.get("ConfigMap", "admin-acks"));
    expect((await judge(cluster, to("4.19.3"))).found).toEqual([
      "blocker admin-gates-broken admin-acks",
      "blocker admin-gates-broken admin-gates",
    ]);
  });

  it("are still seen through the condition when the ConfigMaps are denied", async () => {
    const cluster = new Cluster();
    const options = { ...to("4.19.3"), unread: ["configmaps"] };
    expect((await judge(cluster, options)).status).toBe("pass");
    cluster.set(cluster.version, "Upgradeable", "False", { reason: "AdminAckRequired" });
    expect((await judge(cluster, options)).found).toEqual(["blocker not-upgradeable version"]);
  });
});

it.each([
  ["4.21.9", "4.21.10", "blocker"],
  ["4.22.9", "4.22.10", "warning"],
  ["4.22.9", "4.23.3", "blocker"],
])("takes an override from %s to %s as a %s", async (version, target, severity) => {
  const cluster = new Cluster({ version });
  cluster.version.spec.overrides = [{ kind: "Deployment", group: "apps", namespace: "a", name: "b", unmanaged: true }];
  const { found, findings } = await judge(cluster, to(target));
  expect(found).toEqual([`${severity} overrides version`]);
  const [{ commands, undo }] = findings[0].fixes;
  const patches = [...commands, ...undo].map((argv) => JSON.parse(argv.at(-1)).spec.overrides);
  expect(patches).toEqual([null, cluster.version.spec.overrides]);
});

describe("an EUS-to-EUS update", () => {
  const target = { version: "4.20.5", image: releaseOf("4.20.5").image, via: "4.19.3" };
  const fitting = { version: "4.20.5", previous: ["4.19.3"] };
  const withSecond = (metadata) => ({
    target,
    inputs: { secondHopPayload: { input: "registry", items: [{ metadata, unreadSettings: [] }] } },
  });

  it("is quiet when the second release fits the first", async () => {
    expect((await judge(new Cluster(), withSecond(fitting))).found).toEqual([]);
  });

  it.each([
    ["wrong-image", { version: "4.20.6" }, { hop: 2, named: "4.20.5", found: "4.20.6" }],
    ["not-a-predecessor", { previous: ["4.19.9"] }, { hop: 2, previous: ["4.19.9"] }],
  ])("is blocked as %s by a second release with %j", async (code, change, evidence) => {
    const { findings } = await judge(new Cluster(), withSecond({ ...fitting, ...change }));
    expect(findings).toMatchObject([{ code: `update-path/${code}`, severity: "blocker", evidence }]);
  });

  it("finds an unsupported second hop behind a waived wrong image", async () => {
    const options = withSecond({ version: "4.20.6", previous: ["4.19.9"] });
    expect((await judge(new Cluster(), options)).findings).toHaveLength(1);
    const { status, findings } = await judge(new Cluster(), {
      ...options,
      waivers: waiving("update-path/wrong-image"),
    });
    expect([status, findings[1]?.code]).toEqual(["block", "update-path/not-a-predecessor"]);
  });

  it("is blocked when the hops leave a minor out", async () => {
    const { findings } = await judge(new Cluster(), { target: { version: "4.22.1", via: "auto" } });
    expect(findings).toMatchObject([
      { code: "update-path/wrong-hops", severity: "blocker", evidence: { via: "4.19.3", to: "4.22.1" } },
    ]);
  });

  it.each([
    ["4.22.9", "5.0.3", "5.1.2", []],
    ["5.0.9", "5.1.3", "5.2.1", []],
    ["5.2.9", "5.3.3", "5.4.1", []],
    ["4.22.9", "4.23.3", "5.1.2", ["blocker wrong-hops version"]],
  ])("goes from %s by %s to %s: %j", async (from, via, version, found) => {
    const cluster = new Cluster({ version: from });
    cluster.version.status.availableUpdates = [releaseOf(via)];
    for (const named of [via, "auto"]) {
      const judged = await report(cluster, { target: { version, via: named } });
      expect([judged.via.version, resultIn(judged, "update-path").found]).toEqual([via, found]);
    }
  });

  it("notes a gate that closes only after the first hop", async () => {
    const cluster = new Cluster();
    cluster.get("ConfigMap", "admin-gates").data = { "ack-4.19-apis": "Check the APIs." };
    expect((await judge(cluster, withSecond(fitting))).findings).toMatchObject([
      {
        code: "update-path/gate-between-hops",
        severity: "note",
        evidence: { gate: "ack-4.19-apis", betweenHops: true },
      },
    ]);
  });
});
