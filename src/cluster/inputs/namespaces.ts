// What admission applies to a namespace's new pods.
import * as z from "zod";
import { list, optional, struct, text, textMap, words } from "../fields.ts";
import { labelSelector, metadata, ownedMetadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const namespace = z.object({
  metadata: ownedMetadata(["*/node-selector"]),
});
export type Namespace = z.output<typeof namespace>;

export const namespaces = defineResource("v1", "Namespace", { schema: namespace });

const scopeRule = z.object({ scopeName: text, operator: text, values: words });
const quotaSpec = struct({ scopes: words, scopeSelector: optional(struct({ matchExpressions: list(scopeRule) })) });
export type QuotaSpec = z.output<typeof quotaSpec>;

const usage = struct({ hard: textMap(), used: textMap() });

export const quotas = defineResource("v1", "ResourceQuota", {
  namespaced: true,
  schema: z.object({ metadata: metadata(), spec: quotaSpec, status: usage }),
});

export const clusterQuotas = defineResource("quota.openshift.io/v1", "ClusterResourceQuota", {
  schema: z.object({
    metadata: metadata(),
    // The annotations that it selects by usually name a person.
    spec: struct({ selector: struct({ labels: labelSelector, annotations: optional(struct({})) }), quota: quotaSpec }),
    status: struct({ total: usage, namespaces: list(z.object({ namespace: text })) }),
  }),
});

const limit = z.object({
  type: text,
  min: textMap(),
  max: textMap(),
  default: textMap(),
  defaultRequest: textMap(),
  maxLimitRequestRatio: textMap(),
});
const limitRange = z.object({ metadata: metadata(), spec: struct({ limits: list(limit) }) });
export type LimitRange = z.output<typeof limitRange>;

export const limitRanges = defineResource("v1", "LimitRange", { namespaced: true, schema: limitRange });

export const scheduler = defineResource("config.openshift.io/v1", "Scheduler", {
  name: "cluster",
  schema: z.object({ metadata: metadata(), spec: struct({ defaultNodeSelector: text, profile: text }) }),
});
