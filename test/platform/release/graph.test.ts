import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { resources } from "../../../src/cluster/snapshot.ts";
import { channelsToJoin, channelsToMirror } from "../../../src/platform/release/graph/channels.ts";
import { answerIn } from "../../../src/platform/release/graph/exposure.ts";
import { graphReply, joinGraphs } from "../../../src/platform/release/graph/graph.ts";
import { findRoute } from "../../../src/platform/release/graph/route.ts";
import { inChannel, replyOf, riskOf } from "../../fixtures/graph.ts";
import { root } from "../../fixtures/plugin.ts";

const graphOf = (...replies) => joinGraphs(replies.map((reply) => ({ reply: graphReply.parse(reply) })));
const versionOf = (version, channel = "stable-4.14", status = {}, channels = []) =>
  resources.clusterVersion.schema.parse({
    metadata: { name: "version" },
    spec: { channel },
    status: { desired: { version, channels }, ...status },
  });

/** `samples` are by query. One that has none gives an empty result. */
async function search(graph, from, to, { samples = {}, channel, status } = {}) {
  const asked = [];
  async function ask(queries) {
    asked.push(...queries);
    return queries.map((query) => answerIn({ items: samples[query] ?? [] }));
  }
  const found = await findRoute({ graph, clusterVersion: versionOf(from, channel, status), from, to }, ask);
  return { ...found, asked, way: found.hops?.map((hop) => hop.to) };
}
const wayIn = async (edges, ...rest) => (await search(graphOf(replyOf(edges)), ...rest)).way;

describe("the search", () => {
  it("takes the fewest hops, and among those the newest releases, by number", async () => {
    const edges = ["4.9.1 4.9.9", "4.9.1 4.9.10", "4.9.10 4.9.11", "4.9.9 4.10.2", "4.9.10 4.10.2", "4.9.11 4.10.2"];
    expect(await wayIn(edges, "4.9.1", "4.10.2")).toEqual(["4.9.10", "4.10.2"]);
  });

  it("passes by a newest patch that has no update onward", async () => {
    const edges = ["4.14.8 4.15.40", "4.14.8 4.15.41", "4.15.40 4.16.9", "4.15.40 4.16.10-rc.1", "4.15.40 4.16.10"];
    expect(await wayIn(edges, "4.14.8", "4.16")).toEqual(["4.15.40", "4.16.10"]);
  });

  it("never goes back", async () => {
    expect(await wayIn(["4.14.8 4.14.7", "4.14.7 4.15.1"], "4.14.8", "4.15.1")).toBeUndefined();
  });

  it("keeps to the cluster's tier while that has a route", async () => {
    const graph = graphOf(replyOf(["4.14.8 4.15.1", "4.14.8 4.15.2"], { "4.15.2": ["fast"] }));
    expect((await search(graph, "4.14.8", "4.15")).way).toEqual(["4.15.1"]);
    expect((await search(graph, "4.14.8", "4.15", { channel: "fast-4.14" })).way).toEqual(["4.15.2"]);
    expect((await search(graph, "4.14.8", "4.15.2")).hops[0].channel).toBe("fast-4.15");
  });
});

describe("risks", () => {
  const detour = ["4.14.8 4.14.9", "4.14.9 4.15.1"];
  const direct = ["4.14.8 4.15.1", riskOf("Leak", "leak")];

  it.each([
    [["0"], true, false],
    [["1"], false, true],
    [[], null, null],
    [["0", "0"], null, null],
    [["2"], null, null],
    [["NaN"], null, null],
  ])("samples %j make the edge recommended: %s", async (leak, recommended, applies) => {
    const { hops } = await search(graphOf(replyOf([direct])), "4.14.8", "4.15.1", { samples: { leak } });
    expect(hops).toMatchObject([{ recommended, risks: [{ name: "Leak", applies }] }]);
    const way = await wayIn([direct, ...detour], "4.14.8", "4.15.1", { samples: { leak } });
    expect(way).toEqual(recommended ? ["4.15.1"] : ["4.14.9", "4.15.1"]);
  });

  it("make an edge conditional that is also listed as plain, in whichever channel", async () => {
    const [plain, risky] = [replyOf(["4.14.8 4.15.1"]), replyOf([direct])];
    for (const graph of [graphOf(plain, risky), graphOf(risky, plain), graphOf(replyOf(["4.14.8 4.15.1", direct]))])
      expect((await search(graph, "4.14.8", "4.15.1")).hops[0].recommended).toBeNull();
  });

  it("are decided by the first rule that evaluates, and one that applies beats one that is unknown", async () => {
    const risks = [riskOf("A", "empty", "no", "Always"), riskOf("B", "empty"), riskOf("C", "empty", "Always")];
    risks[0].matchingRules.unshift({ type: "Future" });
    const graph = graphOf(replyOf([["4.14.8 4.15.1", ...risks]]));
    const [hop] = (await search(graph, "4.14.8", "4.15.1", { samples: { no: ["0"] } })).hops;
    expect([hop.recommended, hop.risks.map(({ applies }) => applies)]).toEqual([false, [false, null, true]]);
  });

  it("drop an edge that is in two groups, or has no usable rule", async () => {
    const samples = { leak: ["0"] };
    const unusable = ["4.14.8 4.15.1", { ...riskOf("Odd"), matchingRules: [{ type: "Future" }] }];
    for (const edges of [
      [direct, direct],
      [unusable, "4.14.8 4.15.1"],
    ])
      expect(await wayIn(edges, "4.14.8", "4.15.1", { samples })).toBeUndefined();
    const twoChannels = graphOf(replyOf([direct]), replyOf([direct]));
    expect((await search(twoChannels, "4.14.8", "4.15.1", { samples })).hops[0].risks).toHaveLength(1);
  });

  it("are asked once each, and only for routes that could be the best", async () => {
    const edges = [1, 2, 3].map((patch) => [
      `4.14.8 4.15.${patch}`,
      riskOf("All", "all"),
      riskOf("Own", `own${patch}`),
    ]);
    const samples = { all: ["0"], own3: ["1"], own2: ["0"] };
    const found = await search(graphOf(replyOf(edges)), "4.14.8", "4.15", { samples });
    expect(found).toMatchObject({ way: ["4.15.2"], asked: ["all", "own3", "own2"] });
  });

  it.each([
    ["True", "1", true],
    ["False", "0", false],
    ["Unknown", "0", null],
  ])("the cluster's Recommended=%s wins on the first hop alone", async (status, sample, recommended) => {
    const risk = riskOf("Leak", "leak");
    const conditions = [{ type: "Recommended", status, reason: "Leak" }];
    const conditionalUpdates = ["4.15.1", "4.16.1"].map((version) => ({
      release: { version },
      risks: [risk],
      conditions,
    }));
    const graph = graphOf(replyOf([direct, ["4.15.1 4.16.1", risk]]));
    const { hops } = await search(graph, "4.14.8", "4.16", {
      samples: { leak: [sample] },
      status: { conditionalUpdates },
    });
    expect(hops.map((hop) => hop.recommended)).toEqual([recommended, sample === "0"]);
  });

  it("do not leave a cluster up to date while a newer patch is unevaluated", async () => {
    const edges = [["4.14.8 4.14.9", riskOf("Leak", "leak")]];
    expect(await wayIn(edges, "4.14.8", "4.14")).toEqual(["4.14.9"]);
    expect(await wayIn(edges, "4.14.8", "4.14", { samples: { leak: ["1"] } })).toEqual([]);
  });
});

