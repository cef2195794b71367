import type { KubeObject } from "../lab.ts";
import { kubeletAnnotation } from "../pod-runner.ts";
import type { ClusterView } from "./view.ts";

export interface Guard {
  namespace: string;
  /** Such as "etcd" or "kube-apiserver". */
  operand: string;
  /** The master on which the operand is broken, so that its guard is never Ready. */
  brokenOn?: string;
}

export function guardBudget({ namespace, operand }: Guard, masters: number): KubeObject {
  return {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name: `${operand}-guard-pdb`, namespace },
    spec: {
      minAvailable: masters - 1,
      selector: { matchLabels: { app: "guard" } },
      unhealthyPodEvictionPolicy: operand === "etcd" ? undefined : "AlwaysAllow",
    },
  };
}

/** An arbiter runs etcd and nothing else. */
export function hostsOf(view: ClusterView, operand: string) {
  const roles = operand === "etcd" ? ["master", "arbiter"] : ["master"];
  return view.nodes
    .all()
    .filter(({ metadata }) => roles.some((role) => `node-role.kubernetes.io/${role}` in (metadata.labels ?? {})));
}

/** Keeps a bare guard pod on each master that is not cordoned. The namespaces must exist. */
export function startGuards(view: ClusterView, guards: readonly Guard[]) {
  const life = view.newLifetime();
  life.repeat(async () => {
    const hosts = ({ operand }: Guard) => hostsOf(view, operand).filter(({ spec }) => !spec.unschedulable);
    const missing = guards
      .flatMap((guard) => hosts(guard).map((node) => guardPod(guard, node.metadata.name)))
      .filter((pod) => !view.pods.named(pod.metadata.name));
    await Promise.all(
      missing.map((pod) => view.pods.write("POST", `/api/v1/namespaces/${pod.metadata.namespace}/pods`, pod)),
    );
  });
  return { stop: life.stop };
}

function guardPod({ namespace, operand, brokenOn }: Guard, nodeName: string) {
  return {
    metadata: {
      name: `${operand}-guard-${nodeName}`,
      namespace,
      labels: { app: "guard" },
      annotations: nodeName === brokenOn ? { [kubeletAnnotation]: "unready" } : undefined,
    },
    spec: {
      nodeName,
      priorityClassName: "system-cluster-critical",
      tolerations: [{ operator: "Exists" }],
      containers: [
        {
          name: "guard",
          image: "images.invalid/guard",
          resources: { requests: { cpu: "10m", memory: "5Mi" } },
          readinessProbe: { httpGet: { path: "/readyz", port: 9980 } },
        },
      ],
    },
  };
}
