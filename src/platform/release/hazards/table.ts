// Settings that work today, and that some update cannot live with: first those with no gate, then the gates by minor.
// Repositories are under github.com/openshift.
import { conditionAt, findNamed } from "../../../cluster/meta.ts";
import { lastKnownMinor, removedApis } from "../release-facts.ts";
import { compareMinors, isOlder, minorsBetween } from "../versions.ts";
import { bootImageSkew, bootImagesUnchosen } from "./boot-images.ts";
import type { Gate } from "./gate.ts";
import * as causes from "./gate-causes.ts";
import type { Hazard, HazardInput, HazardInputs, Hop, Row, Versions } from "./hazard.ts";
import { monitoringFaults, monitoringInputs } from "./monitoring.ts";
import { ipsecWithPausedPools, lostConfigs, oldCpus, osImageOverrides, unlabelledMasters } from "./node-settings.ts";
import { runcPools } from "./runtime.ts";
import { shortImageNames } from "./short-names.ts";
import { oldStoredVersions } from "./stored-versions.ts";

const runtimeInputs = ["pools", "machineConfigs", "sourceConfigs", "runtimeConfigs"] as const;
const onRhel10 = ({ pools }: HazardInputs): HazardInputs["pools"]["items"] =>
  pools.items.filter(({ spec }) => spec.osImageStream.name === "rhel-10");

const leaving = (minor: string): Versions => ({ first: minor, last: minor });
const monitoringGate = { operator: "monitoring", says: /InvalidConfiguration/ };
const mcoStatus = "machine-config-operator pkg/operator/status.go";
const mcoAcks = "machine-config-operator pkg/operator, admin acks";

