import * as z from "zod";
import { struct, text } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const schema = z.object({
  metadata: metadata(),
  status: struct({
    infrastructureName: text,
    apiServerURL: text,
    controlPlaneTopology: text,
    platform: text,
    platformStatus: struct({ type: text, azure: struct({ cloudName: text }) }),
  }),
});
export type Infrastructure = z.output<typeof schema>;

export const infrastructure = defineResource("config.openshift.io/v1", "Infrastructure", { name: "cluster", schema });
