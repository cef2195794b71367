import * as z from "zod";
import { flag, optional, struct, text } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const schema = z.object({
  metadata: metadata(),
  spec: struct({ running: optional(z.boolean()), runStrategy: text }),
  status: struct({ ready: flag, printableStatus: text }),
});
export type VirtualMachine = z.output<typeof schema>;

/** Only this tells a machine that was stopped from one that does not start. */
export const virtualMachines = defineResource("kubevirt.io/v1", "VirtualMachine", { namespaced: true, schema });
