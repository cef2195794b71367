import { describe, expect, it } from "vitest";
import { addAddon } from "../fixtures/addons.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { report, resultIn } from "../fixtures/judge.ts";
import { object, releaseOf } from "../fixtures/objects.ts";
import { plugin } from "../fixtures/plugin.ts";

const target = { version: "4.20.5", via: "4.19.3" };
const commands = ({ steps }) => steps.flatMap(({ command }) => command ?? []);
const found = ({ checks }) =>
  checks.flatMap(({ id, findings }) =>
    id === "workloads" || id === "quorum" ? [] : findings.map(({ severity, code }) => `${severity} ${code}`),
  );

const ack = "ack-4.19-admissionregistration-v1beta1-api-removals-in-4.20";

/** Its acknowledgement for the second hop is given. */
function paused(options) {
  const cluster = new Cluster(options);
  cluster.get("ConfigMap", "admin-acks").data[ack] = "true";
  cluster.pool("worker").spec.paused = true;
  return cluster;
}

it("keeps two minors blocked without --via, and points to it", async () => {
  const [finding] = resultIn(await report(paused(), { target: { version: "4.20.5" } }), "update-path").findings;
  expect(finding).toMatchObject({
    code: "update-path/too-far",
    remedy: expect.stringContaining("--to 4.20.5 --via auto"),
  });
});

it("is ready with the workers paused, and shows what is not known of the second", async () => {
  const judged = await report(paused(), { target });
  expect(found(judged)).toEqual([]);
  expect(judged).toMatchObject({
    verdict: "ready",
    target: { version: "4.20.5" },
    via: { version: "4.19.3" },
  });
  expect(resultIn(judged, "update-path").gaps).toMatchObject([{ input: "second hop", decisive: false }]);
});

it("lists the steps in order, from pausing to --pool", async () => {
  const cluster = new Cluster();
  cluster.addPool("empty");
  const judged = await report(cluster, { target });
  expect(judged.verdict).toBe("ready");
  expect(commands(judged)).toEqual([
    "oc upgrade-preflight pause worker --reason 'Control Plane Only update'",
    "oc adm upgrade --to 4.19.3",
    "oc upgrade-preflight --watch --to 4.19.3",
    `oc -n openshift-config patch configmap admin-acks --type merge -p '{"data":{"${ack}":"true"}}'`,
    "oc adm upgrade channel stable-4.20",
    "oc upgrade-preflight --to 4.20.5 --via auto",
    "oc adm upgrade --to 4.20.5",
    "oc upgrade-preflight --watch --to 4.20.5",
    `oc upgrade-preflight --pool worker && oc upgrade-preflight resume worker && oc upgrade-preflight --watch --pool worker`,
  ]);
});

it("still blocks on a paused master pool", async () => {
  const cluster = paused();
  cluster.pool("master").spec.paused = true;
  expect(found(await report(cluster, { target }))).toEqual(["blocker pools/paused"]);
});

describe("--via auto", () => {
  const auto = { target: { ...target, via: "auto" } };

  it("takes the newest recommended release of the next minor", async () => {
    const cluster = paused();
    cluster.version.status.availableUpdates.push(releaseOf("4.19.12"));
    expect((await report(cluster, auto)).via).toMatchObject({ version: "4.19.12", chosenBy: "newest-minor" });
  });

  it("is incomplete when there is none", async () => {
    const cluster = paused();
    cluster.version.status.availableUpdates = [releaseOf("4.18.10")];
    expect(await report(cluster, auto)).toMatchObject({ verdict: "incomplete", steps: [] });
  });

  it("follows the cluster through both hops", async () => {
    const moving = paused();
    moving.startUpdate("4.19.3");
    const during = await report(moving, auto);
    expect(during.via.version).toBe("4.19.3");
    expect(commands(during)[0]).toBe("oc upgrade-preflight --watch --to 4.19.3");

    const between = paused({ version: "4.19.3" });
    between.version.status.availableUpdates = [releaseOf("4.20.5")];
    for (const node of between.nodes("worker")) node.status.nodeInfo.kubeletVersion = "v1.31.4";
    const second = await report(between, auto);
    expect(found(second)).toEqual([]);
    expect([second.via, commands(second)[0]]).toEqual([null, "oc adm upgrade --to 4.20.5"]);

    expect(commands(await report(paused({ version: "4.20.5" }), auto))).toEqual([
      expect.stringContaining("--pool worker"),
    ]);
  });

  it("blocks a target that is further than two minors", async () => {
    const judged = await report(paused(), { target: { version: "4.22.1", via: "auto" } });
    expect(found(judged)).toContain("blocker update-path/wrong-hops");
  });
});

