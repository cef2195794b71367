import { type Pod, sccAnnotation } from "../../src/cluster/inputs/pods.ts";
import type { Scc } from "../../src/cluster/inputs/sccs.ts";
import { controllerOf, nameOf } from "../../src/cluster/meta.ts";
import { needs, ref } from "../../src/engine/check.ts";
import { manual, type Remedy } from "../../src/engine/fixes.ts";
import { type GrantInputs, grantInputs, SccGrants } from "../../src/platform/admission/scc-grants.ts";
import { contestsOf, isStock, type SccInputs, unpinnedPods } from "../../src/platform/admission/sccs.ts";
import { oc } from "../../src/platform/oc.ts";
import type { Gap } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { listOf } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import { podNames, subjectsOf } from "./subjects.ts";

const kind = "SecurityContextConstraints";

export function judgeSccs(inputs: SccInputs & GrantInputs): { findings: Found[]; gaps: Gap[] } {
  const grants = new SccGrants(inputs);
  const grantOf = (scc: Scc, pod: Pod): string | undefined =>
    grants.of(scc, {
      namespace: pod.metadata.namespace,
      account: pod.spec.serviceAccountName,
      creator: controllerOf(pod)?.kind ?? "",
    });
  const contests = contestsOf(inputs);
  const captures = contests.flatMap(({ pod, own, rivals }) => {
    const rival = rivals.find((candidate) => grantOf(candidate, pod));
    return rival ? [{ pod, own, rival }] : [];
  });
  const capturing = [...groupBy(captures, ({ rival }) => rival)].map(([rival, own]): Found => {
    const pods = own.map(({ pod }) => pod);
    const displaced = [...new Set(own.map((capture) => nameOf(capture.own)))];
    const through = [...new Set(pods.flatMap((pod) => grantOf(rival, pod) ?? []))];
    const rank = own.some((capture) => rival.priority > capture.own.priority)
      ? `has priority ${rival.priority}, so it is`
      : "is, at equal priority,";
    return {
      code: "platform-pods/constraint-would-capture",
      severity: "warning",
      objects: [ref(kind, rival), ...subjectsOf(pods, inputs.operators.items)],
      message: `SCC ${nameOf(rival)} ${rank} tried before ${listOf(displaced, 3)}. When the update restarts ${podNames(pods)}, it would apply, through ${listOf(through, 2)}. ${harmOf(rival)}`,
      remedy: remedyFor(rival),
      evidence: { priority: rival.priority, displaces: displaced, grantedBy: through, pods: pods.length },
    };
  });
  const captured = new Set(captures.map(({ pod }) => pod));
  const undecided = contests.filter(({ pod }) => !captured.has(pod)).map(({ pod }) => pod.metadata.namespace);
  return {
    findings: [...foreign(inputs), ...capturing],
    gaps: [...needs(inputs.sccs), ...grantInputs.flatMap((id) => needs(inputs[id], undecided))],
  };
}

function foreign(inputs: SccInputs): Found[] {
  const byName = new Map(inputs.sccs.items.map((scc) => [nameOf(scc), scc]));
  const admittedBy = ({ metadata }: Pod): string => metadata.annotations[sccAnnotation] ?? "";
  const groups = [...groupBy(unpinnedPods(inputs), admittedBy)].filter(([name]) => !isStock(name, byName.get(name)));
  return groups.map(([name, pods]) => {
    const scc = byName.get(name);
    const isGone = !scc && !inputs.sccs.shortfall;
    const remedy = scc ? remedyFor(scc) : [manual("See why it was chosen", oc`describe scc ${name}`)];
    return {
      code: "platform-pods/foreign-constraint",
      severity: isGone ? "note" : "warning",
      objects: [{ kind, name }, ...subjectsOf(pods, inputs.operators.items)],
      message: `SCC ${name}, which is not the platform's, admitted ${podNames(pods)}. ${isGone ? "It no longer exists." : harmOf(scc)}`,
      remedy: isGone ? "Nothing is needed: the pods get their own SCC when they restart." : remedy,
      evidence: { priority: scc?.priority ?? null, pods: pods.length },
    };
  });
}

function harmOf(scc: Scc | undefined): string {
  const change = scc?.readOnlyRootFilesystem ? "a read-only root filesystem" : "another user or other limits";
  return `The new release's pods may not start with ${change}, and the update would wait for them.`;
}

function remedyFor(scc: Scc): Remedy {
  const name = nameOf(scc);
  const pin = `Have its own workloads ask for it with the annotation openshift.io/required-scc=${name}`;
  return scc.priority > 0
    ? [
        {
          title: `${pin}, then drop its priority`,
          risk: "manual",
          changes: [
            {
              object: ref("SecurityContextConstraints", scc),
              resource: "scc",
              path: ["priority"],
              seen: scc.priority,
              wanted: null,
            },
          ],
        },
      ]
    : [
        manual(
          "Grant it only to the service accounts that need it, or make it no stricter than the one it displaces",
          oc`adm policy who-can use scc ${name}`,
        ),
      ];
}
