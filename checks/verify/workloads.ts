import page from "../../docs/checks/verify-workloads.md";
import { isFinished } from "../../src/cluster/inputs/pods.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import { covers } from "../../src/cluster/reading.ts";
import { ref } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import { manual, ocOn, type Remedy } from "../../src/engine/fixes.ts";
import type { Inventory, PastWorkload } from "../../src/platform/inventory/inventory.ts";
import {
  type AvailabilityInputs,
  ailingPodsOf,
  availabilityInputs,
  controllerInputs,
  declaringInput,
  isSettling,
  keyOf,
  type Workload,
  workloadsIn,
} from "../../src/platform/inventory/workloads.ts";
import { oc } from "../../src/platform/oc.ts";
import { crashes, troubleOf } from "../../src/platform/workloads/pod-trouble.ts";
import { pvcNamesOf } from "../../src/platform/workloads/workloads.ts";
import type { Gap } from "../../src/report/report.ts";
import { count, excerpt } from "../../src/util/wording.ts";
import { defineComparison, neededBefore, neededIf, summaryOf } from "./define.ts";

type Counts = { readyBefore: number; ready: number; wanted: number | null };
/** `reason` is Kubernetes' word for what ails its pod, or its controller's complaint. */
type Ailing = Counts & { reason: string | null };
const links = { shows: ["workload-down"], symptomOf: ["volume-lost", "node-failing"] } as const;

export const codes = {
  "verify-workloads/unavailable": code<Ailing>(links),
  "verify-workloads/fewer-ready": code<Ailing>(links),
  "verify-workloads/starting": code<Ailing>({ shows: links.shows }),
  "verify-workloads/stopped": code<Ailing>({ shows: links.shows }),
  "verify-workloads/scaled-down": code<Counts>(),
  "verify-workloads/deleted": code<Counts>(),
  "verify-workloads/already-down": code<Counts>(),
};
type Found = Observation<typeof codes>;

/**
 * What has become of a workload. `unknown` is for want of its pods, or of its own object. `vanished` is another
 * operator's kind with no pod left: nothing that is read says whether it was deleted.
 */
export type Fate =
  | "available"
  | "unavailable"
  | "fewer-ready"
  | "starting"
  | "stopped"
  | "scaled-down"
  | "deleted"
  | "vanished"
  | "already-down"
  | "unknown";

export function fateOf(past: PastWorkload, inputs: AvailabilityInputs, now: number): Fate {
  const present = workloadsIn(inputs, now).get(keyOf(past.ref));
  const { kind, namespace } = past.ref;
  const own = declaringInput(inputs, kind);
  const worked = Boolean(past.ready) || past.wasSettling;
  if (!present?.isDeclared && own && covers(own, namespace)) return present?.ready ? "available" : "deleted";
  if (!present && !own && covers(inputs.pods, namespace)) return "vanished";
  if (present?.wanted === 0) return worked && past.wanted !== 0 ? "scaled-down" : "available";
  if (present?.ready === undefined) return "unknown";
  if (present.ready > 0) {
    const lacking = ({ wanted = 0, ready = 0 }: Pick<Workload, "wanted" | "ready">): number =>
      Math.max(0, wanted - ready);
    const hasLost = present.ready < (past.ready ?? 0) && lacking(present) > lacking(past);
    return hasLost && !isSettling(present, now) ? "fewer-ready" : "available";
  }
  if (past.ready === undefined) return "unknown";
  if (!worked) return past.wanted ? "already-down" : "available";
  if (isSettling(present, now)) return "starting";
  const hasPods = present.pods.some((pod) => !isFinished(pod));
  if (present.wanted !== undefined || hasPods) return "unavailable";
  if (present.isDeclared) return "stopped";
  return own ? "unknown" : "vanished";
}

export const workloadsCheck = defineComparison({
  id: "verify-workloads",
  essential: true,
  page,
  inputs: availabilityInputs,
  codes,
  run(inputs, { before, regressionsOnly, now }) {
    const workloads = workloadsIn(inputs, now);
    const fates = [...before.workloads].map(([key, past]) => ({ key, past, fate: fateOf(past, inputs, now) }));
    const findings = fates.flatMap(({ key, past, fate }) => describe(fate, past, workloads.get(key), now) ?? []);
    const doubted = fates.filter(({ fate, past }) => fate === "unknown" && past.ready !== 0).map(({ past }) => past);
    const undeclared = new Set(doubted.map(({ ref: { kind } }) => declaringInput(inputs, kind)));
    const gaps = [
      ...neededIf(
        doubted.some(({ ref: { namespace } }) => !covers(inputs.pods, namespace)),
        inputs.pods,
      ),
      ...[...controllerInputs, "replicaSets" as const].flatMap((id) =>
        neededIf(undeclared.has(inputs[id]), inputs[id]),
      ),
      // A watch ends as the last node returns, and cannot look again.
      ...(regressionsOnly
        ? []
        : stillStarting(fates.filter(({ fate, past }) => fate === "starting" && past.ready).length)),
      ...neededBefore(before, "pods", !showsAllWithoutPods(before)),
    ];
    const worked = fates.filter(({ past }) => past.ready || past.wasSettling);
    const still = worked.filter(({ fate }) => fate === "available").length;
    const among = count(worked.length, "workload");
    const whole = `${still === worked.length ? among : `${still} of ${among}`} available, as before`;
    return { summary: summaryOf(findings, gaps, { whole, among, troubles: "worse off than before" }), findings, gaps };
  },
});

