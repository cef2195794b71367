import { describe, expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { findingsOf } from "../../src/engine/findings.ts";
import { renderText } from "../../src/render/text/report.ts";
import { Cluster, topologies } from "../fixtures/cluster.ts";
import { report } from "../fixtures/judge.ts";
import { monitoringOf } from "../fixtures/monitoring.ts";
import { rowsOf } from "../fixtures/rows.ts";

const alarms = (judged) =>
  [...findingsOf(judged.checks, "blocker"), ...findingsOf(judged.checks, "warning")].map(({ message }) => message);

describe.each(topologies)("a healthy %s cluster", (shape) => {
  it.each([{}, { latest: true }])("is ready and quiet for target %j", async (target) => {
    const judged = await report(new Cluster({ shape }), { target });
    expect(alarms(judged)).toEqual([]);
    expect(judged.verdict).toBe("ready");
  });

  it.each(["clusterversions", "clusteroperators", "nodes", "kubelets"])(
    "is not ready without its %s",
    async (input) => {
      expect((await report(new Cluster({ shape }), { unread: [input] })).verdict).toBe("incomplete");
    },
  );
});

it("fits a healthy cluster's report on a screen of 80 by 24", async () => {
  const cluster = new Cluster();
  for (const team of ["a", "b", "c", "d", "e"]) cluster.addApp(`${team}/db`, ["worker-0"]);
  const judged = await report(cluster, { target: { latest: true }, inputs: monitoringOf(cluster) });
  expect(judged.checks).toHaveLength(checks.length);
  expect(findingsOf(judged.checks, "note").length).toBeGreaterThan(5);
  expect(rowsOf(renderText(judged, { colour: false, columns: 80 }), 80)).toBeLessThanOrEqual(24);
});

it.each(["standard", "compact", "two-node", "arbiter"])(
  "a %s cluster is quiet while a master reboots",
  async (shape) => {
    const cluster = new Cluster({ shape });
    cluster.startUpdate("4.18.10");
    cluster.renderConfigs();
    cluster.advance("master-0", "rebooting");
    for (const pod of cluster.all("Pod").filter(({ spec }) => spec.nodeName === "master-0"))
      cluster.remove(cluster.breakPod(pod));
    const members = shape === "two-node" ? 2 : 3;
    const message = `${members - 1} of ${members} members are available, master-0 is unhealthy`;
    cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", { message });
    delete cluster.kubelets["master-0"];

    const judged = await report(cluster);
    expect(alarms(judged)).toEqual([]);
    expect(judged).toMatchObject({
      verdict: "ready",
      upgradeCommand: null,
      target: { version: "4.18.10", chosenBy: "under-way" },
    });
  },
);

it("names, beside READY, the advisory checks that could not be read", async () => {
  const cluster = new Cluster();
  const judged = await report(cluster, { unread: ["apiservices"], inputs: monitoringOf(cluster) });
  expect(renderText(judged, { colour: false })).toMatch(/\nUnknown, and not covered by the verdict: webhooks\nREADY: /);
});
