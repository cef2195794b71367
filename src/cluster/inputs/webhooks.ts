import * as z from "zod";
import { list, optional, struct, text, words } from "../fields.ts";
import { labelSelector, ownedMetadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const webhook = z.object({
  name: text,
  failurePolicy: text,
  clientConfig: struct({ service: optional(struct({ namespace: text, name: text, path: text })) }),
  namespaceSelector: labelSelector,
  objectSelector: labelSelector,
  matchConditions: list(z.object({ name: text })),
  rules: list(z.object({ apiGroups: words, operations: words, resources: words, scope: text })),
});
export type Webhook = z.output<typeof webhook>;

const schema = z.object({ metadata: ownedMetadata(), webhooks: list(webhook) });
export type WebhookConfiguration = z.output<typeof schema>;

const apiVersion = "admissionregistration.k8s.io/v1";
export const validatingWebhooks = defineResource(apiVersion, "ValidatingWebhookConfiguration", { schema });
export const mutatingWebhooks = defineResource(apiVersion, "MutatingWebhookConfiguration", { schema });
