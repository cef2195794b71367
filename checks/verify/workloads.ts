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
import { count, excerpt } from "../../src/util/wording.ts";
import { defineComparison, neededBefore, neededIf, summaryOf } from "./define.ts";

type Counts = { readyBefore: number; ready: number; wanted: number | null };
const links = { shows: ["workload-down"], symptomOf: ["volume-lost", "node-failing"] } as const;

const codes = {
  "verify-workloads/unavailable": code<Counts>(links),
  "verify-workloads/fewer-ready": code<Counts>(links),
  "verify-workloads/starting": code<Counts>({ shows: links.shows }),
  "verify-workloads/stopped": code<Counts>({ shows: links.shows }),
  "verify-workloads/scaled-down": code<Counts>(),
  "verify-workloads/deleted": code<Counts>(),
  "verify-workloads/already-down": code<Counts>(),
};
type Found = Observation<typeof codes>;

/** What has become of a workload. `unknown` is for want of its pods, or of its own object. */
export type Fate =
  | "available"
  | "unavailable"
  | "fewer-ready"
  | "starting"
  | "stopped"
  | "scaled-down"
  | "deleted"
  | "already-down"
  | "unknown";

export function fateOf(past: PastWorkload, inputs: AvailabilityInputs, now: number): Fate {
  const present = workloadsIn(inputs, now).get(keyOf(past.ref));
  const { kind, namespace } = past.ref;
  const own = declaringInput(inputs, kind);
  const worked = Boolean(past.ready) || past.wasSettling;
  if (!present?.isDeclared && (own ? covers(own, namespace) : !present && covers(inputs.pods, namespace)))
    return present?.ready ? "available" : "deleted";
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
  return own ? "unknown" : "deleted";
}

export const workloadsCheck = defineComparison({
  id: "verify-workloads",
  essential: true,
  page,
  inputs: availabilityInputs,
  codes,
  run(inputs, { before, now }) {
    const workloads = workloadsIn(inputs, now);
    const fates = [...before.workloads].map(([key, past]) => ({ key, past, fate: fateOf(past, inputs, now) }));
    const findings = fates.flatMap(
      ({ key, past, fate }) => describe(fate, past, workloads.get(key), inputs, now) ?? [],
    );
    const doubted = fates.filter(({ fate, past }) => fate === "unknown" && past.ready !== 0).map(({ past }) => past);
    const undeclared = new Set(doubted.map(({ ref: { kind } }) => declaringInput(inputs, kind)));
    const gaps = [
      ...neededIf(
        doubted.some(({ ref: { namespace } }) => !covers(inputs.pods, namespace)),
        inputs.pods,
      ),
      ...controllerInputs.flatMap((id) => neededIf(undeclared.has(inputs[id]), inputs[id])),
      ...neededBefore(before, "pods", !showsAllWithoutPods(before)),
    ];
    const worked = fates.filter(({ past }) => past.ready || past.wasSettling);
    const still = worked.filter(({ fate }) => fate === "available").length;
    const among = count(worked.length, "workload");
    const whole = `${still === worked.length ? among : `${still} of ${among}`} available, as before`;
    return { summary: summaryOf(findings, gaps, { whole, among, troubles: "worse off than before" }), findings, gaps };
  },
});

/** Whatever worked had a ready pod, so the pods alone show it all. So do the controllers together. */
function showsAllWithoutPods({ read, workloads }: Inventory): boolean {
  return (
    controllerInputs.every((id) => covers(read[id])) &&
    [...workloads.values()].every(({ ready }) => ready !== undefined)
  );
}

function describe(
  fate: Fate,
  past: PastWorkload,
  present: Workload | undefined,
  inputs: AvailabilityInputs,
  now: number,
): Found | undefined {
  if (fate === "available" || fate === "unknown") return undefined;
  const key = keyOf(past.ref);
  const evidence = { readyBefore: past.ready ?? 0, ready: present?.ready ?? 0, wanted: present?.wanted ?? null };
  const { readyBefore, ready, wanted } = evidence;
  const isMachine = past.ref.kind === "VirtualMachine";
  const had = isMachine ? "was running" : `had ${count(readyBefore, "ready pod")}`;
  const note = (message: string): Found => ({
    code: `verify-workloads/${fate}`,
    severity: "note",
    objects: [past.ref],
    message,
    remedy: "Nothing, if that is as meant.",
    evidence,
  });
  if (fate === "deleted" || !present)
    // Other operators' kinds come and go with their work.
    return readyBefore > 0 && declaringInput(inputs, past.ref.kind)
      ? note(`${key} ${had}, and has been deleted.`)
      : undefined;
  if (fate === "scaled-down") return note(`${key} ${had}, and has been ${isMachine ? "stopped" : "scaled to 0"}.`);
  if (fate === "already-down") return note(`${key} is not available, and was not before either.`);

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
    starting: "Verify again in a few minutes. A pod that is not ready after 10 counts as broken.",
    stopped: [manual("Unless that is as meant, see why", look)],
  };
  const running = ailing.filter((one) => !isFinished(one));
  return {
    code: `verify-workloads/${fate}`,
    severity: fate === "unavailable" && readyBefore > 0 ? "blocker" : "warning",
    objects: [past.ref],
    message: messages[fate],
    remedy: remedies[fate],
    evidence,
    links: {
      about: {
        workload: [key],
        node: running.flatMap(({ spec }) => spec.nodeName || []),
        volume: running.flatMap(pvcNamesOf).map((name) => `${past.ref.namespace}/${name}`),
      },
    },
  };
}
