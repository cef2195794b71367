import * as z from "zod";
import { struct } from "../fields.ts";
import { conditions, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

/** Served only behind the feature gate AutomatedEtcdBackup. */
export const etcdBackups = defineResource("operator.openshift.io/v1alpha1", "EtcdBackup", {
  schema: z.object({ metadata: metadata(), status: struct({ conditions }) }),
});
