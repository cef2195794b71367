import * as z from "zod";
import { intOrPercent, list, optional, struct, text } from "../fields.ts";
import { labelSelector, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const machine = z.object({
  metadata: metadata(),
  status: struct({ phase: text, errorReason: text, errorMessage: text, nodeRef: struct({ name: text }) }),
});
export type Machine = z.output<typeof machine>;

export const machines = defineResource("machine.openshift.io/v1beta1", "Machine", {
  namespaced: true,
  schema: machine,
});

export const healthCheckPause = "cluster.x-k8s.io/paused";
export const remediationStrategy = "machine.openshift.io/remediation-strategy";

/** Enough of the managed fields to tell when it was paused. */
const managedFields = list(
  z.object({
    time: text,
    fieldsV1: struct({
      "f:metadata": struct({ "f:annotations": struct({ "f:cluster.x-k8s.io/paused": optional(struct({})) }) }),
    }),
  }),
);

const healthCheck = z.object({
  metadata: metadata([healthCheckPause, remediationStrategy]).and(z.object({ managedFields })),
  spec: struct({
    selector: labelSelector,
    maxUnhealthy: intOrPercent,
    unhealthyConditions: list(z.object({ type: text, status: text, timeout: text })),
    remediationTemplate: struct({ kind: text }),
  }),
  status: struct({ expectedMachines: optional(z.number()) }),
});
export type HealthCheck = z.output<typeof healthCheck>;

export const machineHealthChecks = defineResource("machine.openshift.io/v1beta1", "MachineHealthCheck", {
  namespaced: true,
  schema: healthCheck,
});

export const osImageOverridden = "machineconfiguration.openshift.io/os-image-url-overridden";

export const machineConfigs = defineResource("machineconfiguration.openshift.io/v1", "MachineConfig", {
  // Their bodies hold the pull secret.
  metadataOnly: true,
  schema: z.object({ metadata: metadata([osImageOverridden]) }),
});

const csr = z.object({
  metadata: metadata(),
  // The request is public, and only it names a node that has yet to join.
  spec: struct({ signerName: text, username: text, request: text }),
  status: struct({ conditions: list(z.object({ type: text })) }),
});
export type Csr = z.output<typeof csr>;

export const csrs = defineResource("certificates.k8s.io/v1", "CertificateSigningRequest", { schema: csr });
