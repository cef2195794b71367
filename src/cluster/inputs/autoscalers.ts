import * as z from "zod";
import { integer, struct } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

export const clusterAutoscalers = defineResource("autoscaling.openshift.io/v1", "ClusterAutoscaler", {
  schema: z.object({ metadata: metadata(), spec: struct({ resourceLimits: struct({ maxNodesTotal: integer }) }) }),
});

export const machineAutoscalers = defineResource("autoscaling.openshift.io/v1beta1", "MachineAutoscaler", {
  namespaced: true,
  schema: z.object({ metadata: metadata() }),
});
