import * as z from "zod";
import { integer, list, optional, struct, text } from "../fields.ts";
import { conditions, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";
import { podSpec } from "./pod-spec.ts";

const replicas = optional(z.number()).transform((value) => value ?? 1);

const failureRule = z.object({ action: text, onPodConditions: list(z.object({ type: text })) });

/** One shape for every controller that makes pods from a template; each kind fills in its own fields. */
const controller = z.object({
  metadata: metadata(),
  spec: struct({
    replicas,
    template: optional(struct({ spec: podSpec })),
    podManagementPolicy: text,
    ordinals: struct({ start: integer }),
    backoffLimit: optional(z.number()),
    podFailurePolicy: struct({ rules: list(failureRule) }),
  }),
  status: struct({ updateRevision: text, failed: integer, conditions }),
});
export type Controller = z.output<typeof controller>;

const ofPods = { namespaced: true, schema: controller } as const;

export const replicaSets = defineResource("apps/v1", "ReplicaSet", ofPods);
export const statefulSets = defineResource("apps/v1", "StatefulSet", ofPods);
export const jobs = defineResource("batch/v1", "Job", ofPods);
export const replicationControllers = defineResource("v1", "ReplicationController", ofPods);

export const deployments = defineResource("apps/v1", "Deployment", {
  namespaced: true,
  schema: z.object({ metadata: metadata(), spec: struct({ replicas }) }),
});

export const daemonSets = defineResource("apps/v1", "DaemonSet", {
  namespaced: true,
  schema: z.object({ metadata: metadata() }),
});
