import { describe, expect, it } from "vitest";
import { Cluster } from "../../fixtures/cluster.ts";
import { complete, guarding } from "../../fixtures/guarded.ts";
import { report, resultIn } from "../../fixtures/judge.ts";
import { releaseOf } from "../../fixtures/objects.ts";

function offering(version, offers, channel = "stable-4.10") {
  const cluster = new Cluster({ version });
  cluster.version.spec.channel = channel;
  cluster.version.status.desired.channels = ["stable-4.9", "stable-4.10"];
  cluster.version.status.availableUpdates = offers.map((offer) => releaseOf(offer));
  return cluster;
}
const to = (version, cluster, rest) => report(cluster, { target: { version, ...rest } });
const offers = ["4.10.9", "4.9.60", "4.10.10", "4.9.7"];

describe("--to X.Y", () => {
  it.each([
    ["4.10", "4.10.10"],
    ["4.9", "4.9.60"],
  ])("%s is %s, by number and not by spelling", async (minor, version) => {
    const { target } = await to(minor, offering("4.9.5", offers));
    expect(target).toMatchObject({ ...releaseOf(version), chosenBy: "flag" });
  });

  it("is the release of that minor that is under way", async () => {
    const cluster = offering("4.9.5", offers);
    cluster.startUpdate("4.10.9");
    expect(await to("4.10", cluster)).toMatchObject({ target: { version: "4.10.9" }, targetStage: "under-way" });
  });

  it("has nothing to do on the newest release of that minor", async () => {
    const judged = await to("4.9", offering("4.9.60", ["4.10.10"]));
    expect([judged.target, resultIn(judged, "update-path").status]).toEqual([null, "skipped"]);
  });

  it("is the second hop of --via once the first is made", async () => {
    const judged = await to("4.10", offering("4.9.5", offers), { via: "auto" });
    expect([judged.target.version, judged.via]).toEqual(["4.10.10", null]);
  });

  const risky = (cluster) => {
    cluster.version.status.conditionalUpdates = [{ release: releaseOf("4.10.3"), risks: [] }];
  };
  const cutOff = (cluster) => cluster.set(cluster.version, "RetrievedUpdates", "False", { reason: "RemoteFailed" });
  it.each([
    ["4.12", "stable-4.10", () => {}, "oc upgrade-preflight route --to 4.12"],
    ["4.1", "stable-4.10", () => {}, "Name a later target"],
    ["4.10", "stable-4.9", () => {}, "oc adm upgrade channel stable-4.10"],
    ["4.10", "stable-4.10", () => {}, "A later patch may have to come first"],
    ["4.10", "stable-4.10", risky, "--to 4.10.3"],
    ["4.9", "stable-4.10", cutOff, "--to-image"],
  ])("%s in %s is never ready without a recommended release", async (minor, channel, arrange, remedy) => {
    const cluster = offering("4.9.5", [], channel);
    arrange(cluster);
    const judged = await to(minor, cluster);
    expect([judged.verdict, judged.target]).toEqual(["incomplete", null]);
    expect(resultIn(judged, "update-path").gaps[0].remedy).toContain(remedy);
  });

  it("has a watch follow the release that is started, and end there although a newer one is on offer", async () => {
    const cluster = offering("4.18.9", ["4.18.10", "4.18.11"], "stable-4.18");
    const watch = guarding(cluster, { target: { version: "4.18" } });
    await watch.pass();
    cluster.startUpdate("4.18.10");
    cluster.renderConfigs();
    await watch.pass(1);
    expect(watch.ending).toBeUndefined();
    complete(cluster, "master", "worker");
    cluster.version.status.availableUpdates = [releaseOf("4.18.11")];
    await watch.pass(10);
    expect(watch.ending).toMatchObject({ result: "finished" });
  });

  it("does not let a watch take a far minor for reached", async () => {
    await expect(guarding(new Cluster(), { target: { version: "4.21" } }).pass()).rejects.toThrow("route --to 4.21");
  });
});
