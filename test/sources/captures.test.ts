// Real cluster state. Without --online, nothing follows the hosts that it names.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { plugin, root, scratch } from "../fixtures/plugin.ts";

const states = path.join(root, "../shared/captures/states");
if (!existsSync(states)) console.warn("SKIPPED: the tests on real captures need ../shared/captures.");

/** The exit code, and every blocker's and warning's code. */
const expected = {
  "not-upgrading": [3],
  "no-version-upgrading": [3],
  "4.14.1-degraded": [
    2,
    "cluster-version/failing",
    "quorum/member-down",
    "operators/unavailable",
    "operators/degraded",
    "operators/progressing",
  ],
  "4.14.1-paused-worker-pool": [3, "pools/paused"],
  "4.15.0-ec2-early": [2, "cluster-version/update-stuck", "operators/progressing"],
  "4.16.0-compact": [3],
  "4.14.1-workers-started-updating-multiple-pools": [3],
  "4.16.0-ec2-control-plane-updated-pdb-prohibits-draining": [
    2,
    "cluster-version/failing",
    "nodes/degraded",
    "nodes/not-ready",
    "nodes/cordoned",
    "operators/degraded",
    "pools/degraded",
    "pools/capacity-reduced",
  ],
  "4.12.16-longest-recommended": [3],
  "4.14.1-all-recommended": [3],
  "4.16.27-degraded-monitoring": [2, "cluster-version/failing"],
};

async function judge(state, ...flags) {
  const { code, stdout } = await plugin(["--from", path.resolve(states, state), "-o", "json", ...flags]);
  const alarms = JSON.parse(stdout).checks.flatMap(({ findings }) =>
    findings.filter(({ severity }) => severity !== "note"),
  );
  return [code, ...new Set(alarms.map((finding) => finding.code))];
}

function unpacked(name) {
  const folder = scratch();
  execFileSync("tar", ["xzf", path.join(states, `../${name}.tar.gz`), "-C", folder]);
  return folder;
}

describe.runIf(existsSync(states))("real captures", () => {
  it("are all listed here", () => {
    expect(readdirSync(states).sort()).toEqual(Object.keys(expected).sort());
  });

  it.each(Object.entries(expected))("%s", async (state, outcome) => {
    expect(await judge(state)).toEqual(outcome);
  });

  it("hold a gate that stops the minor update", async () => {
    expect(await judge("4.12.16-longest-recommended", "--to-latest")).toEqual([2, "update-path/not-upgradeable"]);
  });

  it("hold an Insights archive whose cluster is Failing, packed and unpacked alike", async () => {
    for (const dump of ["../insights-4.17.tar.gz", unpacked("insights-4.17")])
      expect(await judge(dump)).toEqual([2, "cluster-version/failing"]);
  });

  it.each(["must-gather-4.8", "must-gather-4.18"])(
    "%s is quiet, and its platform workloads rehearse with no stall",
    async (name) => {
      const folder = unpacked(name);
      expect(await judge(`../${name}.tar.gz`)).toEqual([3]);
      const { code, stdout } = await plugin(["plan", "--from", folder, "-o", "json"]);
      const { pools, checks } = JSON.parse(stdout);
      expect(code).toBe(3);
      expect(pools.flatMap(({ order }) => order.flatMap(({ moves }) => moves)).length).toBeGreaterThan(50);
      expect(checks.find(({ id }) => id === "workloads").findings).toEqual([]);
    },
  );
});
