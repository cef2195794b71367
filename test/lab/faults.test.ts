// A sample of npm run bench:faults.
import pLimit from "p-limit";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { advisory, blocked, clusterFor, healthy } from "../bench/faults/clusters.ts";
import { startSite } from "../bench/faults/site.ts";
import { trialsOn } from "../bench/faults/trial.ts";
import { scratch } from "../fixtures/plugin.ts";
import { everydayTools } from "./describe.ts";
import { startFaultProxy } from "./fault-proxy.ts";
import { describeLab } from "./lab.ts";

describeLab("under seeded faults", () => {
  let site;
  beforeAll(async () => {
    site = await startSite();
  });
  afterAll(() => site?.stop());

  it.each([
    ["exceeded quota", [4, 5, 7, 13, 15, 19]],
    ["degraded operator", [12, 26, 154]],
    ["image policy", [255, 597]],
    ["busy", [9, 15, 16, 17, 18, 23, 52]],
  ])("every promise holds on the cluster %j", async (name, seeds) => {
    const subject = [...blocked, ...healthy].find((candidate) => candidate.name === name);
    const trials = await trialsOn(site, subject, seeds, { limit: pLimit(4), timeoutSeconds: 3 });
    expect(trials.filter(({ breaches }) => breaches.length > 0)).toEqual([]);
  });

  it("a capture keeps the difference between a failed read and a refusal", async () => {
    await site.live.load(clusterFor(advisory[1], site).cluster);
    const exits = [];
    for (const status of [503, 403]) {
      const proxy = await startFaultProxy(site.live, (url) => (url.includes("/machineconfigs") ? status : undefined));
      onTestFinished(proxy.stop);
      const file = `${scratch()}/capture.gz`;
      await site.live.preflight(["capture", file, "--server", proxy.url, "--only", "machines,nodes"]);
      const { code, stdout } = await site.live.preflight(["--from", file, "--only", "machines,nodes"]);
      exits.push([code, stdout.includes("a read from the API server failed")]);
    }
    expect(exits).toEqual([
      [3, true],
      [0, false],
    ]);
  });

  it("a read that only an advisory check loses gives exit 3", async () => {
    const options = { limit: pLimit(4), timeoutSeconds: 3, isAdvisory: true };
    const trials = await trialsOn(site, advisory[0], [2, 4], options);
    expect(trials.map(({ code, breaches }) => [code, ...breaches])).toEqual([[3], [3]]);
  });
}, [...everydayTools, "gpg", "gpgconf"]);
