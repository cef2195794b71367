import * as z from "zod";
import { list, optional, struct, text, textMap } from "../fields.ts";
import { conditions, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const service = z.object({ metadata: metadata(), spec: struct({ type: text, selector: textMap() }) });
export type Service = z.output<typeof service>;

export const services = defineResource({
  group: "",
  version: "v1",
  plural: "services",
  kind: "Service",
  namespaced: true,
  schema: service,
});

const endpoint = z.object({
  conditions: struct({ ready: optional(z.boolean()) }),
  nodeName: text,
  targetRef: struct({ name: text }),
});
export type Endpoint = z.output<typeof endpoint>;

export const endpointSlices = defineResource({
  group: "discovery.k8s.io",
  version: "v1",
  plural: "endpointslices",
  kind: "EndpointSlice",
  namespaced: true,
  schema: z.object({ metadata: metadata(), endpoints: list(endpoint) }),
});

const apiService = z.object({
  metadata: metadata(),
  spec: struct({ service: optional(struct({ namespace: text, name: text })) }),
  status: struct({ conditions }),
});
export type ApiService = z.output<typeof apiService>;

export const apiServices = defineResource({
  group: "apiregistration.k8s.io",
  version: "v1",
  plural: "apiservices",
  kind: "APIService",
  schema: apiService,
});
