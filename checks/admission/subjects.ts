import { isReady } from "../../src/cluster/inputs/pods.ts";
import { ref } from "../../src/engine/check.ts";
import type { PlatformWorkload } from "../../src/platform/workloads/platform-workloads.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { listOf } from "../../src/util/wording.ts";

export function titleOf({ kind, namespace, name }: ObjectRef): string {
  return `${kind === "SecurityContextConstraints" ? "SCC" : kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

/** The workloads, and their pods that have not started. */
export function subjectsOf(workloads: readonly PlatformWorkload[]): ObjectRef[] {
  const waiting = workloads.flatMap(({ pods }) =>
    pods.filter((pod) => !isReady(pod) && pod.status.phase === "Pending"),
  );
  return [...workloads.map((workload) => workload.ref), ...waiting.map((pod) => ref("Pod", pod))];
}

/** A sentence about all but the first, with a space before it. */
export function sameFor([, ...others]: readonly PlatformWorkload[]): string {
  return others.length > 0
    ? ` The same holds for ${listOf(
        others.map(({ ref: { name } }) => name),
        3,
      )}.`
    : "";
}
