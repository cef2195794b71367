import { expect, it } from "vitest";
import { clusterVersion } from "../../../src/cluster/inputs/cluster-version.ts";
import { requestOf } from "../../../src/platform/release/update-state.ts";
import { Cluster } from "../../fixtures/cluster.ts";
import { releaseOf } from "../../fixtures/objects.ts";

function request(desiredUpdate, refusal?) {
  const cluster = new Cluster({ version: "4.14.9" });
  cluster.version.status.history.push({ ...releaseOf("4.14.7"), state: "Completed" });
  cluster.version.spec.desiredUpdate = desiredUpdate;
  if (refusal) cluster.set(cluster.version, "ReleaseAccepted", "False", { message: refusal });
  return requestOf(clusterVersion.schema.parse(cluster.version));
}

const failed = (version, ...preconditions) =>
  `Preconditions failed for payload loaded version="${version}" image="${releaseOf(version).image}": Multiple precondition checks failed:${preconditions
    .map(([name, reason]) => `\n* Precondition "${name}" failed because of "${reason}": text`)
    .join("")}`;
const backup = ["EtcdRecentBackup", "UpgradeBackupInProgress"];
const unlisted = ["ClusterVersionRecommendedUpdate", "NoChannel"];

it.each([
  ["the release that runs", releaseOf("4.14.9"), undefined],
  ["its version alone", { version: "4.14.9" }, undefined],
  ["an offer", releaseOf("4.15.3"), "pending"],
  ["an offer's version alone", { version: "4.15.3" }, "pending"],
  ["a past release with its image", releaseOf("4.14.7"), "pending"],
  ["a past version alone", { version: "4.14.7" }, "ignored"],
  ["a new version beside the running image", { ...releaseOf("4.14.9"), version: "4.15.3" }, "ignored"],
])("tells what becomes of a request for %s", (_, wanted, state) => {
  expect(request(wanted)?.state).toBe(state);
});

it.each([
  [[backup], "awaiting-backup"],
  [[backup, unlisted], "awaiting-backup"],
  [[backup, ["ClusterVersionUpgradeable", "AdminAckRequired"]], "refused"],
  [[["EtcdRecentBackup", "UpgradeBackupFailed"], unlisted], "refused"],
])("reads the failed preconditions %j as %s", (preconditions, state) => {
  expect(request(releaseOf("4.15.3"), failed("4.15.3", ...preconditions)).state).toBe(state);
});

it("does not take the refusal of the request before for this one's", () => {
  expect(request(releaseOf("4.14.10"), failed("4.15.3", backup)).state).toBe("pending");
});

it("learns the version of a request by image from an offer or a refusal", () => {
  expect(request({ image: releaseOf("4.15.3").image }).release.version).toBe("4.15.3");
  const { image } = releaseOf("4.15.8");
  expect(request({ image }, failed("4.15.8", backup)).release.version).toBe("4.15.8");
  expect(request({ image }, `Retrieving payload failed version="" image="${image}"`)).toMatchObject({
    state: "refused",
    release: { version: "" },
  });
});