/** It is not known to be broken, nor to work. */
function stillStarting(workloads: number): Gap[] {
  if (workloads === 0) return [];
  const reason = `whether ${count(workloads, "workload")} will come back, as no pod has finished starting`;
  return [{ input: "pods", reason, remedy: "Verify again in a few minutes.", decisive: true }];
}

/** Whatever worked had a ready pod, so the pods alone show it all. So do the controllers together. */
function showsAllWithoutPods({ read, workloads }: Inventory): boolean {
  return (
    controllerInputs.every((id) => covers(read[id])) &&
    [...workloads.values()].every(({ ready }) => ready !== undefined)
  );
}

function describe(fate: Fate, past: PastWorkload, present: Workload | undefined, now: number): Found | undefined {
  // Other operators' kinds come and go with their work. A Service that is left without endpoints tells of one.
  if (fate === "available" || fate === "unknown" || fate === "vanished") return undefined;
  const key = keyOf(past.ref);
  const evidence = { readyBefore: past.ready ?? 0, ready: present?.ready ?? 0, wanted: present?.wanted ?? null };
  const { readyBefore, ready, wanted } = evidence;
  const isMachine = past.ref.kind === "VirtualMachine";
  const had = isMachine ? "was running" : `had ${count(readyBefore, "ready pod")}`;
  const note = (kind: "deleted" | "scaled-down" | "already-down", message: string): Found => ({
    code: `verify-workloads/${kind}`,
    severity: "note",
    objects: [past.ref],
    message,
    remedy: "Nothing, if that is as meant.",
    evidence,
  });
  if (fate === "deleted" || !present)
    return readyBefore > 0 ? note("deleted", `${key} ${had}, and has been deleted.`) : undefined;
  if (fate === "scaled-down")
    return note(fate, `${key} ${had}, and has been ${isMachine ? "stopped" : "scaled to 0"}.`);
  if (fate === "already-down") return note(fate, `${key} is not available, and was not before either.`);

  const ailing = ailingPodsOf(present, now);
  const [pod] = ailing;
  const trouble = pod && (troubleOf(pod)?.text ?? (crashes(pod, now) ? "keeps restarting" : undefined));
  const { complaint } = present;
  const isPodTelling = pod && !(complaint && isFinished(pod));
  const why = isPodTelling ? ` Pod ${nameOf(pod)} ${trouble}.` : complaint ? ` It reports: ${excerpt(complaint)}.` : "";
  const down = isMachine ? "is not running" : `has ${wanted ? `0 of ${count(wanted, "pod")}` : "no pod"} ready`;
  const was = readyBefore === 0 ? "was starting" : isMachine ? "was" : `had ${readyBefore}`;
  const messages = {
    unavailable: `${key} ${down}, and ${was} before.${why}`,
    "fewer-ready": `${key} has ${ready} of ${wanted} pods ready, and ${was} before.${why}`,
    starting: `${key} ${down} yet, and ${was} before.${why}`,
    stopped: `${key} ${had}, and ${isMachine ? "is off. Its runStrategy does not start it again" : "now selects no node"}.`,
  };
  const look = isPodTelling ? ocOn("describe", ref("Pod", pod)) : ocOn("describe", past.ref);
  const remedies: Record<typeof fate, Remedy> = {
    unavailable: [manual("Find out why", look, ...(isPodTelling ? [] : [oc`-n ${past.ref.namespace} get events`]))],
    "fewer-ready": [manual("Find out why", look)],
    starting: "Wait. A pod that is not ready after 10 minutes counts as broken.",
    stopped: [manual("Unless that is as meant, see why", look)],
  };
  const running = ailing.filter((one) => !isFinished(one));
  const isDown = fate === "unavailable" || (fate === "stopped" && isMachine);
  return {
    code: `verify-workloads/${fate}`,
    severity: isDown && readyBefore > 0 ? "blocker" : "warning",
    objects: [past.ref],
    message: messages[fate],
    remedy: remedies[fate],
    evidence: {
      ...evidence,
      reason: isPodTelling ? (troubleOf(pod)?.reason ?? "Restarting") : complaint ? excerpt(complaint) : null,
    },
    links: {
      about: {
        workload: [key],
        node: running.flatMap(({ spec }) => spec.nodeName || []),
        volume: running.flatMap(pvcNamesOf).map((name) => `${past.ref.namespace}/${name}`),
      },
    },
  };
}
