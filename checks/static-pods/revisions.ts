import type { Node } from "../../src/cluster/inputs/nodes.ts";
import type { RevisionStatus, StaticPodOperator } from "../../src/cluster/inputs/operators.ts";
import type { Pod } from "../../src/cluster/inputs/pods.ts";
import { conditionAt, conditionOf, findNamed, minutesSince, nameOf } from "../../src/cluster/meta.ts";
import { covers } from "../../src/cluster/reading.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, ref, wholeMinutes } from "../../src/engine/check.ts";
import { firstOf } from "../../src/engine/codes.ts";
import { manual } from "../../src/engine/fixes.ts";
import { restartMinutes, rolloutMinutes } from "../../src/platform/control-plane/control-plane.ts";
import {
  hasFallenBack,
  installedRevision,
  missingPodsIn,
  type Operand,
  staticPodName,
} from "../../src/platform/control-plane/static-pods.ts";
import { badCondition, isInFlight } from "../../src/platform/nodes/nodes.ts";
import { oc } from "../../src/platform/oc.ts";
import { isCrashing, troubleOf } from "../../src/platform/workloads/pod-trouble.ts";
import { count, duration, explanation, listOf } from "../../src/util/wording.ts";
import type { Figures, Found } from "./codes.ts";
import { restartKubelet } from "./restart-kubelet.ts";

/** One operand on one master. */
interface Seat {
  status: RevisionStatus;
  node?: Node;
  staticPod?: Pod;
  /** The newest installer of the revision that it is taking. */
  installer?: Pod;
}

interface Rollout {
  operand: Operand;
  namespace: string;
  config: StaticPodOperator;
  seats: Seat[];
  /** Undefined where the namespace's pods were not read. */
  pods?: Pod[];
  context: Context;
}

const stalls = "An update waits at this operator until every master has its new revision.";

export function judgeRevisions(
  operand: Operand,
  config: StaticPodOperator,
  inputs: Pick<Inputs, "nodes" | "pods">,
  context: Context,
): Found[] {
  const namespace = `openshift-${operand}`;
  const pods = inputs.pods.items.filter(({ metadata }) => metadata.namespace === namespace);
  const seats = config.status.nodeStatuses.map(
    (status): Seat => ({
      status,
      node: findNamed(inputs.nodes.items, status.nodeName),
      staticPod: findNamed(pods, staticPodName(operand, status.nodeName)),
      installer: pods
        .filter((pod) => pod.spec.nodeName === status.nodeName && installedRevision(pod) === status.targetRevision)
        .sort((a, b) => a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp))
        .at(-1),
    }),
  );
  const rollout = { operand, namespace, config, seats, context, ...(covers(inputs.pods, namespace) && { pods }) };
  const faults = seats.flatMap((seat) =>
    // A reboot interrupts installers and static pods alike.
    seat.node && isInFlight(seat.node)
      ? []
      : (firstOf(neverShowedUp(seat, rollout), failing(seat, rollout), vanished(seat, rollout)) ?? []),
  );
  const overall = unfinished(rollout);
  if (faults.length === 0) return overall ? [overall] : [];
  // On a master that has a fault, the unfinished rollout is that same fault.
  const isElsewhere = !faults.some(({ objects }) => objects[0].name === overall?.objects[0].name);
  return faults.flatMap((fault) => firstOf(fault, isElsewhere ? overall : undefined) ?? []);
}

type Facts = Pick<Found, "objects" | "qualifier" | "evidence">;

function about({ status, installer }: Seat, { operand, config }: Rollout, figures: Figures): Facts {
  const { nodeName: node, currentRevision, targetRevision } = status;
  const latestRevision = config.status.latestAvailableRevision;
  return {
    qualifier: operand,
    objects: [
      { kind: "Node", name: node },
      { kind: "ClusterOperator", name: operand },
      ...(installer ? [ref("Pod", installer)] : []),
    ],
    evidence: { operand, node, currentRevision, targetRevision, latestRevision, ...figures },
  };
}

