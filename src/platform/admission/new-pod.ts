// What admission starts from: the pod that the API server makes of a template, and its namespace.

import type { Namespace } from "../../cluster/inputs/namespaces.ts";
import type { Container, PodSpec } from "../../cluster/inputs/pod-spec.ts";

/** At run level 0 or 1, SCCs and ClusterResourceQuotas do not apply. */
export function hasRunLevel(namespace: Namespace | undefined): boolean {
  return /^[01]$/.test(namespace?.metadata.labels["openshift.io/run-level"] ?? "");
}

export function containersOf({ initContainers, containers }: PodSpec): Container[] {
  return [...initContainers, ...containers];
}

export function withContainers(spec: PodSpec, change: (container: Container) => Container): PodSpec {
  return { ...spec, containers: spec.containers.map(change), initContainers: spec.initContainers.map(change) };
}

/** A limit with no request is the request too, and on the host's network every port is a host port. */
export function asNewPod(template: PodSpec): PodSpec {
  return withContainers(template, (container) => {
    const { requests, limits } = container.resources;
    const ports = template.hostNetwork
      ? container.ports.map((port) => ({ ...port, hostPort: port.hostPort || port.containerPort }))
      : container.ports;
    return { ...container, ports, resources: { requests: { ...limits, ...requests }, limits } };
  });
}
