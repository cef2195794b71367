// What admission applies to a namespace's new pods.
import * as z from "zod";
import { optional, struct, text, textMap, words } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const namespace = z.object({
  metadata: metadata(["*/node-selector", "include.release.openshift.io/*"]),
});
export type Namespace = z.output<typeof namespace>;

export const namespaces = defineResource("v1", "Namespace", { schema: namespace });

const quota = z.object({
  metadata: metadata(),
  spec: struct({ scopes: words, scopeSelector: optional(struct({})) }),
  status: struct({ hard: textMap(), used: textMap() }),
});

export const quotas = defineResource("v1", "ResourceQuota", { namespaced: true, schema: quota });

export const scheduler = defineResource("config.openshift.io/v1", "Scheduler", {
  name: "cluster",
  schema: z.object({ metadata: metadata(), spec: struct({ defaultNodeSelector: text, profile: text }) }),
});
