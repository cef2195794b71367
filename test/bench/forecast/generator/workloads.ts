import type { V1Container, V1PodDisruptionBudgetSpec, V1PodSpec } from "@kubernetes/client-node";
import { type KubeObject, kubeletAnnotation } from "../../../lab/lab.ts";

export type WorkloadKind =
  | "Deployment"
  | "ReplicaSet"
  | "ReplicationController"
  | "ordered StatefulSet"
  | "parallel StatefulSet"
  | "Job"
  | "DaemonSet";

export interface Template {
  /** Also its `app` label. */
  name: string;
  labels?: Record<string, string>;
  pod?: Partial<V1PodSpec>;
  container?: Partial<V1Container>;
  crashes?: boolean;
}

export interface Workload extends Template {
  kind: WorkloadKind;
  replicas: number;
  /** Laid over the owner's spec. */
  spec?: object;
}

export type BudgetSpec = V1PodDisruptionBudgetSpec;

export const image = "images.invalid/app";
export const ofApp = (app: string) => ({ matchLabels: { app } });

function podTemplate({ name, labels, pod, container, crashes }: Template) {
  const resources = { requests: { cpu: "20m", memory: "64Mi" } };
  return {
    metadata: {
      labels: { app: name, ...labels },
      annotations: crashes ? { [kubeletAnnotation]: "unready" } : undefined,
    },
    spec: { containers: [{ name: "main", image, resources, ...container }], ...pod },
  };
}

export function podObject(namespace: string, name: string, template: Template, metadata: object = {}): KubeObject {
  const made = podTemplate(template);
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { ...made.metadata, name, namespace, ...metadata },
    spec: made.spec,
  };
}

export function workloadObject(namespace: string, workload: Workload): KubeObject {
  const { name, replicas } = workload;
  const [template, selector] = [podTemplate(workload), ofApp(name)];
  const owner = (apiVersion: string, kind: string, spec: object) => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
    spec: { template, ...spec, ...workload.spec },
  });
  switch (workload.kind) {
    case "Deployment":
    case "ReplicaSet":
      return owner("apps/v1", workload.kind, { replicas, selector });
    case "ReplicationController":
      return owner("v1", workload.kind, { replicas, selector: selector.matchLabels });
    case "ordered StatefulSet":
      return owner("apps/v1", "StatefulSet", { replicas, selector, serviceName: name });
    case "parallel StatefulSet":
      return owner("apps/v1", "StatefulSet", {
        replicas,
        selector,
        serviceName: name,
        podManagementPolicy: "Parallel",
      });
    case "DaemonSet":
      return owner("apps/v1", "DaemonSet", { selector });
    case "Job":
      template.spec.restartPolicy = "Never";
      return owner("batch/v1", "Job", { parallelism: replicas, completions: replicas });
  }
}

export function budgetObject(namespace: string, name: string, spec: BudgetSpec): KubeObject {
  return { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name, namespace }, spec };
}
