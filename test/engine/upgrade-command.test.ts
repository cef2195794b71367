import { expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { questionOf } from "../../src/cli/run/judge.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { snapshotOf } from "../fixtures/judge.ts";
import { releaseOf } from "../fixtures/objects.ts";
import { reportOf } from "../fixtures/report-of.ts";

/** No registry is asked here, so the payload check is not among them. */
async function judged(cluster, request) {
  const asked = checks.filter(({ id }) => id !== "payload");
  const question = questionOf({ connection: {}, target: {}, thresholds: {}, ...request }, asked, new Map());
  return reportOf(await snapshotOf(cluster, question), question);
}

it("is null while an update is under way, even if that is waived", async () => {
  const cluster = new Cluster();
  cluster.startUpdate("4.18.10");
  cluster.version.status.availableUpdates = [releaseOf("4.18.11")];
  const waivers = [{ code: "cluster-version/already-updating", objects: [], clusters: [], reason: "", expires: null }];
  expect(await judged(cluster, { target: { version: "4.18.11" }, waivers })).toMatchObject({
    verdict: "ready",
    upgradeCommand: null,
  });
});

it("reaches the cluster as the run did, but holds no token", async () => {
  const { upgradeCommand } = await judged(new Cluster(), {
    connection: {
      server: "https://api.invalid:6443",
      certificateAuthority: "ca.crt",
      token: "secret",
      as: "admin",
      asGroup: ["a", "b"],
    },
  });
  expect(upgradeCommand.join(" ")).toBe(
    "oc adm upgrade --server https://api.invalid:6443 --certificate-authority ca.crt --as admin --as-group a --as-group b --to 4.18.10",
  );
});
