import * as z from "zod";
import { flag, integer, list, optional, struct, text, textMap } from "../fields.ts";
import { conditions, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";
import { podSpec } from "./pod-spec.ts";

const replicas = optional(z.number()).transform((value) => value ?? 1);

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
  metadata: metadata(Object.values(revisionAnnotations)),
  spec: struct({
    replicas,
    template: optional(struct({ metadata: struct({ labels: textMap() }), spec: podSpec })),
    updateStrategy: struct({ type: text, rollingUpdate: struct({ partition: integer }) }),
    podManagementPolicy: text,
    ordinals: struct({ start: integer }),
    backoffLimit: optional(z.number()),
    podFailurePolicy: struct({ rules: list(failureRule) }),
  }),
  status: struct({ replicas: integer, updateRevision: text, failed: integer, conditions }),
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
    metadata: metadata(),
    spec: struct({ replicas, paused: flag }),
    status: struct({ replicas: integer }),
  }),
});

export const daemonSets = defineResource("apps/v1", "DaemonSet", {
  namespaced: true,
  schema: z.object({ metadata: metadata(), status: struct({ currentNumberScheduled: integer }) }),
});
