import { addonResources } from "./inputs/addons.ts";
import { alerts } from "./inputs/alerts.ts";
import { clusterAutoscalers, machineAutoscalers, podAutoscalers } from "./inputs/autoscalers.ts";
import { budgets } from "./inputs/budgets.ts";
import { cloudCredential } from "./inputs/cloud-credential.ts";
import { clusterVersion } from "./inputs/cluster-version.ts";
import { adminAcks, adminGates } from "./inputs/config-maps.ts";
import { crds, type ShippedCrd } from "./inputs/crds.ts";
import { etcdBackups } from "./inputs/etcd-backups.ts";
import type { EtcdInfo } from "./inputs/etcd-info.ts";
import { guardEvents } from "./inputs/events.ts";
import { gateResources } from "./inputs/gate-settings.ts";
import { imageConfig, mirrorKinds } from "./inputs/image-config.ts";
import { infrastructure } from "./inputs/infrastructure.ts";
import type { Kubelet } from "./inputs/kubelet.ts";
import { kubeletConfigs } from "./inputs/kubelet-configs.ts";
import { runtimeConfigs, sourceConfigs } from "./inputs/machine-configs.ts";
import { csrs, machineConfigs, machineHealthChecks, machines } from "./inputs/machines.ts";
import { etcdMetrics, filesystems } from "./inputs/metrics.ts";
import type { Feed } from "./inputs/monitoring.ts";
import { clusterQuotas, limitRanges, namespaces, quotas, scheduler } from "./inputs/namespaces.ts";
import { nodes } from "./inputs/nodes.ts";
import { olmResources } from "./inputs/olm.ts";
import { etcd, kubeApiServer, kubeControllerManager, kubeScheduler, operators } from "./inputs/operators.ts";
import type { PayloadProbe, ReleaseMetadata, ReleaseSizes } from "./inputs/payload.ts";
import { pods } from "./inputs/pods.ts";
import { configurationPolicies } from "./inputs/policies.ts";
import { pools } from "./inputs/pools.ts";
import { requestCounts } from "./inputs/request-counts.ts";
import { roleResources } from "./inputs/roles.ts";
import { sccs } from "./inputs/sccs.ts";
import { apiServices, endpointSlices, services } from "./inputs/services.ts";
import { featureGate, imagePolicies } from "./inputs/signatures.ts";
import { virtualMachines } from "./inputs/virtual-machines.ts";
import { csiNodes, pvcs, volumes } from "./inputs/volumes.ts";
import { mutatingWebhooks, validatingWebhooks } from "./inputs/webhooks.ts";
import { type ImageAnswer, imageRegistry, imageStreams } from "./inputs/workload-images.ts";
import {
  daemonSets,
  deployments,
  jobs,
  replicaSets,
  replicationControllers,
  statefulSets,
} from "./inputs/workloads.ts";
import type { Reading } from "./reading.ts";
import type { Resource } from "./resource.ts";
import type { TargetRequest } from "./target-request.ts";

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
  clusterQuotas,
  limitRanges,
  scheduler,
  deployments,
  replicaSets,
  replicationControllers,
  statefulSets,
  daemonSets,
  jobs,
  pvcs,
  volumes,
  csiNodes,
  validatingWebhooks,
  mutatingWebhooks,
  clusterAutoscalers,
  machineAutoscalers,
  podAutoscalers,
  configurationPolicies,
  cloudCredential,
  requestCounts,
  apiServices,
  services,
  endpointSlices,
  // The same in every namespace, which only verify and capture pay for.
  allServices: services,
  allEndpointSlices: endpointSlices,
  virtualMachines,
  sccs,
  machines,
  machineHealthChecks,
  machineConfigs,
  sourceConfigs,
  runtimeConfigs,
  crds,
  featureGate,
  csrs,
  imageConfig,
  imageRegistry,
  imageStreams,
  imagePolicies,
  ...gateResources,
  ...mirrorKinds,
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
  /** What registries said of workloads' images. Empty without --workload-images. */
  imageAnswers: Reading<ImageAnswer>;
  /** Depends on the target and the cluster's pull settings. */
  payload: Reading<PayloadProbe>;
  /** The same for the second hop of --via, and empty unless --to-image names that. */
  secondHopPayload: Reading<PayloadProbe>;
  /** Depends on `payload`, and is read only for a target that is not on offer. */
  releaseMetadata: Reading<ReleaseMetadata>;
  /** Comes with `payload`, and is empty without it. */
  releaseSizes: Reading<ReleaseSizes>;
  /** The same, with all the CRDs of the target as its one item. */
  shippedCrds: Reading<ShippedCrd[]>;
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