export const hazardTable: readonly Row[] = [
  {
    id: "okd-has-no-runc",
    to: { first: "4.20" },
    okd: true,
    standalone: true,
    rebootsWorkers: true,
    reads: runtimeInputs,
    find: (inputs) => runcPools(inputs.pools.items, inputs, { migrates: ["master", "worker"] }),
    source: "okd-project/okd issues 2255 and 2317; machine-config-operator pull 5389",
  },
  {
    id: "rhel-10-has-no-runc",
    to: { first: "4.21" },
    okd: false,
    standalone: true,
    rebootsWorkers: true,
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
    forbidsPause: true,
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
  ...removedApis.map(
    ({ leaving: minor, ack }): Row => ({
      id: `apis-removed-after-${minor}`,
      from: leaving(minor),
      gate: { ack },
      reads: [],
      find: () => [{ type: "ack", cause: "removed-apis", objects: [] }],
      source: "cluster-version-operator install/*admingate*",
    }),
  ),
  {
    id: "rhel-9-needs-newer-cpus",
    from: leaving("4.12"),
    to: { first: "4.13" },
    reads: [],
    find: () => [{ type: "unseen", what: "cpu-level" }],
    source: "the release notes of OpenShift 4.13",
  },
  {
    id: "vsphere-volumes-in-4.12",
    from: leaving("4.12"),
    platforms: ["VSphere"],
    gate: { ack: "ack-4.12-kube-126-vsphere-migration-in-4.14" },
    reads: ["volumes", "storageOperator"],
    find: causes.inTreeVolumes,
    source: "vmware-vsphere-csi-driver-operator, its environment checks",
  },
  {
    id: "vsphere-volumes-in-4.13",
    from: leaving("4.13"),
    platforms: ["VSphere"],
    gate: { ack: "ack-4.13-kube-127-vsphere-migration-in-4.14" },
    reads: ["volumes", "storageOperator"],
    find: causes.inTreeVolumes,
    source: "vmware-vsphere-csi-driver-operator, its environment checks",
  },
  {
    id: "vsphere-in-tree-driver",
    from: leaving("4.13"),
    platforms: ["VSphere"],
    rebootsWorkers: true,
    gate: { operator: "storage", says: /LegacyDeprecatedInTreeDriver|[mM]igration/ },
    reads: ["storageOperator"],
    find: causes.inTreeDriver,
    source: "cluster-storage-operator, its Upgradeable status",
  },
  {
    id: "kuryr",
    from: leaving("4.14"),
    rebootsWorkers: true,
    gate: { operator: "network", says: /KuryrConfigured/ },
    reads: ["networkOperator"],
    find: (inputs) => causes.networkOfType("Kuryr", inputs),
    source: "cluster-network-operator pkg/controller/statusmanager",
  },
  {
    id: "sha1-routes",
    from: leaving("4.15"),
    gate: { ack: "ack-4.15-route-config-not-supported-in-4.16" },
    reads: ["routes"],
    find: causes.sha1Routes,
    source: "cluster-ingress-operator, its Upgradeable status and admin gates",
  },
  {
    id: "sha1-default-certificate",
    from: leaving("4.15"),
    gate: { operator: "ingress", says: /IngressControllersNotUpgradeable/ },
    reads: ["ingressControllers"],
    find: causes.ownDefaultCertificates,
    source: "cluster-ingress-operator, its Upgradeable status and admin gates",
  },
  {
    id: "openshift-sdn",
    from: leaving("4.16"),
    rebootsWorkers: true,
    gate: { operator: "network", says: /OpenShiftSDNConfigured/ },
    reads: ["networkOperator"],
    find: (inputs) => causes.networkOfType("OpenShiftSDN", inputs),
    source: "cluster-network-operator pkg/controller/statusmanager",
  },
  {
    id: "monitoring-strict-parsing",
    from: leaving("4.17"),
    gate: monitoringGate,
    reads: monitoringInputs,
    find: (inputs) => monitoringFaults("unknown-keys", inputs),
    source: "cluster-monitoring-operator pkg/manifests/config.go",
  },
  {
    id: "alertmanager-v1",
    from: leaving("4.18"),
    gate: monitoringGate,
    reads: monitoringInputs,
    find: (inputs) => monitoringFaults("alertmanager-v1", inputs),
    source: "cluster-monitoring-operator pkg/manifests/config.go",
  },
  {
    id: "cgroup-v1",
    from: leaving("4.18"),
    standalone: true,
    rebootsWorkers: true,
    gate: { operator: "machine-config", says: /ClusterOnCgroupV1/ },
    reads: ["nodeConfig"],
    find: causes.cgroupV1,
    source: mcoStatus,
  },
  {
    id: "rhel-workers",
    from: leaving("4.18"),
    standalone: true,
    rebootsWorkers: true,
    gate: { operator: "machine-config", says: /RHELNodes/ },
    reads: ["nodes"],
    find: causes.rhelWorkers,
    source: mcoStatus,
  },
  {
    id: "boot-images-on-aws-and-gcp",
    from: leaving("4.18"),
    standalone: true,
    platforms: ["AWS", "GCP"],
    gate: { ack: "ack-4.18-boot-image-opt-out-in-4.19" },
    reads: ["machineConfiguration"],
    find: (inputs) => bootImagesUnchosen("any", inputs),
    source: mcoAcks,
  },
  {
    id: "arm-bootloader",
    from: leaving("4.18"),
    standalone: true,
    gate: { ack: "ack-4.18-aarch64-bootloader-4.19" },
    reads: ["nodes"],
    find: causes.armNodes,
    source: mcoAcks,
  },
  {
    id: "gateway-api-management",
    from: leaving("4.18"),
    gate: { ack: "ack-4.18-gateway-api-management-in-4.19" },
    reads: ["crds"],
    find: causes.gatewayCrds,
    source: "cluster-ingress-operator, its Upgradeable status and admin gates",
  },
  {
    id: "gateway-api-crds",
    from: leaving("4.18"),
    gate: { operator: "ingress", says: /GatewayAPICRDsNotCompatible/ },
    reads: ["crds"],
    find: causes.foreignGatewayCrds,
    source: "cluster-ingress-operator, its Upgradeable status and admin gates",
  },
  {
    id: "reserved-external-labels",
    from: leaving("4.19"),
    gate: monitoringGate,
    reads: monitoringInputs,
    find: (inputs) => monitoringFaults("reserved-labels", inputs),
    source: "cluster-monitoring-operator pkg/manifests/config.go",
  },
  {
    id: "sigstore-with-mirrors",
    from: leaving("4.20"),
    standalone: true,
    gate: { ack: "ack-4.20-sigstore-in-4.21" },
    reads: ["digestMirrors", "contentSourcePolicies"],
    find: causes.mirrorsConfigured,
    source: mcoAcks,
  },
  {
    id: "image-policy-name",
    from: leaving("4.20"),
    standalone: true,
    gate: { operator: "machine-config", says: /ConflictingClusterImagePolicy/ },
    reads: ["imagePolicies", "featureGate"],
    find: causes.conflictingImagePolicy,
    source: mcoStatus,
  },
  {
    id: "boot-images-on-vsphere-and-azure",
    from: leaving("4.21"),
    standalone: true,
    platforms: ["VSphere", "Azure"],
    gate: { ack: "ack-4.21-boot-image-opt-out-in-4.22" },
    reads: ["machineConfiguration"],
    find: (inputs) => bootImagesUnchosen("machinesets", inputs),
    source: mcoAcks,
  },
  {
    id: "prometheus-adapter",
    from: { first: "4.22" },
    gate: monitoringGate,
    reads: monitoringInputs,
    find: (inputs) => monitoringFaults("adapter", inputs),
    source: "cluster-monitoring-operator pkg/manifests/config.go",
  },
  {
    id: "boot-image-skew",
    from: { first: "4.22" },
    standalone: true,
    gate: { operator: "machine-config", says: /ClusterBootImageSkewError/ },
    reads: ["machineConfiguration", "provisioning"],
    find: bootImageSkew,
    source: mcoStatus,
  },
  {
    id: "selinux-mounts",
    from: leaving("5.0"),
    gate: { operator: "storage", says: /SELinuxMountIncompatibleWorkloads/ },
    reads: ["selinuxConflicts"],
    find: causes.selinuxConflicts,
    source: "cluster-storage-operator, its Upgradeable status",
  },
  {
    id: "haproxy-2.8",
    from: leaving("5.0"),
    gate: { operator: "ingress", says: /haproxy/i },
    reads: ["ingressControllers"],
    find: causes.oldHaproxy,
    source: "cluster-ingress-operator, its Upgradeable status and admin gates",
  },
  {
    id: "manual-credentials",
    standalone: true,
    gate: { operator: "cloud-credential", says: /MissingUpgradeableAnnotation/ },
    reads: ["cloudCredential"],
    find: causes.manualCredentials,
    source: "cloud-credential-operator pkg/operator/utils",
  },
  {
    id: "vsphere-versions",
    platforms: ["VSphere"],
    gate: { operator: "storage", says: /VSphere/ },
    reads: [],
    find: (inputs) => (causes.platformOf(inputs) ? [{ type: "unseen", what: "vsphere-versions" }] : []),
    source: "vmware-vsphere-csi-driver-operator, its environment checks",
  },
  {
    id: "past-the-table",
    reads: [],
    find: (_, hop) =>
      isMinorHop(hop) && minorsBetween(lastKnownMinor, hop.to) > 0
        ? [{ type: "past-table", lastKnown: lastKnownMinor }]
        : [],
    source: "the release branches of August 2026",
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

export function isMinorHop({ from, to }: Pick<Hop, "from" | "to">): boolean {
  return compareMinors(from, to) < 0;
}

/** A cluster past it has no use for this input. Only for one whose rows all end somewhere. */
export function lastMinorReading(input: HazardInput): string | undefined {
  return hazardTable.findLast(({ reads }) => reads.includes(input))?.from?.last;
}

export function rowsFor(hop: Hop, inputs: Pick<HazardInputs, "infrastructure">): Row[] {
  const isOkd = (hop.to ?? hop.from ?? "").includes("okd");
  const platform = causes.platformOf(inputs);
  return hazardTable.filter(
    ({ from, to, okd = isOkd, standalone, platforms, gate }) =>
      isWithin(hop.from, from) &&
      isWithin(hop.to, to) &&
      okd === isOkd &&
      !(standalone && hop.hosted) &&
      (!platform || !platforms || platforms.includes(platform)) &&
      (!gate || isMinorHop(hop)),
  );
}

/** What this hop would meet if the cluster's objects stayed as they are. An acknowledgement given early counts. */
export function hazardsOf(hop: Hop, inputs: HazardInputs): { row: Row; hazard: Hazard | Gate }[] {
  const acks = inputs.adminAcks.items[0]?.data ?? {};
  return rowsFor(hop, inputs)
    .filter(({ gate }) => !(gate && "ack" in gate && acks[gate.ack] === "true"))
    .flatMap((row) => row.find(inputs, hop).map((hazard) => ({ row, hazard })));
}

/** Whether the cluster itself already shows this row's gate. */
export function isRaised({ gate }: Row, { adminGates, operators }: HazardInputs): boolean {
  if (!gate) return false;
  if ("ack" in gate) return gate.ack in (adminGates.items[0]?.data ?? {});
  const operator = findNamed(operators.items, gate.operator);
  const condition = operator && conditionAt(operator, "Upgradeable", "False");
  return condition !== undefined && gate.says.test(`${condition.reason} ${condition.message}`);
}
