import page from "../../docs/checks/images.md";
import { isReady } from "../../src/cluster/inputs/pods.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import { type Context, defineCheck, ref } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import { describeRef } from "../../src/engine/findings.ts";
import { failsOn, type PullFault } from "../../src/platform/images/pulls.ts";
import { pendingNodes } from "../../src/platform/nodes/rollout.ts";
import { workloadOf } from "../../src/platform/workloads/workloads.ts";
import { forecastOf } from "../../src/rehearsal/forecast.ts";
import { type RehearsalInputs, rehearsalInputs } from "../../src/rehearsal/model/model.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { count, excerpt, listOf } from "../../src/util/wording.ts";
import { gapsIn } from "./gaps.ts";
import { wordsFor } from "./words.ts";

const unpullable = code<{ image: string; workloads: string[]; certain: boolean }>();
export const codes = {
  "images/sibling-cannot-pull": unpullable,
  "images/never-pulled": unpullable,
  "images/registry-barred": unpullable,
  "images/short-name": unpullable,
  "images/registry-removed": unpullable,
  "images/registry-ephemeral": unpullable,
  "images/stream-tag-gone": unpullable,
  "images/missing": unpullable,
};

interface Exposure {
  workload: ObjectRef;
  fault: PullFault;
  /** Its pod is in a paused pool. */
  deferred: boolean;
}

/** The working pods that the update starts again, on a node where they would have to pull. */
function exposuresOf(inputs: RehearsalInputs, context: Context): Exposure[] {
  const pending = new Map(pendingNodes(inputs, context).map((entry) => [nameOf(entry.node), entry]));
  const { pods, nodes } = forecastOf(inputs, context).model;
  return pods.flatMap(({ pod, node, role, start, replacement, pullFaults, workload: known }) => {
    if (pullFaults.length === 0) return [];
    const turn = pending.get(pod.spec.nodeName);
    if (!turn || !node || start !== "placed" || !isReady(pod)) return [];
    const moves = turn.drains && role === "owned";
    const fails = (fault: PullFault): boolean =>
      moves
        ? nodes.some(({ index, object }) => !replacement.eligible.rejections[index] && failsOn(fault, object))
        : failsOn(fault, node.object);
    const workload = known?.ref ?? workloadOf(pod) ?? ref("Pod", pod);
    return pullFaults.filter(fails).map((fault) => ({ workload, fault, deferred: turn.deferred }));
  });
}

function findingOf(own: [Exposure, ...Exposure[]]): Observation<typeof codes> {
  const { workload: first, fault } = own[0];
  const { cause, holders } = fault;
  const image = excerpt(fault.image, 300);
  const byName = new Map(own.map(({ workload }) => [describeRef(workload), workload]));
  const workloads = [...byName.keys()];
  const deferred = own.every((exposure) => exposure.deferred);
  const { why, remedy } = wordsFor(cause);
  const when = deferred ? "Once the paused pool updates" : "Once restarted";
  const where = holders ? ` Only ${count(holders.size, "node is", "nodes are")} known to hold it.` : "";
  return {
    code: `images/${cause.kind}`,
    severity: deferred ? "note" : "warning",
    objects: [first, ...[...byName.values()].slice(1)],
    qualifier: image,
    message: `${when}, ${listOf(workloads, 3)} may not find ${image}: ${why}.${where}`,
    remedy,
    evidence: { image, workloads, certain: cause.certain },
  };
}

export const imagesCheck = defineCheck({
  id: "images",
  essential: false,
  unwatched: true,
  page,
  inputs: rehearsalInputs,
  codes,
  run(inputs, context) {
    const groups = groupBy(exposuresOf(inputs, context), ({ fault }) => `${fault.cause.kind} ${fault.image}`);
    const findings = [...groups.values()].map(findingOf);
    const gaps = gapsIn(inputs);
    const answers = groupBy(inputs.imageAnswers.items, ({ image }) => image);
    const served = [...answers.values()].filter((own) => own.every(({ outcome }) => outcome === "served")).length;
    const asked = answers.size > 0 ? `registries serve ${served} of ${answers.size}` : "no registry was asked";
    const found =
      findings.length > 0 ? `${count(findings.length, "image")} may not be found` : "none is known to be lost";
    return { summary: `${found}; ${asked}`, findings, gaps };
  },
});
