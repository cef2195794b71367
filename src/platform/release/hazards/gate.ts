// What the test of a gate may find among today's objects.
import type { ObjectRef } from "../../../report/report.ts";

export type Objects = [ObjectRef, ...ObjectRef[]];

/** Why the platform asks for an acknowledgement. */
export type AckCause = "removed-apis" | "boot-images" | "arm-bootloader" | "gateway-api" | "sigstore";

export type MonitoringFault = "malformed" | "unknown-keys" | "alertmanager-v1" | "reserved-labels" | "adapter";

/** What no object shows before the cluster raises it, or at all. */
export type Unseen = "default-certificate" | "vsphere-migration" | "vsphere-versions" | "cpu-level" | "selinux";

export type Gate =
  | { type: "ack"; cause: AckCause; objects: ObjectRef[] }
  | { type: "network-type"; network: "Kuryr" | "OpenShiftSDN" }
  /** Unless `isSet`, 4.13 is yet to write it. */
  | { type: "cgroup-v1"; isSet: boolean }
  | { type: "rhel-workers"; objects: Objects }
  | { type: "vsphere-volumes"; objects: Objects }
  | { type: "vsphere-driver" }
  | { type: "sha1-routes"; objects: Objects }
  | { type: "gateway-crds"; objects: Objects }
  | { type: "monitoring"; object: ObjectRef; fault: MonitoringFault; keys: string[] }
  | { type: "image-policy" }
  /** `version` is the one on record, or else the one that the cluster was installed with. */
  | { type: "boot-image-skew"; version: string; isRecorded: boolean }
  | { type: "selinux-conflicts" }
  | { type: "haproxy"; object: ObjectRef }
  | { type: "manual-credentials"; preparedFor: string | null }
  | { type: "past-table"; lastKnown: string }
  | { type: "unseen"; what: Unseen };
