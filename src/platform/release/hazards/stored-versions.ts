// The API server refuses a CRD whose versions leave out one that its status lists as stored.
import { type Crd, crds, isFromRelease, type ShippedCrd } from "../../../cluster/inputs/crds.ts";
import { conditionAt, nameOf } from "../../../cluster/meta.ts";
import { groupBy } from "../../../util/collections.ts";
import { isApplied } from "../image-policies.ts";
import { isUnmanaged } from "../overrides.ts";
import { minorOf, updateKind } from "../versions.ts";
import type { Hazard, HazardInputs, Hop } from "./hazard.ts";

/** Whether the cluster-version operator would write this manifest over a CRD that exists. */
function isWritten({ annotations }: ShippedCrd, { clusterVersion, featureGate }: HazardInputs, hop: Hop): boolean {
  const capabilities = clusterVersion.items[0]?.status.capabilities;
  // One that today's release does not know is enabled for whatever the cluster already has.
  const isOff = (name: string): boolean =>
    Boolean(capabilities?.knownCapabilities.includes(name) && !capabilities.enabledCapabilities.includes(name));
  const majors = annotations["release.openshift.io/major-version"]?.split(",");
  return (
    isApplied({ metadata: { annotations } }, hop.hosted, featureGate.items[0]?.spec.featureSet ?? "") &&
    !annotations["capability.openshift.io/name"]?.split("+").some(isOff) &&
    (majors?.includes(String(minorOf(hop.to)?.major)) ?? true) &&
    annotations["release.openshift.io/delete"] !== "true" &&
    annotations["release.openshift.io/create-only"] !== "true"
  );
}

/** By name. There are several where feature gates choose between them. */
export function manifestsWritten(inputs: HazardInputs, hop: Hop): Map<string, ShippedCrd[]> {
  const written = hop.crds?.filter((manifest) => isWritten(manifest, inputs, hop));
  return groupBy(written ?? [], ({ name }) => name);
}

function supersededIn({ spec, status: { storedVersions } }: Crd): string[] {
  const current = spec.versions.find(({ storage }) => storage)?.name ?? storedVersions.at(-1);
  return storedVersions.filter((version) => version !== current);
}

export function oldStoredVersions(inputs: HazardInputs, hop: Hop): Hazard[] {
  const [clusterVersion] = inputs.clusterVersion.items;
  const failing = clusterVersion && conditionAt(clusterVersion, "Failing", "True");
  const blamed = new Set(failing?.message.match(/[\w-]+(\.[\w-]+)+/g));
  const manifests = manifestsWritten(inputs, hop);
  const isPatch = updateKind(hop.from, hop.to) === "patch";

  function suspected(crd: Crd): Pick<Extract<Hazard, { type: "stored-version" }>, "versions" | "basis"> {
    if (hop.crds) {
      const isDropped = (version: string): boolean =>
        manifests.get(nameOf(crd))?.every(({ versions }) => !versions.includes(version)) ?? false;
      return { versions: crd.status.storedVersions.filter(isDropped), basis: "manifest" };
    }
    if (blamed.has(nameOf(crd))) return { versions: supersededIn(crd), basis: "failing" };
    return { versions: isFromRelease(crd) && !isPatch ? supersededIn(crd) : [], basis: "age" };
  }
  return inputs.crds.items
    .filter((crd) => !isUnmanaged(clusterVersion, crds.kind, nameOf(crd)))
    .flatMap((crd): Hazard[] => {
      const { versions, basis } = suspected(crd);
      if (versions.length === 0) return [];
      const canMigrate = versions.every((version) => supersededIn(crd).includes(version));
      const remaining = crd.status.storedVersions.filter((version) => canMigrate && !versions.includes(version));
      return [{ type: "stored-version", crd: nameOf(crd), versions, remaining, basis }];
    });
}
