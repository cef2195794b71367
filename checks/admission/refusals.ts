// The workloads that one quota, LimitRange, SCC or node selector holds back share a finding.

import type { Namespace } from "../../src/cluster/inputs/namespaces.ts";
import { findNamed } from "../../src/cluster/meta.ts";
import { type Change, manual, ocOn, type Remedy } from "../../src/engine/fixes.ts";
import type { AdmissionDoubt, AdmissionRefusal } from "../../src/platform/admission/admission.ts";
import { refusalText, refuserOf, selectorSource } from "../../src/platform/admission/refusal-text.ts";
import { labelRemedy, selectorText, type UnmetSelector, unmetText } from "../../src/platform/nodes/unmet-selector.ts";
import { oc } from "../../src/platform/oc.ts";
import type { PlatformWorkload } from "../../src/platform/workloads/platform-workloads.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { listOf } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import { sameFor, subjectsOf, titleOf } from "./subjects.ts";

export interface Refused {
  workload: PlatformWorkload;
  refusal: AdmissionRefusal;
  isSurge: boolean;
  doubt?: AdmissionDoubt | "grants-unread";
}

const doubts: Record<NonNullable<Refused["doubt"]>, string> = {
  "ranges-unread": "The namespace's LimitRanges were not read, and their defaults could change that.",
  "ranges-disagree": "That depends on which of the namespace's LimitRanges gives its defaults first.",
  rewritten: "Its running pods would pass, so a mutating webhook may make up for that.",
  "grants-unread": "Another SCC fits, if RBAC allows it; that was not read.",
};

const waits = "The update would wait for it.";

export function refusalFindings(all: readonly Refused[], namespaces: readonly Namespace[]): Found[] {
  const keyOf = ({ workload, refusal }: Refused): string => titleOf(refuserOf(refusal, workload.ref.namespace));
  return [...groupBy(all, keyOf).values()].map((group): Found => {
    const speaker = group.find(({ doubt }) => !doubt) ?? group[0];
    const { workload, refusal, isSurge, doubt } = speaker;
    const workloads = [workload, ...group.flatMap((one) => (one === speaker ? [] : [one.workload]))];
    const refuser = refuserOf(refusal, workload.ref.namespace);
    const surge = isSurge ? " Its rollout stops no old pod before a new one is ready." : "";
    const base = {
      severity: doubt ? "warning" : "blocker",
      objects: [refuser, ...subjectsOf(workloads)],
      message: `The next pod of ${titleOf(workload.ref)} ${doubt ? "may" : "would"} be refused: ${refusalText(refusal)}.${surge}${sameFor(workloads)} ${doubt ? doubts[doubt] : waits}`,
    } satisfies Partial<Found>;
    const counted = { workloads: workloads.length };
    switch (refusal.kind) {
      case "selector-conflict": {
        const evidence = { labels: [refusal.label], ...counted };
        return { ...base, code: "admission/node-selector", remedy: optOut(workloads, namespaces), evidence };
      }
      case "scc": {
        const remedy = refusal.fields.length > 0 ? restore(refusal.name, refusal.fields) : recreate;
        return { ...base, code: "admission/scc-refuses", remedy, evidence: { fields: refusal.fields, ...counted } };
      }
      case "limit-range": {
        const remedy = [
          manual(
            "The release sets its pods' resources, and its operators undo changes. Save the range, and remove it",
            ocOn("delete", refuser),
          ),
        ];
        const evidence = { rule: refusal.rule, resource: refusal.resource, ...counted };
        return { ...base, code: "admission/limit-range", remedy, evidence };
      }
      default: {
        const change = `${refusal.kind === "quota" ? "Raise or remove" : "Remove"} the quota's ${refusal.resource}`;
        const narrow = refuser.namespace ? "" : ", or narrow its selector to leave out the platform's namespaces";
        const remedy = [manual(change + narrow, ocOn("edit", refuser))];
        return { ...base, code: "admission/quota", remedy, evidence: { resource: refusal.resource, ...counted } };
      }
    }
  });
}

const recreate = "Create it again as the release ships it, from a cluster of the same version.";

export function restore(scc: string, fields: readonly string[]): Remedy {
  return [
    manual(
      `Put its ${listOf(fields)} back as the release ships it, and give the workloads that needed the change an SCC of their own`,
      oc`edit scc ${scc}`,
    ),
  ];
}

/** An empty selector also overrides the Scheduler's default. */
function optOut(workloads: readonly PlatformWorkload[], namespaces: readonly Namespace[]): Remedy {
  const annotation = "openshift.io/node-selector";
  const changes = [...new Set(workloads.map(({ ref }) => ref.namespace))].map(
    (name): Change => ({
      object: { kind: "Namespace", name },
      path: ["metadata", "annotations", annotation],
      seen: findNamed(namespaces, name)?.metadata.annotations[annotation] ?? null,
      wanted: "",
    }),
  );
  return [{ title: "Let the platform's pods choose their own nodes", risk: "manual", changes }];
}

export interface Unplaced {
  workload: PlatformWorkload;
  unmet: UnmetSelector;
  /** What adds the selector, unless the template's own is at fault. */
  addedBy?: ObjectRef;
}

export function selectorFindings(
  all: readonly Unplaced[],
  namespaces: readonly Namespace[],
  mayGetNodes: boolean,
): Found[] {
  const keyOf = ({ unmet, addedBy }: Unplaced): string => JSON.stringify(addedBy ?? unmet);
  return [...groupBy(all, keyOf).values()].map((group): Found => {
    const [{ workload, unmet, addedBy }] = group;
    const workloads = group.map((one) => one.workload);
    const isDaemon = workload.ref.kind === "DaemonSet";
    const isInDoubt = mayGetNodes && !isDaemon;
    const labels = unmet.rules.map(selectorText);
    const wants = isDaemon ? `is tied to a node that lacks ${listOf(labels)}` : unmetText(unmet);
    const source = addedBy ? ` ${selectorSource(addedBy)} adds to its own selector.` : "";
    const subjects = subjectsOf(workloads);
    return {
      code: "admission/node-selector",
      severity: isInDoubt ? "warning" : "blocker",
      objects: addedBy ? [addedBy, ...subjects] : [workload.ref, ...subjects.slice(1)],
      qualifier: "unmet",
      message: `The next pod of ${titleOf(workload.ref)} would stay Pending: it ${wants}.${source}${sameFor(workloads)} ${isInDoubt ? "The cluster autoscaler might add such a node." : waits}`,
      remedy: addedBy ? optOut(workloads, namespaces) : labelRemedy(unmet),
      evidence: { labels, workloads: workloads.length },
    };
  });
}
