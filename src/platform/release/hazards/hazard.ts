// What a row of the table of hazards is, and what its test may return.

import type { ShippedCrd } from "../../../cluster/inputs/crds.ts";
import type { Inputs } from "../../../cluster/snapshot.ts";
import { compareMinors } from "../versions.ts";
import type { Gate } from "./gate.ts";

export const hazardInputs = [
  "clusterVersion",
  "featureGate",
  "nodes",
  "pools",
  "pods",
  "machineConfigs",
  "sourceConfigs",
  "runtimeConfigs",
  "crds",
  "infrastructure",
  "operators",
  "adminGates",
  "adminAcks",
  "cloudCredential",
  "networkOperator",
  "nodeConfig",
  "storageOperator",
  "volumes",
  "routes",
  "ingressControllers",
  "monitoringConfig",
  "userMonitoringConfig",
  "machineConfiguration",
  "provisioning",
  "digestMirrors",
  "contentSourcePolicies",
  "imagePolicies",
  "selinuxConflicts",
] as const;
export type HazardInput = (typeof hazardInputs)[number];
export type HazardInputs = Pick<Inputs, HazardInput>;

/** One update, the next or any later one. A version that is not known meets no row that names versions. */
export interface Hop {
  from: string | null;
  to: string | null;
  /** The control plane runs outside the cluster. */
  hosted: boolean;
  /** The worker pools are meant to stay paused through it. */
  pausesWorkers: boolean;
  /** Absent unless the target's manifests were read. */
  crds?: readonly ShippedCrd[];
}

export interface Setting {
  kind: "MachineConfig" | "ContainerRuntimeConfig";
  name: string;
}

/** What a row found among today's objects. Pools, nodes and CRDs go by name. */
export type Hazard =
  | {
      type: "runc";
      setting: Setting;
      pools: string[];
      /** Some builds of the target remove the setting, or none of the pools will roll. */
      mayEscape: "migrated" | "paused" | undefined;
    }
  | { type: "old-cpu"; nodes: [string, ...string[]] }
  | { type: "os-image"; pool: string; configs: string[] }
  | { type: "master-label"; nodes: [string, ...string[]]; label: string; isOnNone: boolean }
  | { type: "lost-config"; runtimeConfig: string; finalizer: string; index: number }
  | { type: "short-names"; namespace: string; pods: [string, ...string[]]; images: string[] }
  | { type: "ipsec-paused"; pools: [string, ...string[]] }
  | {
      type: "stored-version";
      crd: string;
      versions: string[];
      /** The stored versions that are left without those. None if objects are still written in one of those. */
      remaining: string[];
      basis: "manifest" | "failing" | "age";
    };

/** Both ends are included. `4.20` stands for all of that minor. */
export interface Versions {
  first?: string;
  last?: string;
}

export interface Row {
  id: string;
  from?: Versions;
  to?: Versions;
  /** Left out, it holds for both OKD and OpenShift. */
  okd?: boolean;
  /** It is about what a cluster with a hosted control plane does not have. */
  standalone?: true;
  /** Infrastructure's platform types. Left out, or where that was not read, it holds for all. */
  platforms?: readonly string[];
  /**
   * The platform holds a minor update back for it, once the cluster is at `from`: until this key is acknowledged, or by
   * an operator's Upgradeable=False, whose reason or message then matches.
   */
  gate?: { ack: string } | { operator: string; says: RegExp };
  /** The remedy reboots or replaces the workers, so they cannot stay paused up to this hop. */
  rebootsWorkers?: true;
  /** No pool may be paused during this hop. */
  forbidsPause?: true;
  /** What the test cannot do without. */
  reads: readonly HazardInput[];
  find(inputs: HazardInputs, hop: Hop): (Hazard | Gate)[];
  source: string;
}

export function isMinorHop({ from, to }: Pick<Hop, "from" | "to">): boolean {
  return compareMinors(from, to) < 0;
}
