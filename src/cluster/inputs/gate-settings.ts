// The settings for which some minor raises a gate.
import * as z from "zod";
import { optional, struct, text, textMap } from "../fields.ts";
import { metadata, ownedMetadata } from "../meta.ts";
import { defineResource } from "../resource.ts";
import { monitoringConfigs } from "./monitoring-configs.ts";
import { routes } from "./routes.ts";

const operator = "operator.openshift.io/v1";
const bootImage = struct({ ocpVersion: text, rhcosVersion: text });

export const gateResources = {
  networkOperator: defineResource(operator, "Network", {
    name: "cluster",
    schema: z.object({ metadata: metadata(), spec: struct({ defaultNetwork: struct({ type: text }) }) }),
  }),
  nodeConfig: defineResource("config.openshift.io/v1", "Node", {
    name: "cluster",
    schema: z.object({ metadata: ownedMetadata(), spec: struct({ cgroupMode: text }) }),
  }),
  storageOperator: defineResource(operator, "Storage", {
    name: "cluster",
    schema: z.object({ metadata: metadata(), spec: struct({ vsphereStorageDriver: text }) }),
  }),
  ingressControllers: defineResource(operator, "IngressController", {
    namespaced: true,
    schema: z.object({
      metadata: metadata(),
      spec: struct({ defaultCertificate: struct({ name: text }), haproxyVersion: text }),
    }),
  }),
  machineConfiguration: defineResource(operator, "MachineConfiguration", {
    name: "cluster",
    schema: z.object({
      metadata: metadata(),
      spec: struct({
        managedBootImages: struct({
          machineManagers: optional(z.array(z.object({ resource: text, selection: struct({ mode: text }) }))),
        }),
        bootImageSkewEnforcement: struct({ mode: text }),
      }),
      status: struct({
        bootImageSkewEnforcementStatus: struct({ mode: text, automatic: bootImage, manual: bootImage }),
      }),
    }),
  }),
  provisioning: defineResource("metal3.io/v1alpha1", "Provisioning", {
    // A URL may hold a password, so only whether there is one is kept.
    schema: z.object({
      metadata: metadata(),
      spec: struct({ provisioningOSDownloadURL: text.transform((url) => url && "set") }),
    }),
  }),
  selinuxConflicts: defineResource("v1", "ConfigMap", {
    namespaced: true,
    namespaces: ["openshift-config"],
    name: "selinux-conflicts",
    schema: z.object({ metadata: metadata(), data: textMap(["conflictsPresent"]) }),
  }),
  ...monitoringConfigs,
  routes,
};
