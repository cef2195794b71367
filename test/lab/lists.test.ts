import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { resultIn } from "../fixtures/judge.ts";
import { startLive } from "../fixtures/live.ts";
import { startFaultProxy } from "./fault-proxy.ts";
import { describeLab } from "./lab.ts";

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
      expect(result).toMatchObject({ code: 3, findings: [], gaps: [{ input: "pods", decisive: true }] });
      expect(result.requests.filter(({ url }) => isLaterPodPage(url)).length).toBeLessThanOrEqual(4);
    },
  );

  it("does not take a bare 404 for an API that is absent", async () => {
    const { code, gaps } = await judge((url) => (url.includes("poddisruptionbudgets") ? 404 : undefined));
    expect([code, gaps[0].input]).toEqual([3, "poddisruptionbudgets.policy"]);
  });

  it("leaves only a hanging kubelet's node unknown", async () => {
    live.kubelets.serve("192.0.2.2", { stats: "hang" });
    expect(await judge(() => undefined, "disk")).toMatchObject({
      code: 3,
      gaps: [{ reason: expect.stringMatching(/no answer within 4 s.*master-1$/) }],
    });
  });
});