function neverShowedUp(seat: Seat, rollout: Rollout): Found | undefined {
  const { status, staticPod } = seat;
  const late = lateByOwnCount(seat, rollout) ?? lateByOperator(seat, rollout);
  if (!late || Number(staticPod?.metadata.labels.revision) >= late.revision) return undefined;
  const found = staticPod ? `it still runs revision ${status.currentRevision}` : "the pod has not appeared";
  return {
    code: "static-pods/pod-missing",
    severity: late.minutes >= restartMinutes ? "blocker" : "warning",
    ...about(seat, rollout, { minutes: wholeMinutes(late.minutes) }),
    message: `The kubelet on ${status.nodeName} has had ${rollout.operand} revision ${late.revision} for ${duration(late.minutes)}, and ${found}. ${stalls}`,
    remedy: [restartKubelet(status.nodeName)],
  };
}

interface Lateness {
  revision: number;
  minutes: number;
}

/** The operator's own rule, which it takes minutes more to publish on its ClusterOperator. */
function lateByOwnCount({ status, installer }: Seat, { seats, pods, context }: Rollout): Lateness | undefined {
  if (!pods || installer?.status.phase !== "Succeeded" || hasFallenBack(status)) return undefined;
  const finishedAt = installer.status.containerStatuses[0]?.state.terminated?.finishedAt || troubleOf(installer)?.since;
  const minutes = minutesSince(finishedAt, context.now);
  const grace = Math.max(...seats.map(({ staticPod }) => staticPod?.spec.terminationGracePeriodSeconds ?? 30));
  const allowedSeconds = grace + (context.topology === "SingleReplica" ? 180 : 150);
  return minutes * 60 > allowedSeconds ? { revision: status.targetRevision, minutes } : undefined;
}

function lateByOperator({ status }: Seat, { config, context }: Rollout): Lateness | undefined {
  const condition = conditionAt(config, "MissingStaticPodControllerDegraded", "True");
  const missing = missingPodsIn(condition?.message).find(({ node }) => node === status.nodeName);
  if (!missing || missing.revision <= status.currentRevision) return undefined;
  return { revision: missing.revision, minutes: minutesSince(condition?.lastTransitionTime, context.now) };
}

function failing(seat: Seat, rollout: Rollout): Found | undefined {
  const { status, installer } = seat;
  const { nodeName, currentRevision, targetRevision, lastFailedRevision, lastFailedCount } = status;
  const { operand, namespace, config, context } = rollout;
  // The record of a failure stays for ever, also once a retry or a newer revision has taken its place.
  const isRecorded =
    lastFailedRevision > currentRevision &&
    lastFailedRevision >= targetRevision &&
    (hasFallenBack(status) || installer?.status.phase !== "Succeeded");
  const trouble = installer?.status.phase === "Succeeded" ? undefined : installer && troubleOf(installer);
  const isStalled = trouble && (isCrashing(trouble) || minutesSince(trouble.since, context.now) >= 5);
  if (!isRecorded && !isStalled) return undefined;

  const failures = isRecorded ? lastFailedCount : 0;
  const began = conditionAt(config, "NodeInstallerProgressing", "True")?.lastTransitionTime ?? trouble?.since;
  const isLasting = failures >= 3 || (began !== undefined && minutesSince(began, context.now) >= rolloutMinutes);
  const severity = isLasting ? "blocker" : "warning";
  const effect = isLasting ? stalls : "The operator tries again.";
  const error = explanation({ message: status.lastFailedRevisionErrors.at(-1) });
  const facts = about(seat, rollout, { failures, reason: isRecorded ? status.lastFailedReason : trouble?.reason });
  const podsThere = oc`-n ${namespace} get pods --field-selector spec.nodeName=${nodeName}`;
  if (isRecorded && hasFallenBack(status)) {
    return {
      code: "static-pods/revision-failed",
      severity,
      ...facts,
      message: `${operand} revision ${lastFailedRevision} was installed on ${nodeName} and failed to run: ${error}. ${effect}`,
      remedy: [manual("Undo the change of configuration that it fails on. Its log says which", podsThere)],
    };
  }
  const what = isRecorded ? `has failed ${count(Math.max(1, failures), "time")}: ${error}` : trouble?.text;
  return {
    code: "static-pods/installer-failing",
    severity,
    ...facts,
    message: `The installer of ${operand} revision ${isRecorded ? lastFailedRevision : targetRevision} on ${nodeName} ${what}. ${effect}`,
    remedy: [
      manual("Fix what stops it", installer ? oc`-n ${namespace} describe pod ${nameOf(installer)}` : podsThere),
    ],
  };
}

