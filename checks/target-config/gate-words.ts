import { type Change, manual, ocOn, type Proposal } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import type { AckCause, Gate, MonitoringFault, Unseen } from "../../src/platform/release/hazards/gate.ts";
import type { HazardInputs, Hop, Row } from "../../src/platform/release/hazards/hazard.ts";
import { removedApis } from "../../src/platform/release/release-facts.ts";
import { minorName } from "../../src/platform/release/versions.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { count, excerpt, listOf } from "../../src/util/wording.ts";
import { acknowledge, acksRef, credentialsFor } from "../update-path/remedies.ts";
import type { Found, Origin } from "./codes.ts";

export type SeenGate = Exclude<Gate, { type: "unseen" }>;

/** Where a row found something. */
export interface Place {
  hop: Hop;
  row: Row;
  origin: Origin;
  inputs: Pick<HazardInputs, "adminAcks">;
}

function named(objects: readonly ObjectRef[]): string {
  return listOf(
    objects.map(({ namespace, name }) => (namespace ? `${namespace}/${name}` : name)),
    3,
  );
}

/** Why it is asked for, and what to do first. */
const ackWords: Record<AckCause, (objects: readonly ObjectRef[], to: string) => [why: string, first: string]> = {
  "removed-apis": (_, to) => [
    `${to} no longer serves ${listOf(removedApis.find((row) => row.in === to)?.names ?? [])}`,
    "Move every caller to a newer version",
  ],
  "boot-images": (_, to) => [
    `from ${to} the cluster updates its MachineSets' boot images, unless spec.managedBootImages of MachineConfiguration cluster opts out`,
    "Opt out if you keep your own images",
  ],
  "arm-bootloader": (nodes, to) => [
    `an old bootloader may not start ${to} on arm64 nodes (${named(nodes)})`,
    "Bring their bootloaders up to date",
  ],
  "gateway-api": (crds, to) => [
    `from ${to} the platform manages the Gateway API CRDs (${named(crds)})`,
    "Stop whatever else manages them",
  ],
  sigstore: (_, to) => [
    `${to} requires Sigstore signatures of release images, and this cluster pulls through mirrors`,
    "Mirror the signatures too",
  ],
};

const monitoringWords: Record<MonitoringFault, (keys: string) => [fault: string, remedy: string]> = {
  malformed: () => ["is not valid YAML, or repeats a key", "Correct it"],
  "unknown-keys": (keys) => [`has keys that the operator does not know (${keys})`, "Correct or remove them"],
  "alertmanager-v1": (keys) => [`reaches an Alertmanager by apiVersion v1 (${keys})`, "Change that to v2"],
  "reserved-labels": (keys) => [`sets a reserved external label (${keys})`, "Rename or remove it"],
  adapter: (keys) => [`still configures ${keys}`, "Remove it, and move what you need to metricsServer"],
};

/** What is not seen, and how to find out. */
export const unseenWords: Record<Unseen, [matter: string, remedy: string]> = {
  "default-certificate": [
    "whether SHA-1 signs an IngressController's default certificate, short of reading its Secret",
    "Look at the signature algorithm of the certificate that the router serves.",
  ],
  "vsphere-migration": [
    "vSphere's build, nor are pods' inline vSphere volumes read",
    "With such volumes, bring vSphere to 7.0.3 build 21424296 or 8.0.1 build 22088126.",
  ],
  "vsphere-versions": [
    "the versions of vCenter, ESXi and the virtual hardware",
    "Compare them with that release's requirements.",
  ],
  "cpu-level": ["whether the CPUs can run RHEL 9", "Make sure that they are x86-64-v2, Power9, z14 or later."],
  selinux: [
    "yet whether pods with different SELinux contexts share a volume",
    "Run again once the cluster is at 5.0, which reports that.",
  ],
};