describe("channels", () => {
  it.each([
    ["4.14.8", "stable-4.14", [], "4.17", "stable-4.14 stable-4.15 stable-4.16 stable-4.17"],
    ["4.16.60", "eus-4.16", [], "4.17.3", "eus-4.16 stable-4.17 eus-4.18"],
    ["4.16.60", "", ["eus-4.16", "eus-4.18"], "4.18", "eus-4.16 stable-4.17 eus-4.18"],
    ["4.22.1", "candidate-4.22", [], "5.0", "candidate-4.22 candidate-4.23 candidate-5.0"],
    ["4.15.0", "stable-4", [], "4.17", "stable-4"],
  ])("from %s in %j", (version, channel, listed, to, names) => {
    expect(channelsToJoin(versionOf(version, channel, {}, listed), to).join(" ")).toBe(names);
  });

  const far = replyOf(["4.14.8 4.14.50", "4.14.50 4.15.40", "4.15.40 4.16.30", "4.16.30 4.17.20", "4.17.20 4.18.10"]);
  it.each([
    ["eus-4.14", "eus-4.14 eus-4.16 eus-4.16 eus-4.18 eus-4.18"],
    ["stable-4.15", "stable-4.15 stable-4.15 stable-4.16 stable-4.18 stable-4.18"],
  ])("are changed as seldom as can be, from %s", async (channel, names) => {
    const graph = graphOf(...channelsToJoin(versionOf("4.14.8", channel), "4.18").map((name) => inChannel(far, name)));
    const { hops } = await search(graph, "4.14.8", "4.18", { channel });
    expect(hops.map((hop) => hop.channel).join(" ")).toBe(names);
  });

  it("are the usual ones where the graph names none", async () => {
    const bare = { ...far, nodes: far.nodes.map(({ version, payload }) => ({ version, payload })) };
    const { hops } = await search(graphOf(bare), "4.14.8", "4.16");
    expect(hops.map((hop) => hop.channel)).toEqual(["stable-4.14", "stable-4.15", "stable-4.16"]);
  });

  it("differ for each release that oc-mirror is to mirror", () => {
    const hops = ["4.14.8", "4.14.50", "4.15.40"].map((to) => ({ to }));
    const names = channelsToMirror(versionOf("4.13.1"), graphOf(far), hops);
    expect(names).toEqual(["stable-4.14", "stable-4.15", "stable-4.16"]);
  });
});

const sample = path.join(root, "../shared/captures/samples/graph-stable-4.13.json");
if (!existsSync(sample)) console.warn("SKIPPED: the tests on a real update graph need ../shared/captures.");

describe.runIf(existsSync(sample))("the real stable-4.13", () => {
  const real = () => graphOf(JSON.parse(readFileSync(sample, "utf8")));

  it("has 98 releases and 1,035 unconditional edges", () => {
    const graph = real();
    const plain = [...graph.values()].flatMap(({ updates }) => [...updates.values()].filter((risks) => !risks[0]));
    expect([graph.size, plain.length]).toEqual([98, 1035]);
  });

  it.each([
    ["4.12.0", "4.13.43", ["4.12.58", "4.13.43"], true],
    ["4.12.5", "4.13.42", ["4.12.57", "4.13.42"], true],
    ["4.12.16", "4.13", ["4.13.43"], true],
    ["4.12.15", "4.13", ["4.12.58", "4.13.43"], true],
    ["4.12.41", "4.13.19", ["4.13.19"], null],
    ["4.12.20", "4.13.4", ["4.13.4"], false],
  ])("leads from %s to %s by %j", async (from, to, way, recommended) => {
    const found = await search(real(), from, to, { channel: "stable-4.13" });
    expect([found.way, found.hops.at(-1).recommended]).toEqual([way, recommended]);
  });
});
