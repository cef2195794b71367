import * as z from "zod";
import { integer, optional, struct, text } from "../fields.ts";
import { metadata, ownedMetadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

export const clusterAutoscalers = defineResource("autoscaling.openshift.io/v1", "ClusterAutoscaler", {
  schema: z.object({ metadata: metadata(), spec: struct({ resourceLimits: struct({ maxNodesTotal: integer }) }) }),
});

export const machineAutoscalers = defineResource("autoscaling.openshift.io/v1beta1", "MachineAutoscaler", {
  namespaced: true,
  schema: z.object({ metadata: metadata() }),
});

export const podAutoscalers = defineResource("autoscaling/v2", "HorizontalPodAutoscaler", {
  namespaced: true,
  schema: z.object({
    metadata: ownedMetadata(),
    spec: struct({
      scaleTargetRef: struct({ kind: text, name: text }),
      minReplicas: optional(z.number()),
      maxReplicas: integer,
    }),
  }),
});
