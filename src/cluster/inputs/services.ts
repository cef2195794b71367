import * as z from "zod";
import { list, optional, struct, text, textMap } from "../fields.ts";
import { conditions, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const service = z.object({ metadata: metadata(), spec: struct({ type: text, selector: textMap() }) });
export type Service = z.output<typeof service>;

export const services = defineResource("v1", "Service", { namespaced: true, schema: service });

const endpoint = z.object({
  conditions: struct({ ready: optional(z.boolean()) }),
  nodeName: text,
  targetRef: struct({ name: text }),
});
export type Endpoint = z.output<typeof endpoint>;

const slice = z.object({ metadata: metadata(), endpoints: list(endpoint) });
type EndpointSlice = z.output<typeof slice>;

export const endpointSlices = defineResource("discovery.k8s.io/v1", "EndpointSlice", {
  namespaced: true,
  schema: slice,
});

export function slicesOf(all: readonly EndpointSlice[], service: { namespace: string; name: string }): EndpointSlice[] {
  return all.filter(
    ({ metadata }) =>
      metadata.namespace === service.namespace && metadata.labels["kubernetes.io/service-name"] === service.name,
  );
}

const apiService = z.object({
  metadata: metadata(),
  spec: struct({ service: optional(struct({ namespace: text, name: text })) }),
  status: struct({ conditions }),
});
export type ApiService = z.output<typeof apiService>;

export const apiServices = defineResource("apiregistration.k8s.io/v1", "APIService", { schema: apiService });
