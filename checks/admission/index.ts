import page from "../../docs/checks/admission.md";
import { isReady } from "../../src/cluster/inputs/pods.ts";
import { findNamed } from "../../src/cluster/meta.ts";
import { covers } from "../../src/cluster/reading.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { defineCheck, needs, needsSome, unknown, wants, wantsField } from "../../src/engine/check.ts";
import { Admission, admissionInputs } from "../../src/platform/admission/admission.ts";
import { chooseScc, dependsOnGrants, sccOptions } from "../../src/platform/admission/scc-choice.ts";
import { grantInputs, SccGrants } from "../../src/platform/admission/scc-grants.ts";
import { intercepts } from "../../src/platform/admission/webhooks.ts";
import { platformWorkloadsOf, workloadInputs } from "../../src/platform/workloads/platform-workloads.ts";
import { selects } from "../../src/platform/workloads/selectors.ts";
import { pvcNamesOf } from "../../src/platform/workloads/workloads.ts";
import { forecastOf } from "../../src/rehearsal/forecast.ts";
import { rehearsalInputs } from "../../src/rehearsal/model/model.ts";
import { Restarts } from "../../src/rehearsal/restart/restarts.ts";
import { count } from "../../src/util/wording.ts";
import { namespacesToRead } from "../platform-pods/index.ts";
import { codes, type Found } from "./codes.ts";
import { noNodeFinding, surgeFinding } from "./placement.ts";
import { type Refused, refusalFindings, selectorFindings, type Unplaced } from "./refusals.ts";
import { revisionFindings } from "./revisions.ts";
import { type Changed, sccFindings } from "./sccs.ts";

export const admissionCheck = defineCheck({
  id: "admission",
  essential: false,
  unwatched: true,
  page,
  inputs: [
    ...new Set([
      ...rehearsalInputs,
      ...workloadInputs,
      ...admissionInputs,
      ...grantInputs,
      "configurationPolicies",
      "sccs",
      "mutatingWebhooks",
    ] as const),
  ],
  codes,
  run(inputs, context) {
    const { pods, deployments, daemonSets, statefulSets } = inputs;
    const workloads = platformWorkloadsOf(inputs);
    const toRead = namespacesToRead(inputs);
    const scope = toRead.length > 0 ? toRead : undefined;
    const gaps = [
      ...[pods, deployments, daemonSets, statefulSets].flatMap((reading) => needs(reading, scope)),
      ...needsSome(inputs.operators),
      ...needsSome(inputs.nodes),
      ...wantsField(deployments, "spec.template").concat(wantsField(daemonSets, "spec.template")).slice(0, 1),
    ];
    if (workloads.length === 0 && gaps.length > 0) return unknown("no platform workloads were read", gaps);
    const admission = new Admission(inputs);
    const revisions = context.topology === "External" ? [] : revisionFindings(admission);
    if (workloads.length === 0) return { summary: "no platform workloads", findings: revisions, gaps };

    const restarts = new Restarts(inputs, forecastOf(inputs, context).model);
    const optionsOf = sccOptions(inputs);
    const grants = new SccGrants(inputs);
    const refused: Refused[] = [];
    const unplaced: Unplaced[] = [];
    const changed: Changed[] = [];
    const waiting: Found[] = [];
    const needGrants: string[] = [];
    for (const workload of workloads) {
      const { namespace } = workload.ref;
      const options = optionsOf(workload);
      const scc = options ? chooseScc(options, grants) : {};
      const turnsOnGrants = options !== undefined && dependsOnGrants(options);
      if (turnsOnGrants) needGrants.push(namespace);
      if (scc.change) changed.push({ ...scc.change, workload });

      const running = mayBeRewritten(inputs, namespace) ? workload.pods.find(isReady)?.spec : undefined;
      const admitted = admission.admit(namespace, workload.template.spec, { running, sccRefusal: scc.refusal });
      const policy = admission.policyOf(namespace);
      const setback = restarts.setbackOf(workload, admitted, policy);
      if (!setback) continue;
      if (setback.kind === "refused") {
        const lacksGrants = turnsOnGrants && !grantInputs.every((id) => covers(inputs[id], namespace));
        const doubt = setback.refusal.kind === "scc" && lacksGrants ? "grants-unread" : admitted.doubt;
        refused.push({ workload, ...setback, doubt });
      } else if (setback.kind === "unmet-selector")
        unplaced.push({
          workload,
          unmet: setback.unmet,
          addedBy: setback.isAdded ? policy.selector?.setBy : undefined,
        });
      else if (setback.kind === "no-node" && !setback.isSurge) waiting.push(noNodeFinding(workload, setback));
      else waiting.push(surgeFinding(workload, setback));
    }

    const used = workloads.map(({ ref }) => ref.namespace);
    const withPvcs = workloads.flatMap(({ ref, pods: own }) =>
      own.some((pod) => pvcNamesOf(pod).length > 0) ? [ref.namespace] : [],
    );
    gaps.push(
      ...[inputs.quotas, inputs.limitRanges, inputs.clusterQuotas, inputs.scheduler, inputs.sccs].flatMap((reading) =>
        wants(reading, used),
      ),
      ...(inputs.namespaces.items.length > 0 ? [] : wants(inputs.namespaces)),
      ...wants(inputs.pvcs, withPvcs),
      ...grantInputs.flatMap((id) => wants(inputs[id], needGrants)).slice(0, 1),
    );
    const atRisk = new Set<object>([...refused, ...unplaced, ...changed].map(({ workload }) => workload.ref));
    for (const { objects } of waiting) atRisk.add(objects[0]);
    const all = count(workloads.length, "workload");
    return {
      summary:
        atRisk.size > 0
          ? `${atRisk.size} of ${all} may not start again`
          : `${all} would start again${gaps.length > 0 ? ", as far as was read" : ""}`,
      findings: [
        ...refusalFindings(refused, inputs.namespaces.items),
        ...selectorFindings(unplaced, inputs.namespaces.items, inputs.machineAutoscalers.items.length > 0),
        ...sccFindings(changed),
        ...waiting,
        ...revisions,
      ],
      gaps,
      behindBlockers: [
        {
          input: pods.input,
          reason: "a workload is judged only as far as the first thing that holds it back, and that is waived",
          remedy: "Fix the waived blockers, and run again.",
          decisive: true,
        },
      ],
    };
  },
});

/** Whether a webhook may change the namespace's new pods, after LimitRanges have given their defaults. */
function mayBeRewritten(
  { mutatingWebhooks, namespaces }: Pick<Inputs, "mutatingWebhooks" | "namespaces">,
  name: string,
): boolean {
  const webhooks = mutatingWebhooks.items.flatMap((one) => one.webhooks.filter((hook) => intercepts(hook, "starts")));
  return webhooks.some(
    ({ namespaceSelector }) =>
      !namespaceSelector || selects(namespaceSelector, findNamed(namespaces.items, name)?.metadata.labels ?? {}),
  );
}
