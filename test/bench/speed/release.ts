// Two signed releases of 190 images each in a real registry: the one that runs, and the one on offer.
import { config, configMap } from "../../fixtures/objects.ts";
import { signatureMap } from "../../fixtures/signatures.ts";
import { startRegistry } from "../../lab/registry.ts";
import { claimFor, startGpg } from "../../lab/signers.ts";
import { fullSizeRelease } from "../full-size-release.ts";

export async function startReleases(workspace) {
  const [registry, gpg] = [await startRegistry(), startGpg()];
  for (const server of [registry, gpg]) workspace.onStop(server.stop);
  const key = gpg.newKey("bench");
  const running = await registry.pushRelease("ocp/release", fullSizeRelease("4.18.9"), "ocp/art");
  const offered = await registry.pushRelease("ocp/release", fullSizeRelease("4.19.3"), "ocp/art");
  const managed = (name, data) => configMap(`openshift-config-managed/${name}`, data);
  return {
    offerIn(cluster) {
      const { status } = cluster.version;
      status.availableUpdates = [{ version: offered.version, image: offered.image }];
      for (const entry of [status.desired, status.history[0]]) entry.image = running.image;
      cluster.add(
        config("Image", "cluster", { spec: {} }),
        config("Proxy", "cluster", { spec: {} }),
        managed("trusted-ca-bundle", { "ca-bundle.crt": registry.ca }),
        managed("release-verification", { "verifier-public-key-bench": gpg.keyring(key) }),
        signatureMap(offered.digest, key.sign(claimFor(offered.digest))),
      );
    },
  };
}
