import * as z from "zod";
import { flag, integer, intOrPercent, struct, text } from "./fields.ts";
import { conditions, labelSelector, metadata } from "./meta.ts";
import { defineResource } from "./resource.ts";

const configuration = struct({ name: text });

const schema = z.object({
  metadata: metadata(),
  spec: struct({ nodeSelector: labelSelector, paused: flag, maxUnavailable: intOrPercent, configuration }),
  status: struct({ configuration, machineCount: integer, conditions }),
});
export type Pool = z.output<typeof schema>;

export const pools = defineResource({
  group: "machineconfiguration.openshift.io",
  version: "v1",
  plural: "machineconfigpools",
  kind: "MachineConfigPool",
  schema,
});
