// Settings that work today, and that some update cannot live with. Repositories are under github.com/openshift.
import { compareMinors, isOlder } from "../versions.ts";
import type { Hazard, HazardInputs, Hop, Row, Versions } from "./hazard.ts";
import { ipsecWithPausedPools, lostConfigs, oldCpus, osImageOverrides, unlabelledMasters } from "./node-settings.ts";
import { runcPools } from "./runtime.ts";
import { shortImageNames } from "./short-names.ts";
import { oldStoredVersions } from "./stored-versions.ts";

const runtimeInputs = ["pools", "machineConfigs", "sourceConfigs", "runtimeConfigs"] as const;
const onRhel10 = ({ pools }: HazardInputs): HazardInputs["pools"]["items"] =>
  pools.items.filter(({ spec }) => spec.osImageStream.name === "rhel-10");

export const hazardTable: readonly Row[] = [
  {
    id: "okd-has-no-runc",
    to: { first: "4.20" },
    okd: true,
    standalone: true,
    reads: runtimeInputs,
    find: (inputs) => runcPools(inputs.pools.items, inputs, { migrates: ["master", "worker"] }),
    source: "okd-project/okd issues 2255 and 2317; machine-config-operator pull 5389",
  },
  {
    id: "rhel-10-has-no-runc",
    to: { first: "4.21" },
    okd: false,
    standalone: true,
    reads: runtimeInputs,
    find: (inputs) => runcPools(onRhel10(inputs), inputs, { migrates: [] }),
    source: "machine-config-operator pkg/osimagestream",
  },
  {
    id: "okd-needs-x86-64-v3",
    to: { first: "4.20" },
    okd: true,
    standalone: true,
    reads: ["nodes", "pools"],
    find: (inputs) => oldCpus(inputs.pools.items, inputs),
    source: "okd-project/okd issue 2275",
  },
  {
    id: "rhel-10-needs-x86-64-v3",
    to: { first: "4.21" },
    okd: false,
    standalone: true,
    reads: ["nodes", "pools"],
    find: (inputs) => oldCpus(onRhel10(inputs), inputs),
    source: "inferred from the row above: both systems are built from Enterprise Linux 10",
  },
  {
    id: "os-image-overridden",
    standalone: true,
    reads: ["pools", "machineConfigs", "sourceConfigs"],
    find: osImageOverrides,
    source: "machine-config-operator pkg/controller/render/render_controller.go",
  },
  {
    id: "control-plane-label",
    to: { first: "4.19.12", last: "4.19.13" },
    standalone: true,
    reads: ["nodes"],
    find: unlabelledMasters,
    source: "cincinnati-graph-data blocked-edges, MachineConfigNodesV1AlphaControlPlaneLabels",
  },
  {
    id: "runtime-config-finalizer",
    to: { first: "4.17.11", last: "4.17.24" },
    standalone: true,
    reads: ["machineConfigs", "runtimeConfigs"],
    find: lostConfigs,
    source: "cincinnati-graph-data blocked-edges, MCOContainerRuntimeConfigStaleFinalizer",
  },
  {
    id: "short-image-names",
    from: { last: "4.20" },
    to: { first: "4.21.0", last: "4.21.1" },
    okd: false,
    reads: ["pods"],
    find: shortImageNames,
    source: "cincinnati-graph-data blocked-edges, ShortNameImageReferences",
  },
  {
    id: "ipsec-with-paused-pool",
    from: { first: "4.14", last: "4.14" },
    to: { first: "4.15", last: "4.15.48" },
    standalone: true,
    reads: ["pods", "pools"],
    find: ipsecWithPausedPools,
    source: "cincinnati-graph-data blocked-edges, OVNIPsecPausedMCPConnectivity",
  },
  {
    id: "stored-version",
    reads: ["crds"],
    find: oldStoredVersions,
    source: "okd-project/okd issue 2195; the API server's validation of status.storedVersions",
  },
];

/** A suffix is not compared: OKD numbers its builds there. */
function isBefore(a: string, b: string): boolean {
  const [x, y] = [a, b].map((version) => /^\d+\.\d+\.\d+/.exec(version)?.[0]);
  return x && y ? isOlder(x, y) : compareMinors(a, b) < 0;
}

function isWithin(version: string | null, versions: Versions | undefined): boolean {
  if (!versions) return true;
  const { first, last } = versions;
  return version !== null && !(first && isBefore(version, first)) && !(last && isBefore(last, version));
}

export function rowsFor(hop: Hop): Row[] {
  const isOkd = (hop.to ?? hop.from ?? "").includes("okd");
  return hazardTable.filter(
    ({ from, to, okd = isOkd, standalone }) =>
      isWithin(hop.from, from) && isWithin(hop.to, to) && okd === isOkd && !(standalone && hop.hosted),
  );
}

/** What this hop would meet if the cluster's objects stayed as they are. */
export function hazardsOf(hop: Hop, inputs: HazardInputs): { row: Row; hazard: Hazard }[] {
  return rowsFor(hop).flatMap((row) => row.find(inputs, hop).map((hazard) => ({ row, hazard })));
}
