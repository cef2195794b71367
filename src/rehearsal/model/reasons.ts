// Why the rehearsal decided as it did. checks/drains/words.ts has the English.
import type { AdmissionRefusal } from "../../platform/admission/admission.ts";
import type { ObjectRef } from "../../report/report.ts";

/** A scheduler filter's answer for a node that cannot take a pod. */
export type Rejection =
  | { kind: "down" | "cordoned" | "node-name" | "node-affinity" | "volume-affinity" | "pvc-in-use"; name?: undefined }
  | { kind: "pod-limit" | "volume-limit" | "host-port" | "affinity" | "anti-affinity" | "spread"; name?: undefined }
  | { kind: "taint" | "resource" | "topology-label"; name: string };

/** Why no node can take a pod, whatever changes. */
export type Unplaceable =
  { kind: "pvc-missing" | "pvc-deleted"; pvc: string } | { kind: "unschedulable"; message: string };

/** Why a pod that is gone gets no replacement. */
export type NotCreated =
  | { kind: "no-controller" | "not-replaced" | "job-failed" | "awaits-uncordon" }
  | { kind: "awaits-ordinal"; pod: string }
  | AdmissionRefusal
  | { kind: "refused" | "operator-down"; message: string };

/** A replacement has a node, and no image. */
export type CannotPull = { kind: "cannot-pull"; image: string; certain: boolean };

/** Why the disruption controller cannot work out a budget. */
export type SyncFailure = { kind: "no-scale"; workload: ObjectRef } | { kind: "reported"; message: string };
