// A sample of npm run bench:faults.
import pLimit from "p-limit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { blocked, healthy } from "../bench/faults/clusters.ts";
import { startSite } from "../bench/faults/site.ts";
import { trialsOn } from "../bench/faults/trial.ts";
import { everydayTools } from "./describe.ts";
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
}, [...everydayTools, "gpg", "gpgconf"]);
