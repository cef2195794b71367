import * as z from "zod";
import { integer, struct } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const group = "autoscaling.openshift.io";

export const clusterAutoscalers = defineResource({
  group,
  version: "v1",
  plural: "clusterautoscalers",
  kind: "ClusterAutoscaler",
  schema: z.object({ metadata: metadata(), spec: struct({ resourceLimits: struct({ maxNodesTotal: integer }) }) }),
});

export const machineAutoscalers = defineResource({
  group,
  version: "v1beta1",
  plural: "machineautoscalers",
  kind: "MachineAutoscaler",
  namespaced: true,
  schema: z.object({ metadata: metadata() }),
});
