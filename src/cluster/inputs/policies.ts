import * as z from "zod";
import { list, struct, text } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const related = z.object({ object: struct({ kind: text, metadata: struct({ namespace: text, name: text }) }) });

/** ACM leaves no mark on what it enforces, so only its policies tell. Their templates, which may hold secrets, are dropped. */
export const configurationPolicies = defineResource("policy.open-cluster-management.io/v1", "ConfigurationPolicy", {
  namespaced: true,
  holdsSecrets: true,
  schema: z.object({
    metadata: metadata(),
    spec: struct({ remediationAction: text }),
    status: struct({ relatedObjects: list(related) }),
  }),
});