/** Its manifest was moved away, as in a restore that was not finished. */
function vanished(seat: Seat, rollout: Rollout): Found | undefined {
  const { status, node, staticPod } = seat;
  const isSettled = status.targetRevision === 0 && status.currentRevision > 0;
  if (staticPod || !isSettled || !node || badCondition(node, "Ready") || !rollout.pods) return undefined;
  // With none on any master, the ClusterOperator is unavailable, or the pods are not listed as static ones.
  if (!rollout.seats.some((other) => other.staticPod)) return undefined;
  return {
    code: "static-pods/pod-missing",
    severity: "warning",
    ...about(seat, rollout, {}),
    message: `${status.nodeName} should run ${rollout.operand} revision ${status.currentRevision} like the other masters, and has no such pod.`,
    remedy: [restartKubelet(status.nodeName, "Check that its manifest is in /etc/kubernetes/manifests. ")],
  };
}

function unfinished(rollout: Rollout): Found | undefined {
  const { operand, namespace, config, seats, pods } = rollout;
  const revision = config.status.latestAvailableRevision;
  const taking = seats.filter(({ status }) => status.targetRevision > status.currentRevision);
  const behind = seats.filter(({ status }) => status.currentRevision < revision);
  // The operator picks no master while one is down, even one that is done.
  const seat = taking[0] ?? seats.find(({ node }) => node && badCondition(node, "Ready")) ?? behind[0];
  if (!seat || taking.length + behind.length === 0) return undefined;
  const { nodeName } = seat.status;
  const minutes = minutesSinceProgress(rollout, taking.length > 0);
  const tally = `${seats.length - behind.length} of ${count(seats.length, "master")}`;
  const facts = about(seat, rollout, { minutes: wholeMinutes(minutes) });
  const isRebooting = seats.some(({ node }) => node && isInFlight(node));
  // Without pods, only the start of the whole rollout is known.
  if (isRebooting || minutes < (pods ? restartMinutes : rolloutMinutes)) {
    return {
      code: "static-pods/rolling-out",
      severity: "note",
      ...facts,
      message: `${operand} revision ${revision} is on ${tally}${taking.length > 0 ? `, and ${nodeName} is taking it` : ""}.`,
      remedy: "Let the rollout finish.",
    };
  }
  const where =
    taking.length > 0
      ? `${nodeName} is still taking it`
      : `it has not been started on ${listOf(behind.map(({ status }) => status.nodeName))}`;
  const down = seat.node && badCondition(seat.node, "Ready") ? ` ${nodeName} is NotReady.` : "";
  return {
    code: "static-pods/revision-stuck",
    severity: minutes >= rolloutMinutes ? "blocker" : "warning",
    ...facts,
    message: `${operand} revision ${revision} is on ${tally} and has not advanced for ${duration(minutes)}: ${where}.${down} ${stalls}`,
    remedy:
      taking.length > 0
        ? [
            manual(
              "Find the pod that is not ready there",
              oc`-n ${namespace} get pods --field-selector spec.nodeName=${nodeName}`,
            ),
          ]
        : [
            manual(
              "See what its operator waits for",
              oc`-n ${namespace}-operator logs deployment/${staticPodName(operand, "operator")}`,
            ),
          ],
  };
}

/** Since the rollout began, an installer was started, or a master was done or came back. */
function minutesSinceProgress({ config, seats, pods = [], context }: Rollout, isAnyTaking: boolean): number {
  const progressing = conditionOf(config, "NodeInstallerProgressing");
  // The revision is so new that the operator has yet to act on it.
  if (progressing?.status === "False" && !isAnyTaking) return 0;
  const done = seats.filter(({ status }) => status.currentRevision >= config.status.latestAvailableRevision);
  const recoveries = [...done.map(({ staticPod }) => staticPod), ...seats.map(({ node }) => node)];
  const times = [
    progressing?.lastTransitionTime,
    ...pods.filter((pod) => installedRevision(pod) !== undefined).map(({ metadata }) => metadata.creationTimestamp),
    ...recoveries.map((object) => object && conditionAt(object, "Ready", "True")?.lastTransitionTime),
  ];
  return Math.min(...times.map((time) => minutesSince(time, context.now)));
}
