// A release's CRDs in a real registry, against the stored versions that a real API server records.
import { expect, it, onTestFinished } from "vitest";
import { resultIn } from "../fixtures/judge.ts";
import { clusterOffering, startLive } from "../fixtures/live.ts";
import { contents } from "../fixtures/payload.ts";
import { minimalCrd } from "./crds.ts";
import { describeLab } from "./describe.ts";
import { startRegistry } from "./registry.ts";

function crd(kind, version) {
  const made = minimalCrd(`lab.openshift.io/${version}`, { kind });
  made.metadata.annotations = { "include.release.openshift.io/self-managed-high-availability": "true" };
  return made;
}

describeLab("the target's CRDs", () => {
  it("block where they drop a stored version", async () => {
    const [live, registry] = await Promise.all([startLive(), startRegistry()]);
    onTestFinished(() => Promise.all([live.stop(), registry.stop()]));
    const shipped = [crd("Widget", "v1"), crd("Gadget", "v1")];
    const manifests = { "0000_10_crds.yaml": shipped.map((one) => JSON.stringify(one)).join("\n---\n") };
    const cluster = clusterOffering(await registry.pushRelease("ocp/release", { ...contents, manifests }), [registry]);
    cluster.add(crd("Widget", "v1alpha1"), crd("Gadget", "v1"));
    await live.load(cluster);
    const { stdout } = await live.preflight(["-o", "json"]);
    expect(resultIn(JSON.parse(stdout), "target-config")).toMatchObject({
      found: ["blocker stored-version-dropped widgets.lab.openshift.io"],
      gaps: [],
    });
  });
});
