import * as z from "zod";
import { struct, text } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const schema = z.object({
  metadata: metadata(),
  status: struct({ infrastructureName: text, apiServerURL: text, controlPlaneTopology: text }),
});
export type Infrastructure = z.output<typeof schema>;

export const infrastructure = defineResource({
  group: "config.openshift.io",
  version: "v1",
  plural: "infrastructures",
  kind: "Infrastructure",
  name: "cluster",
  schema,
});
