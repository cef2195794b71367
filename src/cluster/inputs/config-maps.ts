import * as z from "zod";
import { textMap } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource, type Resource } from "../resource.ts";

const schema = z.object({
  metadata: metadata(),
  data: textMap(),
  binaryData: textMap(["sha256-*"]),
});
export type ConfigMap = z.output<typeof schema>;

export function configMap(namespace: string, name: string): Resource<ConfigMap> {
  return defineResource("v1", "ConfigMap", { namespaced: true, namespaces: [namespace], name, schema });
}

export const adminGates = configMap("openshift-config-managed", "admin-gates");
export const adminAcks = configMap("openshift-config", "admin-acks");
