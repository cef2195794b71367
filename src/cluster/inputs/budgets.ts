import * as z from "zod";
import { integer, intOrPercent, struct, text } from "../fields.ts";
import { conditions, labelSelector, ownedMetadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const schema = z.object({
  metadata: ownedMetadata(),
  spec: struct({
    selector: labelSelector,
    minAvailable: intOrPercent,
    maxUnavailable: intOrPercent,
    unhealthyPodEvictionPolicy: text,
  }),
  status: struct({
    observedGeneration: integer,
    disruptionsAllowed: integer,
    currentHealthy: integer,
    desiredHealthy: integer,
    expectedPods: integer,
    conditions,
  }),
});
export type Budget = z.output<typeof schema>;

export const budgets = defineResource("policy/v1", "PodDisruptionBudget", { namespaced: true, schema });
