import * as z from "zod";
import { integer, list, optional, struct, text } from "../fields.ts";
import { conditions, metadata } from "../meta.ts";
import { defineResource, type Resource } from "../resource.ts";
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

const apps = { group: "apps", version: "v1", namespaced: true } as const;

export const replicaSets: Resource<Controller> = {
  ...apps,
  plural: "replicasets",
  kind: "ReplicaSet",
  schema: controller,
};
export const statefulSets: Resource<Controller> = {
  ...apps,
  plural: "statefulsets",
  kind: "StatefulSet",
  schema: controller,
};
export const jobs: Resource<Controller> = { ...apps, group: "batch", plural: "jobs", kind: "Job", schema: controller };
export const replicationControllers: Resource<Controller> = {
  ...apps,
  group: "",
  plural: "replicationcontrollers",
  kind: "ReplicationController",
  schema: controller,
};

export const deployments = defineResource({
  ...apps,
  plural: "deployments",
  kind: "Deployment",
  schema: z.object({ metadata: metadata(), spec: struct({ replicas }) }),
});

export const daemonSets = defineResource({
  ...apps,
  plural: "daemonsets",
  kind: "DaemonSet",
  schema: z.object({ metadata: metadata() }),
});
