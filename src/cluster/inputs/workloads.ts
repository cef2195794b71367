import * as z from "zod";
import { flag, integer, intOrPercent, list, optional, struct, text, textMap } from "../fields.ts";
import { conditions, metadata, ownedMetadata } from "../meta.ts";
import { defineResource } from "../resource.ts";
import { podSpec } from "./pod-spec.ts";
import { requiredSccAnnotation } from "./pods.ts";

const replicas = optional(z.number()).transform((value) => value ?? 1);

const template = struct({
  metadata: struct({ labels: textMap(), annotations: textMap([requiredSccAnnotation]) }),
  spec: podSpec,
});
export type Template = z.output<typeof template>;

const strategy = struct({
  type: text,
  rollingUpdate: struct({ maxSurge: intOrPercent, maxUnavailable: intOrPercent }),
});
export type Strategy = z.output<typeof strategy>;

const failureRule = z.object({ action: text, onPodConditions: list(z.object({ type: text })) });

/** A Deployment writes the first on its ReplicaSets, and a DeploymentConfig the rest on its ReplicationControllers. */
export const revisionAnnotations = {
  revision: "deployment.kubernetes.io/revision",
  version: "openshift.io/deployment-config.latest-version",
  phase: "openshift.io/deployment.phase",
  desiredReplicas: "kubectl.kubernetes.io/desired-replicas",
} as const;

/** One shape for every controller that makes pods from a template; each kind fills in its own fields. */
const controller = z.object({
  metadata: ownedMetadata(Object.values(revisionAnnotations)),
  spec: struct({
    replicas,
    template: optional(template),
    updateStrategy: struct({ type: text, rollingUpdate: struct({ partition: integer }) }),
    podManagementPolicy: text,
    ordinals: struct({ start: integer }),
    backoffLimit: optional(z.number()),
    podFailurePolicy: struct({ rules: list(failureRule) }),
  }),
  status: struct({ replicas: integer, readyReplicas: integer, updateRevision: text, failed: integer, conditions }),
});
export type Controller = z.output<typeof controller>;

const ofPods = { namespaced: true, schema: controller } as const;

export const replicaSets = defineResource("apps/v1", "ReplicaSet", ofPods);
export const statefulSets = defineResource("apps/v1", "StatefulSet", ofPods);
export const jobs = defineResource("batch/v1", "Job", ofPods);
export const replicationControllers = defineResource("v1", "ReplicationController", ofPods);

export const deployments = defineResource("apps/v1", "Deployment", {
  namespaced: true,
  schema: z.object({
    metadata: ownedMetadata(),
    spec: struct({ replicas, paused: flag, template: optional(template), strategy }),
    status: struct({ replicas: integer, readyReplicas: integer }),
  }),
});

export const daemonSets = defineResource("apps/v1", "DaemonSet", {
  namespaced: true,
  schema: z.object({
    metadata: metadata(),
    spec: struct({ template: optional(template), updateStrategy: strategy }),
    status: struct({ currentNumberScheduled: integer, desiredNumberScheduled: integer, numberReady: integer }),
  }),
});
