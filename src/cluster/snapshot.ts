import { addonResources } from "./addons.ts";
import { alerts } from "./alerts.ts";
import { clusterAutoscalers, machineAutoscalers } from "./autoscalers.ts";
import { budgets } from "./budgets.ts";
import { cloudCredential } from "./cloud-credential.ts";
import { clusterVersion } from "./cluster-version.ts";
import { adminAcks, adminGates } from "./config-maps.ts";
import { constraints } from "./constraints.ts";
import { etcdBackups } from "./etcd-backups.ts";
import type { EtcdInfo } from "./etcd-info.ts";
import { guardEvents } from "./events.ts";
import { infrastructure } from "./infrastructure.ts";
import type { Kubelet } from "./kubelet.ts";
import { kubeletConfigs } from "./kubelet-configs.ts";
import { machineConfigs, machineHealthChecks, machines, signingRequests } from "./machines.ts";
import { etcdMetrics, filesystems } from "./metrics.ts";
import type { Feed } from "./monitoring.ts";
import { namespaces, quotas, scheduler } from "./namespaces.ts";
import { nodes } from "./nodes.ts";
import { olmResources } from "./olm.ts";
import { etcd, kubeApiServer, kubeControllerManager, kubeScheduler, operators } from "./operators.ts";
import type { PayloadProbe, ReleaseMetadata, ReleaseSizes } from "./payload.ts";
import { pods } from "./pods.ts";
import { pools } from "./pools.ts";
import type { Reading } from "./reading.ts";
import { requestCounts } from "./request-counts.ts";
import type { Resource } from "./resource.ts";
import { roleResources } from "./roles.ts";
import { apiServices, endpointSlices, services } from "./services.ts";
import type { TargetRequest } from "./target-request.ts";
import { claims, csiNodes, volumes } from "./volumes.ts";
import { mutatingWebhooks, validatingWebhooks } from "./webhooks.ts";
import { daemonSets, deployments, jobs, replicaSets, replicationControllers, statefulSets } from "./workloads.ts";

export const resources = {
  clusterVersion,
  infrastructure,
  operators,
  nodes,
  pools,
  pods,
  budgets,
  etcd,
  kubeApiServer,
  kubeControllerManager,
  kubeScheduler,
  guardEvents,
  etcdBackups,
  kubeletConfigs,
  adminGates,
  adminAcks,
  namespaces,
  quotas,
  scheduler,
  deployments,
  replicaSets,
  replicationControllers,
  statefulSets,
  daemonSets,
  jobs,
  claims,
  volumes,
  csiNodes,
  validatingWebhooks,
  mutatingWebhooks,
  clusterAutoscalers,
  machineAutoscalers,
  cloudCredential,
  requestCounts,
  apiServices,
  services,
  endpointSlices,
  constraints,
  machines,
  machineHealthChecks,
  machineConfigs,
  signingRequests,
  ...roleResources,
  ...olmResources,
  ...addonResources,
};

export type ResourceId = keyof typeof resources;

type ResourceReadings = {
  [Id in ResourceId]: (typeof resources)[Id] extends Resource<infer T> ? Reading<T> : never;
};

/** The inputs that come from the cluster's monitoring. */
export const feeds = { alerts, filesystems, etcdMetrics };

export type FeedId = keyof typeof feeds;

type FeedReadings = {
  [Id in FeedId]: (typeof feeds)[Id] extends Feed<infer T> ? Reading<T> : never;
};

export interface Inputs extends ResourceReadings, FeedReadings {
  /** Depends on `nodes`. */
  kubelets: Reading<Kubelet>;
  /** Empty unless a must-gather saved it. */
  etcdInfo: Reading<EtcdInfo>;
  /** Depends on the target and the cluster's pull settings. */
  payload: Reading<PayloadProbe>;
  /** The same for the second hop of --via, and empty unless --to-image names that. */
  secondHopPayload: Reading<PayloadProbe>;
  /** Depends on `payload`, and is read only for a target that is not on offer. */
  releaseMetadata: Reading<ReleaseMetadata>;
  /** Comes with `payload`, and is empty without it. */
  releaseSizes: Reading<ReleaseSizes>;
}

export type InputId = keyof Inputs;

/** All that the checks may know. It is plain data, free of credentials. */
export interface Snapshot {
  /** When the state was read or saved, in milliseconds. Every age counts from here. */
  observedAt: number;
  /** What the source took for granted. */
  assumptions: readonly string[];
  /** What a capture was taken for. It stands in when the flags name no target. */
  request?: TargetRequest;
  inputs: Inputs;
}
