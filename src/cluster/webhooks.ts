import * as z from "zod";
import { list, text } from "./fields.ts";
import { labelSelector, metadata } from "./meta.ts";
import type { Resource } from "./resource.ts";

const words = list(z.string());

const webhook = z.object({
  name: text,
  namespaceSelector: labelSelector,
  rules: list(z.object({ apiGroups: words, operations: words, resources: words })),
});
export type Webhook = z.output<typeof webhook>;

const schema = z.object({ metadata: metadata(), webhooks: list(webhook) });
export type WebhookConfiguration = z.output<typeof schema>;

function configurations(kind: string): Resource<WebhookConfiguration> {
  return { group: "admissionregistration.k8s.io", version: "v1", plural: `${kind.toLowerCase()}s`, kind, schema };
}

export const validatingWebhooks = configurations("ValidatingWebhookConfiguration");
export const mutatingWebhooks = configurations("MutatingWebhookConfiguration");
