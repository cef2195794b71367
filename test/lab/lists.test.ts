import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { ApiClient } from "../../src/sources/live/api-client.ts";
import { connect } from "../../src/sources/live/connection.ts";
import { resolveLogin } from "../../src/sources/live/kubeconfig.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { resultIn } from "../fixtures/judge.ts";
import { startLive } from "../fixtures/live.ts";
import { digestOf } from "../fixtures/objects.ts";
import { startFaultProxy } from "./fault-proxy.ts";
import { describeLab } from "./lab.ts";
import { freePort } from "./ports.ts";

const isLaterPodPage = (url) => url.startsWith("/api/v1/pods?") && url.includes("continue=");

describeLab("a list of several pages", () => {
  let live;
  beforeAll(async () => {
    live = await startLive();
    const cluster = new Cluster({ now: Date.now() });
    // These sort before the guards, which are thus on a later page: a short list would miss them.
    for (let index = 0; index < 1100; index++)
      delete cluster.addPod(`aaa/pod-${index}`, "worker-0").metadata.creationTimestamp;
    await live.load(cluster);
  });
  afterAll(() => live?.stop());

  async function judge(faultFor, check = "quorum") {
    const proxy = await startFaultProxy(live, faultFor);
    onTestFinished(proxy.stop);
    const report = await live.judge(["--server", proxy.url, "--only", check, "--request-timeout", "4s"]);
    return { ...resultIn(report, check), code: report.code, requests: proxy.requests };
  }
  function once(fault) {
    const faults = [fault];
    return (url) => (isLaterPodPage(url) ? faults.pop() : undefined);
  }

  it.each([410, 500, 503, "reset", "stall", "cut", "html"])("is read whole after one %s", async (fault) => {
    expect(await judge(once(fault))).toMatchObject({ code: 0, summary: expect.stringContaining("12 of 12 guards") });
  });

  it("waits as long as a 429 asks", async () => {
    const { code, requests } = await judge(once(429));
    const [refused, repeated] = requests.filter(({ url }) => isLaterPodPage(url));
    expect(code).toBe(0);
    expect(repeated.at - refused.at).toBeGreaterThanOrEqual(990);
  });

  it.each([404, 410, 500, "reset", "stall", "cut", "html"])(
    "is unread, never short, after a lasting %s",
    async (fault) => {
      const result = await judge((url) => (isLaterPodPage(url) ? fault : undefined));
      expect(result).toMatchObject({
        code: 3,
        found: ["note take-backup cluster"],
        gaps: [
          { input: "pods", decisive: true },
          { input: "etcd metrics", decisive: false },
        ],
      });
      expect(result.requests.filter(({ url }) => isLaterPodPage(url)).length).toBeLessThanOrEqual(4);
    },
  );

  it("does not take a bare 404 for an API that is absent", async () => {
    const { code, gaps } = await judge((url) => (url.includes("poddisruptionbudgets") ? 404 : undefined));
    expect([code, gaps[0].input]).toEqual([3, "poddisruptionbudgets.policy"]);
  });

  it("asks for nothing twice in a whole run, and -v shows each request without credentials", async () => {
    const before = live.auditEvents("preflight").length;
    const image = `127.0.0.1:${await freePort()}/ocp/release@${digestOf("unserved")}`;
    const { stdout, stderr } = await live.preflight(["--to-image", image, "-v", "-o", "json"]);
    const asked = live
      .auditEvents("preflight")
      .map(({ requestURI }) => requestURI)
      .slice(before);
    expect(JSON.parse(stdout).leftOut).toEqual([]);
    expect(asked.filter(isLaterPodPage)).toHaveLength(2);
    expect(asked.filter((uri, index) => asked.indexOf(uri) !== index)).toEqual([]);

    const lines = stderr.trimEnd().split("\n");
    for (const line of lines) expect(line).toMatch(/^(GET|HEAD) https?:\/\/127\.0\.0\.1:\d+\/.* \w+ in \d+ ms$/);
    expect(lines.filter((line) => line.includes(`${live.server}/`))).toHaveLength(asked.length);
    expect(stderr).toContain("ECONNREFUSED");
    expect(stderr).not.toContain(live.token("preflight"));
  });

  it("has at most 16 requests open, and as many to kubelets", async () => {
    const [open, most] = [
      { api: 0, kubelet: 0 },
      { api: 0, kubelet: 0 },
    ];
    const proxy = await startFaultProxy(live, async (url) => {
      const lane = url.includes("/proxy/") ? "kubelet" : "api";
      most[lane] = Math.max(most[lane], ++open[lane]);
      await sleep(100);
      open[lane]--;
    });
    onTestFinished(proxy.stop);
    const client = new ApiClient(
      await connect(resolveLogin({ server: proxy.url, kubeconfig: live.kubeconfig("preflight") }), true),
      30_000,
    );
    const manyTimes = (ask) => Array.from({ length: 40 }, ask);
    await Promise.all([
      ...manyTimes(() => client.get("/version")),
      ...manyTimes(() => client.getFromKubelet("/api/v1/nodes/worker-0/proxy/configz")),
    ]);
    expect(Math.min(most.api, most.kubelet)).toBeGreaterThan(1);
    expect(Math.max(most.api, most.kubelet)).toBeLessThanOrEqual(16);
  });

  it("leaves only a hanging kubelet's node unknown", async () => {
    live.kubelets.serve("192.0.2.2", { stats: "hang" });
    expect(await judge(() => undefined, "disk")).toMatchObject({
      code: 3,
      gaps: [
        { reason: expect.stringMatching(/no answer within 4 s.*master-1$/) },
        { input: "node_filesystem metrics", decisive: false },
      ],
    });
  });
});
