import type { Node } from "../../src/cluster/inputs/nodes.ts";
import { containerStatusesOf, isTerminating, type Pod } from "../../src/cluster/inputs/pods.ts";
import { conditionAt, minutesSince, nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { ref, wholeMinutes } from "../../src/engine/check.ts";
import { manual, ocOn, type Remedy } from "../../src/engine/fixes.ts";
import { guardSetOfPod } from "../../src/platform/control-plane/guards.ts";
import { matchesNodeAffinity } from "../../src/platform/nodes/node-fit.ts";
import { badCondition, isInFlight, longestUpdateMinutes } from "../../src/platform/nodes/nodes.ts";
import { labelRemedy, unmetSelector, unmetText } from "../../src/platform/nodes/unmet-selector.ts";
import { oc } from "../../src/platform/oc.ts";
import { operatorOf } from "../../src/platform/workloads/platform-pods.ts";
import { crashes, isCrashing, troubleOf } from "../../src/platform/workloads/pod-trouble.ts";
import { isOverdue, isRollingOut, pvcNamesOf, workloadOf } from "../../src/platform/workloads/workloads.ts";
import { groupBy } from "../../src/util/collections.ts";
import { count, duration, listOf } from "../../src/util/wording.ts";
import type { ailments, Found } from "./codes.ts";
import { subjectsOf } from "./subjects.ts";

const youthMinutes = 10;
/** Time to pull an image and attach a volume. Every pod passes through that. */
const startMinutes = 5;

interface Ailment {
  pod: Pod;
  code: keyof typeof ailments;
  reason: string;
  /** Follows the pod's name in a sentence. */
  text: string;
  minutes: number;
  remedy: Remedy;
}

/** What each pod's ailment is weighed against. */
interface Surroundings {
  now: number;
  nodes: ReadonlyMap<string, Node>;
  inFlight: readonly Node[];
}

export function ailingPods(pods: readonly Pod[], inputs: Pick<Inputs, "nodes" | "operators">, now: number): Found[] {
  const nodes = new Map(inputs.nodes.items.map((node) => [nameOf(node), node]));
  const around: Surroundings = { now, nodes, inFlight: inputs.nodes.items.filter(isInFlight) };
  const judged = pods.filter((pod) => !guardSetOfPod(pod));
  const workloads = groupBy(judged, (pod) => JSON.stringify(workloadOf(pod) ?? qualifiedName(pod)));
  return [...workloads.values()].flatMap((siblings) => {
    const advancing = isRollingOut(siblings, now);
    const found = siblings.flatMap((pod) => ailmentOf(pod, advancing, around) ?? []);
    return [...groupBy(found, ({ code }) => code).values()].map((own) => describe(own, inputs.operators));
  });
}

/** One finding for the pods of a workload that have the same ailment. The one that has had it longest speaks. */
function describe(own: readonly Ailment[], operators: Inputs["operators"]): Found {
  const { pod, code, reason, text, minutes, remedy } = own.reduce((a, b) => (b.minutes > a.minutes ? b : a));
  const workload = workloadOf(pod);
  const pods = own.map((ailment) => ailment.pod);
  const subjects = subjectsOf(pods, operators.items);
  const node = pod.spec.nodeName;
  const others = ` The same holds for ${count(own.length - 1, "more pod")} of ${workload?.kind} ${workload?.name}.`;
  const operand = workload ? undefined : operatorOf(pod.metadata.namespace, operators.items);
  const isNote = code === "platform-pods/starting";
  const effect = isNote
    ? "That is usual for a while in a rollout."
    : "Its operator may not finish an update until that is fixed.";
  return {
    code,
    severity: isNote ? "note" : "warning",
    objects: workload ? [workload, ...subjects] : [ref("Pod", pod), ...subjects.slice(1)],
    message: `${qualifiedName(pod)}${node && workload ? ` on ${node}` : ""} ${text}.${own.length > 1 ? others : ""} ${effect}`,
    remedy,
    evidence: { reason, minutes: wholeMinutes(minutes), pods: own.length, ...(!workload && { node, operand }) },
    links: operand ? { about: { operand: [operand] }, shows: ["pod-trouble", "static-pod-down"] } : {},
  };
}

function ailmentOf(pod: Pod, advancing: boolean, around: Surroundings): Ailment | undefined {
  const { now, nodes, inFlight } = around;
  const node = nodes.get(pod.spec.nodeName);
  // A silent kubelet's pods keep their last status and never finish terminating. The node is the finding.
  if (node && badCondition(node, "Ready")) return undefined;
  if (isTerminating(pod)) return isOverdue(pod, now) ? terminating(pod, now) : undefined;
  const ailment = crashes(pod, now) ? crashing(pod, now) : notStarted(pod, around);
  if (!ailment) return undefined;
  const text = `has been waiting to ${pod.spec.nodeName ? "run" : "be scheduled"} for ${duration(ailment.minutes)}`;
  const passing: Ailment = { ...ailment, code: "platform-pods/starting", text, remedy: "Let the rollout finish." };
  const isYoung = ailment.minutes < youthMinutes;

  if (!pod.spec.nodeName) {
    const terms = pod.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
    const awaitsNode =
      ailment.minutes < longestUpdateMinutes &&
      inFlight.some((updating) => matchesNodeAffinity(updating, pod.spec.nodeSelector, terms));
    if (awaitsNode || (isYoung && advancing)) return passing;
    // The scheduler has not had its turn.
    return ailment.minutes < 1 && !conditionAt(pod, "PodScheduled", "False") ? undefined : ailment;
  }
  // Pods restart for a while after a boot, as what they depend on comes back.
  const isSettling =
    node &&
    (isInFlight(node) || minutesSince(conditionAt(node, "Ready", "True")?.lastTransitionTime, now) < youthMinutes);
  if (isSettling && ailment.minutes < longestUpdateMinutes) return passing;
  const trouble = troubleOf(pod);
  if (ailment.code === "platform-pods/crash-looping" || (trouble && isCrashing(trouble))) return ailment;
  if (isYoung && advancing) return passing;
  return ailment.minutes < startMinutes ? undefined : ailment;
}

function describePod(title: string, pod: Pod): Remedy {
  return [manual(title, ocOn("describe", ref("Pod", pod)))];
}

function terminating(pod: Pod, now: number): Ailment {
  const { deletionTimestamp, finalizers } = pod.metadata;
  const minutes = minutesSince(deletionTimestamp, now);
  return {
    pod,
    code: "platform-pods/stuck-terminating",
    reason: "Terminating",
    text: `is still terminating ${duration(minutes)} after its grace period`,
    minutes,
    remedy:
      finalizers.length > 0
        ? describePod(`See why the controller of ${listOf(finalizers)} does not release it`, pod)
        : [manual("See why its kubelet cannot stop it", oc`adm node-logs ${pod.spec.nodeName} -u kubelet`)],
  };
}

function crashing(pod: Pod, now: number): Ailment {
  const containers = containerStatusesOf(pod);
  const { name, restartCount } =
    containers.find(({ state }) => state.waiting?.reason === "CrashLoopBackOff") ??
    containers.reduce((a, b) => (b.restartCount > a.restartCount ? b : a));
  // A pod with no probe is ready at each restart, so its time as unready says little.
  const since = troubleOf(pod)?.since ?? conditionAt(pod, "Ready", "True")?.lastTransitionTime;
  return {
    pod,
    code: "platform-pods/crash-looping",
    reason: "CrashLoopBackOff",
    text: `is crash-looping: container ${name} has restarted ${count(restartCount, "time")}`,
    minutes: minutesSince(since, now),
    remedy: [manual("Read why", oc`-n ${pod.metadata.namespace} logs ${nameOf(pod)} -c ${name} --previous`)],
  };
}

function notStarted(pod: Pod, { now, nodes }: Surroundings): Ailment | undefined {
  const trouble = troubleOf(pod);
  if (trouble?.state !== "unschedulable" && trouble?.state !== "waiting") return undefined;
  const minutes = minutesSince(trouble.since, now);
  const base = { pod, reason: trouble.reason, minutes, text: `${trouble.text}, since ${duration(minutes)} ago` };
  const pvcs = pvcNamesOf(pod);
  const blamesVolume = pod.spec.nodeName ? isBeforeSandbox(pod) && !isCrashing(trouble) : trouble.lacks === "volume";
  if (pvcs.length > 0 && blamesVolume) {
    const remedy = describePod(`Its events say whether the volume cannot be bound, attached or mounted`, pod);
    const text = `needs PVC ${listOf(pvcs)}, and ${base.text}`;
    return { ...base, code: "platform-pods/waiting-on-volume", text, remedy };
  }
  if (trouble.state === "waiting")
    return { ...base, code: "platform-pods/cannot-start", remedy: describePod(`Its events say why`, pod) };
  const unmet = unmetSelector(pod.spec, [...nodes.values()]);
  if (unmet) {
    const text = `${base.text}. It ${unmetText(unmet)}`;
    return { ...base, code: "platform-pods/unschedulable", text, remedy: labelRemedy(unmet) };
  }
  const remedy = describePod(`Give it a node with the room, labels and taints that it needs`, pod);
  return { ...base, code: "platform-pods/unschedulable", remedy };
}

/** The kubelet mounts volumes before it makes the sandbox or runs any container. */
function isBeforeSandbox(pod: Pod): boolean {
  const containers = containerStatusesOf(pod);
  return !conditionAt(pod, "PodReadyToStartContainers", "True") && containers.every(({ state }) => state.waiting);
}
