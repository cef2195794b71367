import page from "../../docs/checks/platform-pods.md";
import { nameOf } from "../../src/cluster/meta.ts";
import { defineCheck, needs, needsSome, unknown, wants } from "../../src/engine/check.ts";
import { grantInputs } from "../../src/platform/admission/scc-grants.ts";
import { type PlatformInputs, platformPodsOf, releaseNamespaces } from "../../src/platform/workloads/platform-pods.ts";
import { pvcNamesOf } from "../../src/platform/workloads/workloads.ts";
import { count } from "../../src/util/wording.ts";
import { codes } from "./codes.ts";
import { ailingPods } from "./health.ts";
import { deletedPvcs } from "./pvcs.ts";
import { judgeSccs } from "./sccs.ts";

export const platformPodsCheck = defineCheck({
  id: "platform-pods",
  essential: false,
  unwatched: true,
  page,
  inputs: ["pods", "namespaces", "operators", "nodes", "pvcs", "sccs", ...grantInputs],
  codes,
  run(inputs, context) {
    const pods = platformPodsOf(inputs);
    const namespaces = namespacesToRead(inputs);
    const gaps = [
      ...needs(inputs.pods, namespaces.length > 0 ? namespaces : undefined),
      ...needsSome(inputs.operators),
    ];
    if (pods.length === 0 && gaps.length > 0) return unknown("no platform pods were read", gaps);

    const sccs = judgeSccs(inputs);
    const findings = [...ailingPods(pods, inputs, context.now), ...deletedPvcs(pods, inputs), ...sccs.findings];
    const affected = new Set(
      findings
        .filter(({ severity }) => severity !== "note")
        .flatMap(({ objects }) => objects.filter(({ kind }) => kind === "Pod"))
        .map(({ namespace, name }) => `${namespace}/${name}`),
    );
    const withPvcs = pods.filter((pod) => pvcNamesOf(pod).length > 0).map(({ metadata }) => metadata.namespace);
    return {
      summary:
        affected.size > 0
          ? `${affected.size} of ${count(pods.length, "pod")} failing or at risk`
          : `${count(pods.length, "pod")}${gaps.length > 0 ? " read" : ""}, none failing or at risk`,
      findings,
      gaps: [
        ...gaps,
        ...needs(inputs.pvcs, withPvcs),
        ...sccs.gaps,
        ...(inputs.namespaces.items.length > 0 ? [] : wants(inputs.namespaces)),
        ...wants(inputs.nodes),
      ],
    };
  },
});

/** Operators also list namespaces that they never create. A dump that followed every operator holds the rest. */
export function namespacesToRead(inputs: PlatformInputs): string[] {
  const existing = new Set(inputs.namespaces.items.map(nameOf));
  const hasEveryOperator = inputs.operators.items.every(
    ({ status: { relatedObjects } }) =>
      relatedObjects.length === 0 || relatedObjects.some(({ name }) => existing.has(name)),
  );
  return [...releaseNamespaces(inputs)].filter((name) => !hasEveryOperator || existing.has(name));
}
