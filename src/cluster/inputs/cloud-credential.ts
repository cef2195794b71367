import * as z from "zod";
import { struct, text } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

export const upgradeableToAnnotation = "cloudcredential.openshift.io/upgradeable-to";

export const cloudCredential = defineResource("operator.openshift.io/v1", "CloudCredential", {
  name: "cluster",
  schema: z.object({ metadata: metadata([upgradeableToAnnotation]), spec: struct({ credentialsMode: text }) }),
});
