import { mkdirSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { gather } from "../../src/sources/gather.ts";
import { inChannel, replyOf, riskOf, serveGraph } from "../fixtures/graph.ts";
import { waiving } from "../fixtures/judge.ts";
import { digestOf, releaseOf } from "../fixtures/objects.ts";
import { save, scratch } from "../fixtures/plugin.ts";
import { clusterAt, graphAccess, routeTo } from "../fixtures/route.ts";
import { sourceOf } from "../fixtures/source.ts";

const far = replyOf(["4.14.8 4.15.40", "4.14.8 4.15.41", "4.15.40 4.16.30", "4.16.30 4.17.20"]);
const way = ["4.15.40", "4.16.30", "4.17.20"];
const decisive = ({ gaps }) => gaps.filter((gap) => gap.decisive);
const saved = (reply) => ({ given: [save("graph.json", reply)] });

describe("the cluster's update service", () => {
  it("is asked for each channel on the way, with nothing that names the cluster", async () => {
    const { url, requests } = await serveGraph(far);
    const cluster = clusterAt("4.14.8", { upstream: `${url}?site=east&id=mine` });
    const route = await routeTo("4.17", cluster);
    expect([route.way, route.graph.origins, route.graph.releases]).toEqual([way, [url], 5]);
    expect(route.hops[0]).toMatchObject({
      image: releaseOf("4.15.40").image,
      channel: "stable-4.16",
      recommended: true,
    });
    expect(requests.map(({ query }) => query).sort((a, b) => a.channel.localeCompare(b.channel))).toEqual(
      [14, 15, 16, 17].map((y) => ({ site: "east", arch: "amd64", channel: `stable-4.${y}` })),
    );
    expect(requests[0].headers.accept).toBe("application/json");
    expect(JSON.stringify(requests)).not.toMatch(/authorization|0b5d6f1e/);
  });

  it("is asked for the release's architecture, which the nodes may not show", async () => {
    const { url, requests } = await serveGraph(far);
    const cluster = clusterAt("4.14.8", { upstream: url });
    cluster.set(cluster.version, "ReleaseAccepted", "True", { message: 'Payload loaded architecture="Multi"' });
    await routeTo("4.15", cluster);
    expect(requests[0].query.arch).toBe("multi");
  });

  it("is not asked for saved state, unless a URL says so, nor where the cluster is there", async () => {
    const { url, requests } = await serveGraph(far);
    const cluster = clusterAt("4.14.8", { upstream: url });
    const route = await routeTo("4.17", cluster, { isLive: false });
    expect([route.verdict, route.hops]).toEqual(["incomplete", []]);
    expect(route.gaps[0].remedy).toContain(
      `${url}?arch=amd64&channel={stable-4.14,stable-4.15,stable-4.16,stable-4.17}`,
    );
    expect(await routeTo("4.14.8", cluster)).toMatchObject({ verdict: "ready", hops: [] });
    expect(await routeTo("4.13", cluster)).toMatchObject({ verdict: "blocked", hops: [] });
    expect(requests).toEqual([]);
    expect((await routeTo("4.17", cluster, { isLive: false, given: [url] })).way).toEqual(way);
  });

  it.each([
    ["stable-4.17", 400, "incomplete", []],
    ["stable-4.15", 400, "incomplete", way],
    ["stable-4.17", 404, "blocked", []],
    ["stable", 404, "incomplete", []],
  ])("failing for %s with %i makes the route %s", async (failing, status, verdict, hops) => {
    const intercept = (channel, response) => channel.startsWith(failing) && response.writeHead(status).end();
    const { url } = await serveGraph(far, { intercept });
    const route = await routeTo("4.17", clusterAt("4.14.8", { upstream: url.replace("//", "//me:sesame@") }));
    expect([route.verdict, route.way]).toEqual([verdict, hops]);
    expect(decisive(route).some(({ reason }) => reason.includes(`answered ${status}`))).toBe(verdict === "incomplete");
    expect(JSON.stringify(route)).not.toContain("sesame");
  });

  it("may not swell past the limit, however small it is on the wire", async () => {
    const bomb = Buffer.concat(Array(51).fill(gzipSync(Buffer.alloc(1e6, " "))));
    const intercept = (_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end(bomb);
    const { url, requests } = await serveGraph(far, { intercept });
    await expect(routeTo("4.14", clusterAt("4.14.8", { upstream: url }))).rejects.toThrow("larger than 50 MB");
    expect(requests).toHaveLength(1);
  });
});

describe("a saved graph", () => {
  const foreign = { ...far, nodes: far.nodes.map((node) => ({ ...node, payload: `a.example/r@${digestOf("arm")}` })) };

  it("may be oc-mirror's working folder, of which the cluster's architecture is read", async () => {
    const dir = scratch();
    const inner = path.join(dir, "working-dir/hold-release/cincinnati-graph-data");
    mkdirSync(inner, { recursive: true });
    save("arm64-stable-4.16.json", foreign, inner);
    await expect(routeTo("4.17", clusterAt("4.14.8"), { given: [dir] })).rejects.toThrow("holds graphs for arm64");
    for (const channel of ["stable-4.16", "stable-4.17"]) save(`amd64-${channel}.json`, inChannel(far, channel), inner);
    for (const place of [dir, path.join(dir, "working-dir"), inner])
      expect((await routeTo("4.17", clusterAt("4.14.8"), { given: [place] })).way).toEqual(way);
  });

  it("may be UTF-16, as after a PowerShell redirect", async () => {
    const bytes = Buffer.from(`\ufeff${JSON.stringify(far, null, 1).replaceAll("\n", "\r\n")}`, "utf16le");
    expect((await routeTo("4.17", clusterAt("4.14.8"), saved(bytes))).way).toEqual(way);
  });

  it.each([
    ["", "it is empty"],
    [JSON.stringify(far).slice(0, 200), "is cut off"],
    [{ kind: "missing_params", value: "channel" }, "missing_params: channel"],
    [{ ...far, edges: [[0, 99]] }, "a node that does not exist"],
    [{ ...far, edges: [null] }, "edges: expected pairs"],
    [{ nodes: [] }, "edges: expected pairs"],
    [{ ...far, conditionalEdges: [{ edges: [[0, 1]] }] }, "conditionalEdges.0.edges: expected versions"],
    [{ nodes: [{ version: "latest", payload: "a" }], edges: [] }, "nodes.0.version: not a version"],
    [foreign, "another architecture"],
  ])("is refused with its fault: %#", async (reply, fault) => {
    await expect(routeTo("4.17", clusterAt("4.14.8"), saved(reply))).rejects.toThrow(fault);
  });

  it.each([
    ["4.14.8", "4.18", "incomplete", "lead into 4.18"],
    ["4.14.9", "4.17", "incomplete", "lacks 4.14.9"],
    ["4.15.41", "4.17", "blocked", "no updates lead from 4.15.41"],
    ["4.14.8", "4.17.99", "blocked", "4.17.99 is not in"],
  ])("from %s to %s is %s", async (from, to, verdict, words) => {
    const route = await routeTo(to, clusterAt(from), saved(far));
    expect(route).toMatchObject({ verdict, hops: [], closingSteps: [] });
    expect(route.gaps[0]?.reason ?? route.summary).toContain(words);
  });

  it("gives a warning where the cluster is not offered the first hop", async () => {
    const codesWith = async (offers) =>
      (await routeTo("4.17", clusterAt("4.14.8", { channel: "stable-4.16", offers }), saved(far))).hops[0].findings.map(
        ({ code }) => code,
      );
    expect(await codesWith(["4.15.41"])).toContain("update-path/not-offered");
    expect(await codesWith(["4.15.40"])).not.toContain("update-path/not-offered");
  });
});

it.each([
  ["clusterserviceversions", "incomplete"],
  ["networks", "incomplete"],
  ["catalogsources", "incomplete"],
  ["machineconfigs", "ready"],
  ["clusterversions", "incomplete"],
])("without %s, a route is %s", async (plural, verdict) => {
  const route = await routeTo("4.17", clusterAt("4.14.8"), { ...saved(far), unread: [plural] });
  expect([route.verdict, route.gaps.some(({ input }) => input.startsWith(plural))]).toEqual([verdict, true]);
});

describe("a route", () => {
  const found = ({ hops }) => hops.map(({ findings }) => findings.map(({ severity, code }) => `${severity} ${code}`));

  it("skips no minor, whatever the graph says", async () => {
    const leaping = replyOf(["4.14.8 4.17.20", "4.14.8 4.15.40", "4.15.40 4.16.30", "4.16.30 4.17.20"]);
    expect((await routeTo("4.17", clusterAt("4.14.8"), saved(leaping))).way).toEqual(way);
  });

  it("is not there if one saved channel holds both minors, and not known if none does", async () => {
    const parts = [["4.14.8 4.14.9"], ["4.15.1 4.15.2"]];
    const verdictOf = async (...replies) => {
      const given = replies.map((edges) => save("graph.json", replyOf(edges)));
      return (await routeTo("4.15", clusterAt("4.14.8"), { given })).verdict;
    };
    expect([await verdictOf(parts.flat()), await verdictOf(...parts)]).toEqual(["blocked", "incomplete"]);
  });

  it("that starts where an update under way ends has that minor's gates as warnings", async () => {
    const cluster = clusterAt("4.14.8", { channel: "stable-4.16" });
    cluster.startUpdate("4.15.40");
    cluster.set(cluster.version, "Upgradeable", "False", { reason: "UpdateInProgress" });
    const quiet = await routeTo("4.16", cluster, saved(far));
    expect([quiet.verdict, found(quiet)]).toEqual(["ready", [["warning target-config/acknowledgement"]]]);
    cluster.get("ConfigMap", "admin-gates").data = { "ack-4.15-kube-1.29-api-removals-in-4.16": "APIs go." };
    expect(found(await routeTo("4.16", cluster, saved(far)))).toEqual([["warning update-path/admin-ack-required"]]);
  });

  it.each([
    ["FeatureGates_RestrictedFeatureGates_TechPreviewNoUpgrade", "blocked", false],
    ["SomethingToFix", "ready", true],
  ])("whose second hop is held for %s is %s", async (reason, verdict, hasSteps) => {
    const cluster = clusterAt("4.16.1");
    cluster.set(cluster.operator("kube-apiserver"), "Upgradeable", "False", { reason });
    const route = await routeTo("4.17", cluster, saved(replyOf(["4.16.1 4.16.2", "4.16.2 4.17.1"])));
    expect([route.verdict, route.hops.some(({ steps }) => steps.length > 0)]).toEqual([verdict, hasSteps]);
  });
});

describe("a route's risks", () => {
  const risky = replyOf(["4.16.1 4.16.2", ["4.16.2 4.17.1", riskOf("Leak", "leak")]]);
  const judge = (options, shape) => routeTo("4.17", clusterAt("4.16.1", { shape }), { ...saved(risky), ...options });

  it.each([
    [["0"], "ready", "2 hops to 4.17.1"],
    [["1"], "blocked", "no route is recommended"],
    [[], "incomplete", "no route is known to be recommended"],
  ])("with samples %j make it %s, and it is still shown", async (samples, verdict, words) => {
    const route = await judge({ metrics: () => samples });
    expect(route).toMatchObject({ verdict, way: ["4.16.2", "4.17.1"], summary: expect.stringContaining(words) });
  });

  it.each([[["1"]], [[]]])("can be waived, and the hop stays unrecommended", async (samples) => {
    const route = await judge({ metrics: () => samples, waivers: waiving("update-path/risk") });
    expect([route.verdict, Boolean(route.hops[1].recommended)]).toEqual(["ready", false]);
  });

  it("are not asked of saved state or of a hosted cluster", async () => {
    const metrics = () => ["0"];
    for (const route of [await judge({ metrics, isLive: false }), await judge({ metrics }, "hosted")])
      expect([route.verdict, route.hops[1].recommended, route.asked]).toEqual(["incomplete", null, []]);
  });

  it("cost a dead Thanos two requests, and the route that was passed over is named", async () => {
    const newer = [2, 3, 4, 5].map((patch) => [`4.16.1 4.17.${patch}`, riskOf(`R${patch}`, `query${patch}`)]);
    const route = await judge(saved(replyOf(["4.16.1 4.17.1", ...newer])));
    expect(route).toMatchObject({ verdict: "ready", way: ["4.17.1"], asked: ["query5", "vector(1)"] });
    expect(route.gaps[0]).toMatchObject({ decisive: false, reason: expect.stringContaining("1 hop to 4.17.5") });
  });
});

describe("--to X.Y", () => {
  async function resolved(target, { isLive, arrange, given } = {}) {
    const { url, requests } = await serveGraph(far);
    const cluster = clusterAt("4.14.8", { channel: "eus-4.16", upstream: url, offers: ["4.15.40", "4.15.41"] });
    arrange?.(cluster);
    const graph = graphAccess(cluster, given, isLive);
    const { request } = await gather(sourceOf(cluster), { inputs: new Set(), target, graph });
    return { ...request, requests: requests.length };
  }

  it("asks no update service without --via, nor does a whole version with it", async () => {
    for (const target of [{ version: "4.15" }, { version: "4.16" }, { version: "4.16.30", via: "auto" }])
      expect(await resolved(target)).toEqual({ requests: 0 });
  });

  it("takes both hops of --via auto from the graph, by way of an offer that has an update onward", async () => {
    expect(await resolved({ version: "4.16", via: "auto" })).toMatchObject({ version: "4.16.30", via: "4.15.40" });
  });

  it("holds a whole version against a graph that is given", async () => {
    const to = (via) => resolved({ version: "4.16.30", via }, saved(far));
    expect(await to("auto")).toMatchObject({ version: "4.16.30", via: "4.15.40" });
    expect((await to("4.15.41")).unresolved.reason).toContain("no recommended second hop to 4.16.30 from 4.15.41");
  });

  it("keeps to a first hop that is named or under way", async () => {
    expect(await resolved({ version: "4.16", via: "4.15.40" })).toMatchObject({ version: "4.16.30", via: "4.15.40" });
    const arrange = (cluster) => cluster.startUpdate("4.15.41");
    for (const [via, options] of [["4.15.41"], ["auto", { arrange }]])
      expect((await resolved({ version: "4.16", via }, options)).unresolved.reason).toContain("from 4.15.41");
  });

  it("says how to get the graph for saved state", async () => {
    const { unresolved, requests } = await resolved({ version: "4.16", via: "auto" }, { isLive: false });
    expect([unresolved.remedy, requests]).toEqual([expect.stringContaining("curl"), 0]);
  });
});