it("makes a step of an add-on that stops only the second hop, and a blocker of one that stops the first", async () => {
  const cluster = paused();
  addAddon(cluster, "storage", "4.19");
  addAddon(cluster, "logging", "4.20");
  const judged = await report(cluster, { target });
  expect([judged.verdict, ...found(judged)]).toEqual(["ready", "note addons/upgrade-between-hops"]);
  expect(judged.steps[3].description).toContain("storage/storage.v1.0.0 supports OpenShift up to 4.19");
  addAddon(cluster, "mesh", "4.18");
  expect((await report(cluster, { target })).verdict).toBe("blocked");
});

it("blocks on the first hop's gates, and makes steps of the second's", async () => {
  const cluster = paused();
  cluster.get("ConfigMap", "admin-gates").data = { "ack-4.19-apis-in-4.20": "Check the APIs." };
  cluster.add(
    object("operator.openshift.io/v1", "CloudCredential", "cluster", { spec: { credentialsMode: "Manual" } }),
  );
  const judged = await report(cluster, { target });
  expect(judged.verdict).toBe("ready");
  expect(judged.steps.slice(3, 5).map(({ command }) => command)).toEqual([
    expect.stringContaining("ack-4.19-apis-in-4.20"),
    expect.stringContaining('upgradeable-to":"4.20.5"'),
  ]);
  cluster.get("ConfigMap", "admin-gates").data["ack-4.18-apis-in-4.19"] = "Check these too.";
  expect(found(await report(cluster, { target }))).toContain("blocker update-path/admin-ack-required");
});

it("judges kubelet skew by the second hop", async () => {
  const cluster = paused();
  cluster.node("worker-0").status.nodeInfo.kubeletVersion = "v1.30.4";
  expect(resultIn(await report(cluster, { target }), "nodes").findings).toMatchObject([
    { severity: "blocker", message: expect.stringContaining("4.20 supports none older than 1.31") },
  ]);
});

it.each([
  [["--via", "auto"], "Name the second"],
  [["--to", "4.19.3", "--via", "auto"], "from one even minor to the next"],
  [["--to", "4.20.5", "--via", "4.18.10"], "from one even minor to the next"],
  [["--to", "4.20.5", "--via", "4.19"], "Give a whole version"],
  [["--to", "4.20.5", "--to-image", releaseOf("4.20.5").image], "only with --via"],
  [["--to", "4.20.5", "--via", "auto", "--watch"], "does not go with --watch"],
])("refuses %j", async (args, advice) => {
  expect(await plugin(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(advice) });
});

describe("the steps", () => {
  it("unpause by hand what was paused by hand", async () => {
    expect(commands(await report(paused(), { target })).at(-1)).toContain(
      `worker --type merge -p '{"spec":{"paused":false}}'`,
    );
  });

  it("are none for hops that cannot follow each other", async () => {
    expect((await report(paused(), { target: { version: "4.22.1", via: "auto" } })).steps).toEqual([]);
  });

  it("do not start with the update when an essential check was left out", async () => {
    const [first] = (await report(paused(), { target })).steps;
    expect(first).toEqual({ description: expect.stringContaining("payload"), command: null });
  });

  it("get an unoffered image past oc only where the cluster has no offers", async () => {
    const starts = async (cluster) =>
      commands(await report(cluster, { target: { image: releaseOf("4.20.5").image, via: releaseOf("4.19.7").image } }))
        .filter((command) => command.startsWith("oc adm upgrade --to-image"))
        .map((command) => command.includes("--allow-explicit-upgrade"));
    expect(await starts(paused())).toEqual([false, false]);
    const disconnected = paused();
    disconnected.set(disconnected.version, "RetrievedUpdates", "False");
    expect(await starts(disconnected)).toEqual([true, true]);
  });
});
