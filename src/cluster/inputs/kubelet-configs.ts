import * as z from "zod";
import { flag, optional, struct, textMap } from "../fields.ts";
import { labelSelector, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const reserved = textMap(["ephemeral-storage"]);

/** What administrators ask of the kubelets of a pool. It stands in for `/configz`. */
export const kubeletConfigs = defineResource("machineconfiguration.openshift.io/v1", "KubeletConfig", {
  schema: z.object({
    metadata: metadata(),
    spec: struct({
      machineConfigPoolSelector: labelSelector,
      kubeletConfig: struct({
        evictionHard: optional(textMap()),
        evictionSoft: textMap(),
        mergeDefaultEvictionSettings: flag,
        nodeStatusMaxImages: z.number().optional(),
        systemReserved: reserved,
        kubeReserved: reserved,
      }),
    }),
  }),
});
export type KubeletConfigRequest = z.output<typeof kubeletConfigs.schema>;
