import * as z from "zod";
import { flag, intOrPercent, list, optional, struct, text } from "../fields.ts";
import { conditions, labelSelector, ownedMetadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

export const fieldManager = "upgrade-preflight";
export const pausedAnnotation = "upgrade-preflight/paused";
/** Takes the place of `paused` in a pause that the `pause` command set or joined. */
export const heldAnnotation = "upgrade-preflight/held";
export const soakedAnnotation = "upgrade-preflight/soaked";
export const overriddenAnnotation = "upgrade-preflight/overridden";

/** Enough of the managed fields to tell who owns `spec.paused`. */
const managedFields = list(
  z.object({ manager: text, fieldsV1: struct({ "f:spec": struct({ "f:paused": optional(struct({})) }) }) }),
);

const schema = z.object({
  metadata: ownedMetadata(["upgrade-preflight/*", "argocd.argoproj.io/*", "sriovnetwork.openshift.io/*"]).and(
    z.object({ managedFields }),
  ),
  spec: struct({
    nodeSelector: labelSelector,
    paused: flag,
    osImageStream: struct({ name: text }),
    maxUnavailable: intOrPercent,
    configuration: struct({ name: text, source: list(z.object({ name: text })) }),
  }),
  status: struct({ configuration: struct({ name: text }), machineCount: optional(z.number()), conditions }),
});
export type Pool = z.output<typeof schema>;

export const pools = defineResource("machineconfiguration.openshift.io/v1", "MachineConfigPool", { schema });
