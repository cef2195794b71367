// What a rehearsal starts from. It is built once, and no run changes it.

import type { Budget } from "../../cluster/inputs/budgets.ts";
import type { NodeSelectorTerm, PodSpec, SpreadConstraint, Toleration } from "../../cluster/inputs/pod-spec.ts";
import type { Pod } from "../../cluster/inputs/pods.ts";
import type { Controller } from "../../cluster/inputs/workloads.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import { admissionInputs } from "../../platform/admission/admission.ts";
import type { Charge } from "../../platform/admission/quotas.ts";
import { controlPlaneInputs } from "../../platform/control-plane/control-plane.ts";
import { imageInputs, type PullFault } from "../../platform/images/pulls.ts";
import type { VmEviction } from "../../platform/operators/budgets/kubevirt.ts";
import { managedInputs, type Ruling } from "../../platform/operators/budgets/ruling.ts";
import type { ObjectRef } from "../../report/report.ts";
import type { EligibleNodes, ModelNode } from "./eligible-nodes.ts";
import type { NotCreated, SyncFailure, Unplaceable } from "./reasons.ts";

export type { ModelNode };

export const rehearsalInputs = [
  ...controlPlaneInputs,
  ...managedInputs,
  ...imageInputs,
  "clusterVersion",
  "budgets",
  ...admissionInputs,
  "deployments",
  "replicaSets",
  "replicationControllers",
  "statefulSets",
  "daemonSets",
  "jobs",
  "pvcs",
  "volumes",
  "csiNodes",
  "clusterAutoscalers",
  "machineAutoscalers",
] as const;
export type RehearsalInputs = Pick<Inputs, (typeof rehearsalInputs)[number]>;

/** The pods that one selector picks in some namespaces. */
export interface PodSet {
  index: number;
  /** The anti-affinity terms that keep its members away. */
  avoidedBy: Term[];
}

export interface Term {
  index: number;
  podSet: PodSet;
  topologyKey: string;
}

export type Spread = SpreadConstraint & { podSet: PodSet };

/** How a pod wants to be placed among others. A workload's pods share one. */
export interface Relations {
  affinities: Term[];
  antiAffinities: Term[];
  spreads: Spread[];
  softSpreads: Spread[];
  /** Negative for anti-affinity. */
  preferences: { term: Term; weight: number }[];
  nodePreferences: { weight: number; preference: NodeSelectorTerm }[];
}

export interface HostPort {
  port: number;
  protocol: string;
  ip: string;
}

/** All that the scheduler knows of a pod. */
export interface Requirements {
  requests: { resource: number; amount: number }[];
  eligible: EligibleNodes;
  relations: Relations;
  tolerations: readonly Toleration[];
  hostPorts: HostPort[];
  /** The CSI volumes that it attaches. */
  attachments: { driver: string; volume: string }[];
  /** Its ReadWriteOncePod PVCs. */
  exclusivePvcs: string[];
  unplaceable?: Unplaceable;
}

/** What a budget's arithmetic and a user both see as the application: a Deployment, not its ReplicaSets. */
export interface Workload {
  index: number;
  ref: ObjectRef;
  /** `none` fails a budget that counts against replicas; `unknown` leaves it to the budget's own status. */
  scale: number | "none" | "unknown";
  /** Its rollout is paused, so old and new pods stay side by side. */
  paused: boolean;
  createdAt?: string;
}

/** What makes a pod's replacement. */
export interface Owner {
  index: number;
  ref: ObjectRef;
  /** `other` is an operator's own kind, taken to replace what is evicted. */
  manner: "replicas" | "ordered" | "parallel" | "job" | "other";
  /** With the replicas that it will have once its workload has settled. */
  object?: Controller;
  workload: Workload;
  pods: ModelPod[];
  /** Why it cannot create pods now. */
  refusal?: NotCreated;
}

export interface ModelBudget {
  index: number;
  budget: Budget;
  pods: ModelPod[];
  ruling?: Ruling;
  /** The replicas of the controllers whose scale was not read. */
  unknownScale: number;
  /** The controller's own complaint, where the rehearsal cannot work out when that would end. */
  syncFailure?: SyncFailure;
  /** Its status does not follow its spec or its pods. */
  stale?: boolean;
  /** Its status is closed although its pods would open it, however briefly that has been so. */
  lagsPods?: boolean;
  /** It would be closed even with all of its workloads settled and ready. */
  allowsNone?: boolean;
}

/** A pod, and the line of replacements that follow it. */
export interface ModelPod {
  index: number;
  pod: Pod;
  priority: number;
  /** `resident` pods, a DaemonSet's or the kubelet's, are not drained. `lost` ones have nobody to replace them. */
  role: "owned" | "resident" | "guard" | "lost";
  owner?: Owner;
  workload?: Workload;
  node?: ModelNode;
  /** `absent` is a pod that should exist and does not yet. `leaving` is terminating in good time, or soon will. */
  start: "placed" | "pending" | "absent" | "finished" | "leaving" | "overdue";
  /** `starting` is unready in a rollout that advances; `failing` stays unready, and so do its replacements. */
  health: "healthy" | "starting" | "failing";
  requirements: Requirements;
  replacement: Requirements;
  /** Why admission would refuse its replacement. */
  refusal?: NotCreated;
  /** Its template as admission leaves it, where that may ask for more than it does. */
  admitted?: PodSpec;
  /** The images that its replacement could not pull. */
  pullFaults: readonly PullFault[];
  podSets: readonly PodSet[];
  budgets: readonly ModelBudget[];
  /** What it and its replacement count for, where a quota could refuse one. */
  charges?: Record<"own" | "replacement", readonly Charge[]>;
  vm?: VmEviction;
}

export interface ModelPool {
  name: string;
  /** The nodes that it has yet to finish, in the operator's order. */
  queue: ModelNode[];
  /** The queue, cut into runs of nodes that may go in any order. */
  ties: ModelNode[][];
  /** How much of `maxUnavailable` its degraded nodes hold, before their turn and after it. */
  degraded: number;
  /** The pool that must have finished before this one starts. */
  follows?: string;
  size: number;
  maxUnavailable: number;
  paused: boolean;
  /** The nodes whose drain is over, or that need none. */
  undrained: ReadonlySet<ModelNode>;
}

export interface Model {
  nodes: ModelNode[];
  pods: ModelPod[];
  /** Above every pod's index, and so above every workload's and owner's. */
  podCount: number;
  owners: Owner[];
  budgets: ModelBudget[];
  pools: ModelPool[];
  /** A pod that is none of `pods`, to try where it would go. */
  newPod(pod: Pod): ModelPod;
  /** Names by index. The first three are `pods`, `cpu` and `memory`. */
  resources: string[];
  lowestPriority: number;
  releaseNamespaces: ReadonlySet<string>;
  profile: string;
  /** `unhealthyPodEvictionPolicy` counts from 4.14, and so does the wait of the operator's own master. */
  modern: boolean;
}

/** A StatefulSet's pod ends in its ordinal. */
export function ordinalOf({ pod }: ModelPod): number {
  return Number(/\d+$/.exec(pod.metadata.name)?.[0]);
}

export const [podsResource, cpuResource, memoryResource] = [0, 1, 2];
