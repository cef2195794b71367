import type { ClusterOperator } from "../../src/cluster/inputs/operators.ts";
import type { Pod } from "../../src/cluster/inputs/pods.ts";
import { qualifiedName } from "../../src/cluster/meta.ts";
import { ref, refsNamed } from "../../src/engine/check.ts";
import { operatorOf } from "../../src/platform/workloads/platform-pods.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { listOf } from "../../src/util/wording.ts";

/** The pods, their nodes and the operators that run them. */
export function subjectsOf(pods: readonly Pod[], operators: readonly ClusterOperator[]): ObjectRef[] {
  const nodes = pods.map(({ spec }) => spec.nodeName);
  const namespaces = new Set(pods.map(({ metadata }) => metadata.namespace));
  const owners = [...namespaces].map((namespace) => operatorOf(namespace, operators));
  return [...pods.map((pod) => ref("Pod", pod)), ...refsNamed("Node", nodes), ...refsNamed("ClusterOperator", owners)];
}

export function podNames(pods: readonly Pod[]): string {
  return listOf(pods.map(qualifiedName), 3);
}
