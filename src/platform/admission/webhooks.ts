// Which admission webhooks an update depends on, and which service answers for each.

import { includesOrAll } from "../../cluster/fields.ts";
import type { StaticPodOperator } from "../../cluster/inputs/operators.ts";
import type { ApiService } from "../../cluster/inputs/services.ts";
import {
  mutatingWebhooks,
  validatingWebhooks,
  type Webhook,
  type WebhookConfiguration,
} from "../../cluster/inputs/webhooks.ts";
import { conditionAt, findNamed } from "../../cluster/meta.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import { updateWrites, type Write } from "./update-writes.ts";

/** What an update asks of the API server, as `OPERATION resource/subresource` in the core group. */
const requests = {
  /** Making a replacement and getting it to run. */
  starts: ["CREATE pods", "CREATE pods/binding", "UPDATE pods/status"],
  evictions: ["CREATE pods/eviction"],
  /** The kubelet's last step for an evicted pod. */
  deletions: ["DELETE pods"],
  nodes: ["UPDATE nodes", "UPDATE nodes/status"],
};
type PodStep = keyof typeof requests;
/** `manifests` stands for all else that it writes. */
export type Step = PodStep | "manifests";

export function matches({ rules }: Webhook, request: string, write?: Write): boolean {
  const [operation = "", resource = "", subresource = ""] = request.split(/[ /]/);
  const isNamespaced = write?.namespaced ?? resource !== "nodes";
  return rules.some(
    ({ apiGroups, operations, resources, scope }) =>
      includesOrAll(apiGroups, write?.group ?? "") &&
      includesOrAll(operations, operation) &&
      scope !== (isNamespaced ? "Cluster" : "Namespaced") &&
      // A bare `*` covers no subresource.
      resources.some((rule) => {
        const [ruled = "", subruled = ""] = rule.split("/");
        return includesOrAll([ruled], resource) && includesOrAll([subruled], subresource);
      }),
  );
}

export function writesAskedOf(webhook: Webhook): (Write & { operations: string[] })[] {
  return updateWrites.flatMap((write) => {
    const operations = ["CREATE", "UPDATE"].filter((verb) => matches(webhook, `${verb} ${write.resource}`, write));
    return operations.length > 0 ? [{ ...write, operations }] : [];
  });
}

export function intercepts(webhook: Webhook, step: Step): boolean {
  if (step === "manifests") return writesAskedOf(webhook).length > 0;
  return requests[step].some((request) => matches(webhook, request));
}

export interface ServiceName {
  namespace: string;
  name: string;
}

/** A webhook that refuses a step of an update whenever its service does not answer. */
export interface AdmissionWebhook {
  kind: string;
  configuration: WebhookConfiguration;
  webhook: Webhook;
  steps: Step[];
  service: ServiceName;
}

export type WebhookInputs = Pick<Inputs, "validatingWebhooks" | "mutatingWebhooks" | "apiServices">;

export function configurationsOf(
  inputs: Omit<WebhookInputs, "apiServices">,
): Pick<AdmissionWebhook, "kind" | "configuration">[] {
  return [
    ...inputs.validatingWebhooks.items.map((configuration) => ({ kind: validatingWebhooks.kind, configuration })),
    ...inputs.mutatingWebhooks.items.map((configuration) => ({ kind: mutatingWebhooks.kind, configuration })),
  ];
}

export function admissionWebhooksOf(inputs: WebhookInputs): AdmissionWebhook[] {
  return configurationsOf(inputs).flatMap(({ kind, configuration }) =>
    configuration.webhooks.flatMap((webhook) => {
      const steps = ([...Object.keys(requests), "manifests"] as Step[]).filter((step) => intercepts(webhook, step));
      const service = serviceOf(webhook, inputs.apiServices.items);
      return webhook.failurePolicy !== "Ignore" && steps.length > 0 && service
        ? [{ kind, configuration, webhook, steps, service }]
        : [];
    }),
  );
}

/** Some are served as an aggregated API, and name the API server itself. One with a URL has no service. */
export function serviceOf(
  { clientConfig: { service } }: Webhook,
  apis: readonly ApiService[],
): ServiceName | undefined {
  if (service?.namespace !== "default" || service.name !== "kubernetes") return service;
  const [, , group, version] = service.path.split("/");
  return findNamed(apis, `${version}.${group}`)?.spec.service;
}

export interface UnavailableApi {
  api: ApiService;
  service: ServiceName;
}

/** Those that the API server serves itself have no service, and are always available. */
export function unavailableApis(all: readonly ApiService[]): UnavailableApi[] {
  return all.flatMap((api) =>
    api.spec.service && !conditionAt(api, "Available", "True") ? [{ api, service: api.spec.service }] : [],
  );
}

/** Only the API server's operator tries to connect. It writes a line for each webhook that it cannot reach. */
export function connectionError({ kind, webhook }: AdmissionWebhook, operator: StaticPodOperator): string | undefined {
  const condition = conditionAt(operator, `${kind.replace("Webhook", "AdmissionWebhook")}Error`, "True");
  const prefix = `${webhook.name}: `;
  const lines = condition?.message.split("\n") ?? [];
  return lines.find((line) => line.startsWith(prefix))?.slice(prefix.length);
}