/** A blocker where the cause is certain to close the gate, and a warning where that is inferred. */
export function gateFinding(gate: SeenGate, { hop, row, origin, inputs }: Place): Found {
  const [from, to] = [minorName(hop.from), minorName(hop.to)];
  const key = row.gate && "ack" in row.gate ? row.gate.ack : "";
  const thenAck = (first: string): Proposal[] => acknowledge(key, inputs.adminAcks.items[0]?.data, first);
  const held = `The cluster will not leave ${from} until that is fixed.`;
  switch (gate.type) {
    case "ack": {
      const [why, first] = ackWords[gate.cause](gate.objects, to);
      return {
        code: "target-config/acknowledgement",
        qualifier: key,
        severity: "warning",
        objects: [acksRef, ...gate.objects],
        message: `Leaving ${from} needs the acknowledgement of ${key}: ${why}.`,
        remedy: thenAck(first),
        evidence: { ...origin, gate: key },
      };
    }
    case "network-type":
      return {
        code: "target-config/network-type",
        severity: "blocker",
        objects: [{ kind: "Network", name: "cluster" }],
        message: `The network plugin is ${gate.network}, which ${to} no longer has. ${held}`,
        remedy: `Migrate to OVN-Kubernetes, on ${from} at the latest. That reboots every node, so no pool may be paused.`,
        evidence: { ...origin, networkType: gate.network },
      };
    case "cgroup-v1": {
      const object = { kind: "Node", name: "cluster" };
      const resource = "nodes.config.openshift.io";
      const change: Change = {
        object,
        resource,
        path: ["spec", "cgroupMode"],
        seen: gate.isSet ? "v1" : null,
        wanted: "v2",
      };
      const title = `Once the workloads can run on cgroup v2${gate.isSet ? "" : ", and the cluster is at 4.13 or later"}, switch to it, which reboots every node`;
      return {
        code: "target-config/cgroup-v1",
        severity: "blocker",
        objects: [object],
        message: `${resource}/cluster ${gate.isSet ? "selects" : "sets no cgroupMode, so 4.13 will select"} cgroup v1, which ${to} no longer has. ${held}`,
        remedy: [{ title, risk: "manual", changes: [change], stays: true }],
        evidence: origin,
      };
    }
    case "rhel-workers":
      return {
        code: "target-config/rhel-workers",
        severity: "blocker",
        objects: gate.objects,
        message: `${to} supports no RHEL workers, and the cluster has ${gate.objects.length} (${named(gate.objects)}). ${held}`,
        remedy: [
          manual(
            "Add RHCOS nodes in their place, then drain and delete these",
            oc`get nodes -l node.openshift.io/os_id=rhel`,
          ),
        ],
        evidence: origin,
      };
    case "vsphere-volumes":
      return {
        code: "target-config/vsphere-volumes",
        qualifier: key,
        severity: "warning",
        objects: gate.objects,
        message: `4.14 moves in-tree vSphere volumes (${named(gate.objects)}) to the CSI driver. On vSphere before 7.0.3 build 21424296 or 8.0.1 build 22088126, which the API does not show, that is unsafe, and leaving ${from} needs the acknowledgement of ${key}.`,
        remedy: [manual("Bring vSphere to one of those builds"), ...thenAck("Weigh the risk")],
        evidence: { ...origin, gate: key },
      };
    case "vsphere-driver":
      return {
        code: "target-config/vsphere-driver",
        severity: "blocker",
        objects: [{ kind: "Storage", name: "cluster" }],
        message: `Storage cluster selects vSphere's LegacyDeprecatedInTreeDriver, which ${to} no longer has. ${held}`,
        remedy: [
          manual(
            "Set vsphereStorageDriver to CSIWithMigrationDriver, which reboots every node and cannot be undone",
            oc`edit storages.operator.openshift.io cluster`,
          ),
        ],
        evidence: origin,
      };
    case "sha1-routes":
      return {
        code: "target-config/sha1-routes",
        severity: "warning",
        objects: gate.objects,
        message: `The router of ${to} rejects certificates signed with SHA-1, as in ${count(gate.objects.length, "route")} (${named(gate.objects)}). While there are any, leaving ${from} needs the acknowledgement of ${key}.`,
        remedy: [manual("Give each a certificate signed with SHA-256 or better", ocOn("edit", gate.objects[0]))],
        evidence: { ...origin, gate: key },
      };
    case "gateway-crds":
      return {
        code: "target-config/gateway-api-crds",
        severity: "warning",
        objects: gate.objects,
        message: `${to} takes over only the standard Gateway API CRDs of v1.2.1, and these differ: ${named(gate.objects)}. ${held}`,
        remedy: "Install v1.2.1 of the standard ones. Remove the others, which deletes their objects too.",
        evidence: origin,
      };
    case "monitoring": {
      const { object, fault, keys } = gate;
      const [words, title] = monitoringWords[fault](excerpt(listOf(keys)));
      return {
        code: "target-config/monitoring-config",
        qualifier: fault,
        severity: "warning",
        objects: [object],
        message: `The config.yaml of ${named([object])} ${words}. ${held}`,
        remedy: [manual(title, ocOn("edit", object))],
        evidence: { ...origin, keys },
      };
    }
    case "image-policy":
      return {
        code: "target-config/image-policy-name",
        severity: "blocker",
        objects: [{ kind: "ClusterImagePolicy", name: "openshift" }],
        message: `A ClusterImagePolicy is named openshift, and ${to} brings its own of that name. ${held}`,
        remedy: [
          manual("Create it under another name, and delete this one", oc`get clusterimagepolicy openshift -o yaml`),
        ],
        evidence: origin,
      };
    case "boot-image-skew":
      return {
        code: "target-config/boot-image-skew",
        severity: gate.isRecorded ? "blocker" : "warning",
        objects: [{ kind: "MachineConfiguration", name: "cluster" }],
        message: `New machines ${gate.isRecorded ? "boot from the image of" : "are taken to boot from the image of the cluster's first release,"} ${excerpt(gate.version, 60)}, and ${to} needs that of 4.13 (RHCOS 9.2) or later. ${held}`,
        remedy: [
          manual(
            "Let managedBootImages cover all MachineSets, or update the images by hand and record that in bootImageSkewEnforcement",
            oc`edit machineconfigurations.operator.openshift.io cluster`,
          ),
        ],
        evidence: { ...origin, bootImage: gate.version },
      };
    case "selinux-conflicts": {
      const object = { kind: "ConfigMap", namespace: "openshift-config", name: "selinux-conflicts" };
      return {
        code: "target-config/selinux-conflicts",
        severity: "blocker",
        objects: [object],
        message: `Pods with different SELinux contexts share a volume, which ${to} mounts with just one. ${held}`,
        remedy: "Give those pods one context, or set their seLinuxChangePolicy to Recursive.",
        evidence: origin,
      };
    }
    case "haproxy":
      return {
        code: "target-config/haproxy-version",
        severity: "blocker",
        objects: [gate.object],
        message: `IngressController ${gate.object.name} pins HAProxy 2.8, which ${to} no longer has. ${held}`,
        remedy: [manual("Remove its haproxyVersion, or raise it", ocOn("edit", gate.object))],
        evidence: origin,
      };
    case "manual-credentials":
      return {
        ...credentialsFor(hop.to ?? to, gate.preparedFor),
        code: "target-config/manual-credentials",
        qualifier: to,
        severity: "warning",
        evidence: { ...origin, preparedFor: gate.preparedFor },
      };
    case "past-table":
      return {
        code: "target-config/gates-unknown",
        qualifier: to,
        severity: "warning",
        objects: [{ kind: "ClusterVersion", name: "version" }],
        message: `The gates between ${from} and ${to} are unknown: this plugin knows those as far as ${gate.lastKnown}.`,
        remedy: `Read the release notes of ${to}, or use a newer upgrade-preflight.`,
        evidence: { ...origin, lastKnown: gate.lastKnown },
      };
  }
}
