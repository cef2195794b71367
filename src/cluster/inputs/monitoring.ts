// What is read from the cluster's monitoring, and what it takes to get there.
import * as z from "zod";
import { list, struct, text } from "../fields.ts";
import { conditions, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";
import { configMap } from "./config-maps.ts";

/** An input that is one request to the Prometheus API. */
export interface Feed<T> {
  /** Its name in reports. */
  input: string;
  /** With its query string. */
  path: string;
  /** Turns the API's reply into items. */
  reply: z.ZodType<T[]>;
  /** Reads back an item that was saved as JSON. */
  item: z.ZodType<T>;
}

export const monitoringNamespace = "openshift-monitoring";

export const thanosRoute = defineResource("route.openshift.io/v1", "Route", {
  namespaced: true,
  namespaces: [monitoringNamespace],
  name: "thanos-querier",
  schema: z.object({
    metadata: metadata(),
    status: struct({ ingress: list(z.object({ host: text, routerName: text, conditions })) }),
  }),
});
export type Route = z.output<typeof thanosRoute.schema>;

export const ingressCa = configMap("openshift-config-managed", "default-ingress-cert");

/** Every feed needs all of this. */
export const monitoringAccess = {
  /** Read from the API server to find Thanos and to trust it. No snapshot holds them. */
  resources: [thanosRoute, ingressCa],
  /** What the proxy before Thanos asks of a token: the reading part of the role cluster-monitoring-view. */
  rules: [
    {
      namespace: monitoringNamespace,
      apiGroups: ["monitoring.coreos.com"],
      resources: ["prometheuses/api"],
      resourceNames: ["k8s"],
      verbs: ["get"],
    },
    // The older proxy asks this.
    { apiGroups: [""], resources: ["namespaces"], verbs: ["get"] },
  ],
} as const;
