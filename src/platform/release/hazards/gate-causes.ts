// The tests of the gates' rows. Each reads a cause that is there long before its gate is raised.
import { upgradeableToAnnotation } from "../../../cluster/inputs/cloud-credential.ts";
import { type Crd, gatewayAnnotations } from "../../../cluster/inputs/crds.ts";
import { unservable } from "../../../cluster/inputs/routes.ts";
import { findNamed, type KubeObject, nameOf } from "../../../cluster/meta.ts";
import type { ObjectRef } from "../../../report/report.ts";
import { currentVersion } from "../update-state.ts";
import { compareMinors } from "../versions.ts";
import type { AckCause, Gate, Objects } from "./gate.ts";
import type { HazardInputs, Hop } from "./hazard.ts";

function refsOf(kind: string, objects: readonly KubeObject[]): ObjectRef[] {
  return objects.map(({ metadata: { namespace, name } }) => (namespace ? { kind, namespace, name } : { kind, name }));
}

function ifAny([first, ...others]: readonly ObjectRef[], gate: (objects: Objects) => Gate): Gate[] {
  return first ? [gate([first, ...others])] : [];
}

function ackFor(cause: AckCause, found: readonly ObjectRef[]): Gate[] {
  return ifAny(found, (objects) => ({ type: "ack", cause, objects }));
}

/** Empty if it was not read. */
export function platformOf({ infrastructure }: Pick<HazardInputs, "infrastructure">): string {
  const status = infrastructure.items[0]?.status;
  if (status?.platformStatus.azure.cloudName === "AzureStackCloud") return "AzureStack";
  return status?.platformStatus.type || status?.platform || "";
}

export function networkOfType(network: "Kuryr" | "OpenShiftSDN", { networkOperator }: HazardInputs): Gate[] {
  return networkOperator.items[0]?.spec.defaultNetwork.type === network ? [{ type: "network-type", network }] : [];
}

/** 4.13 writes v1 where nothing is set, so that an updated cluster keeps what it had. */
export function cgroupV1({ nodeConfig, clusterVersion }: HazardInputs): Gate[] {
  const mode = nodeConfig.items[0]?.spec.cgroupMode;
  const [version] = clusterVersion.items.map(currentVersion);
  const willBeSet = mode === "" && compareMinors(version, "4.13") <= 0;
  return mode === "v1" || willBeSet ? [{ type: "cgroup-v1", isSet: !willBeSet }] : [];
}

export function rhelWorkers({ nodes }: HazardInputs): Gate[] {
  const found = nodes.items.filter(({ metadata }) => metadata.labels["node.openshift.io/os_id"] === "rhel");
  return ifAny(refsOf("Node", found), (objects) => ({ type: "rhel-workers", objects }));
}

export function armNodes({ nodes }: HazardInputs): Gate[] {
  const found = nodes.items.filter(({ status }) => status.nodeInfo.architecture === "arm64");
  return ackFor("arm-bootloader", refsOf("Node", found));
}

function vsphereDriver({ storageOperator }: HazardInputs): string | undefined {
  return storageOperator.items[0]?.spec.vsphereStorageDriver;
}

export function inTreeVolumes(inputs: HazardInputs): Gate[] {
  if (vsphereDriver(inputs) === "CSIWithMigrationDriver") return [];
  const found = refsOf(
    "PersistentVolume",
    inputs.volumes.items.filter(({ spec }) => spec.vsphereVolume),
  );
  if (found.length === 0 && platformOf(inputs) === "VSphere") return [{ type: "unseen", what: "vsphere-migration" }];
  return ifAny(found, (objects) => ({ type: "vsphere-volumes", objects }));
}

export function inTreeDriver(inputs: HazardInputs): Gate[] {
  return vsphereDriver(inputs) === "LegacyDeprecatedInTreeDriver" ? [{ type: "vsphere-driver" }] : [];
}

export function sha1Routes({ routes }: HazardInputs): Gate[] {
  const found = routes.items.filter(
    ({ spec, status }) =>
      spec.tls.certificate ||
      status.ingress.some(({ conditions }) =>
        conditions.some((one) => one.type === unservable && one.status === "True"),
      ),
  );
  return ifAny(refsOf("Route", found), (objects) => ({ type: "sha1-routes", objects }));
}

export function ownDefaultCertificates({ ingressControllers }: HazardInputs): Gate[] {
  const hasOwn = ingressControllers.items.some(({ spec }) => spec.defaultCertificate.name);
  return hasOwn ? [{ type: "unseen", what: "default-certificate" }] : [];
}

export function oldHaproxy({ ingressControllers }: HazardInputs): Gate[] {
  const found = ingressControllers.items.filter(({ spec }) => spec.haproxyVersion === "2.8");
  return refsOf("IngressController", found).map((object) => ({ type: "haproxy", object }));
}

const gatewayCrdsIn = ({ crds }: HazardInputs): Crd[] =>
  crds.items.filter((crd) => /\.gateway\.networking\.(x-)?k8s\.io$/.test(nameOf(crd)));

export function gatewayCrds(inputs: HazardInputs): Gate[] {
  return ackFor("gateway-api", refsOf("CustomResourceDefinition", gatewayCrdsIn(inputs)));
}

/** The operator compares whole specs. The annotations that upstream's manifests carry stand in for that. */
export function foreignGatewayCrds(inputs: HazardInputs): Gate[] {
  const standard = /^(gatewayclasses|gateways|grpcroutes|httproutes|referencegrants)\.gateway\.networking\.k8s\.io$/;
  const found = gatewayCrdsIn(inputs).filter(
    ({ metadata: { name, annotations } }) =>
      !standard.test(name) ||
      (annotations[gatewayAnnotations.version] ?? "v1.2.1") !== "v1.2.1" ||
      (annotations[gatewayAnnotations.channel] ?? "standard") !== "standard",
  );
  return ifAny(refsOf("CustomResourceDefinition", found), (objects) => ({ type: "gateway-crds", objects }));
}

export function mirrorsConfigured({ digestMirrors, contentSourcePolicies }: HazardInputs): Gate[] {
  return ackFor("sigstore", [
    ...refsOf("ImageDigestMirrorSet", digestMirrors.items),
    ...refsOf("ImageContentSourcePolicy", contentSourcePolicies.items),
  ]);
}

/** The other feature sets have had the release's own under that name all along. */
export function conflictingImagePolicy({ imagePolicies, featureGate }: HazardInputs): Gate[] {
  const isDefault = !featureGate.items[0]?.spec.featureSet;
  return isDefault && findNamed(imagePolicies.items, "openshift") ? [{ type: "image-policy" }] : [];
}

export function selinuxConflicts({ selinuxConflicts: { items } }: HazardInputs): Gate[] {
  if (items.length === 0) return [{ type: "unseen", what: "selinux" }];
  return items[0]?.data.conflictsPresent === "True" ? [{ type: "selinux-conflicts" }] : [];
}

export function manualCredentials(
  { cloudCredential }: Pick<HazardInputs, "cloudCredential">,
  { from }: Pick<Hop, "from">,
): Extract<Gate, { type: "manual-credentials" }>[] {
  const [config] = cloudCredential.items;
  const preparedFor = config?.metadata.annotations[upgradeableToAnnotation] ?? null;
  // Not by Kubernetes minors, in which 4.23 and 5.0 are level.
  const isPrepared = compareMinors(from, preparedFor) < 0;
  return config?.spec.credentialsMode === "Manual" && !isPrepared ? [{ type: "manual-credentials", preparedFor }] : [];
}
