// A narrower tag rule hides the digest rule of a disconnected cluster. That shows without asking a registry.
import { Cluster } from "../../fixtures/cluster.ts";
import { config, digestOf } from "../../fixtures/objects.ts";

export const cluster = new Cluster();
const organisation = "quay.io/openshift-release-dev";
const mirrors = ["mirror.invalid/ocp"];
cluster.version.status.availableUpdates = null;
cluster.set(cluster.version, "RetrievedUpdates", "False", { reason: "RemoteFailed" });
cluster.version.spec.desiredUpdate = {
  version: "4.18.10",
  image: `${organisation}/ocp-release@${digestOf("4.18.10")}`,
};
cluster.add(
  config("ImageDigestMirrorSet", "digests", { spec: { imageDigestMirrors: [{ source: organisation, mirrors }] } }),
  config("ImageTagMirrorSet", "tags", {
    spec: { imageTagMirrors: [{ source: `${organisation}/ocp-release`, mirrors }] },
  }),
  config("Proxy", "cluster", { spec: {} }),
  config("Image", "cluster", { spec: {} }),
);

export const checksPayload = true;

export const exitCode = 2;
