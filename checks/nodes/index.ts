import page from "../../docs/checks/nodes.md";
import type { Node } from "../../src/cluster/inputs/nodes.ts";
import type { Pool } from "../../src/cluster/inputs/pools.ts";
import { type Condition, conditionOf, minutesSince, nameOf } from "../../src/cluster/meta.ts";
import type { Reading } from "../../src/cluster/reading.ts";
import { type Context, defineCheck, needsSome, ref, unknown, wholeMinutes } from "../../src/engine/check.ts";
import { undatedProgress } from "../../src/engine/progress-gaps.ts";
import {
  badCondition,
  hasFailedToDrain,
  isDegraded,
  isInFlight,
  isJoining,
  isWindows,
  machineConfigNote,
  notReadyReasons,
} from "../../src/platform/nodes/nodes.ts";
import { isDeferred, membershipOf } from "../../src/platform/nodes/pools.ts";
import { byRunning, oc } from "../../src/platform/oc.ts";
import { absenceTiming, rolloutWaits } from "../../src/platform/progress/pools.ts";
import { manual, ocIn, ocOn, uncordon } from "../../src/platform/proposals.ts";
import { allowedKubeletLag, kubernetesMinor, minorOf } from "../../src/platform/release/versions.ts";
import type { Gap, Severity } from "../../src/report/report.ts";
import { count, duration, excerpt, explanation, listOf } from "../../src/util/wording.ts";
import { codes, type Found, type Lasting } from "./codes.ts";
import { machineConfigLogs, stuckUpdate } from "./stuck-updates.ts";

export const nodesCheck = defineCheck({
  id: "nodes",
  essential: true,
  page,
  inputs: ["nodes", "pools"],
  codes,
  run({ nodes, pools }, context) {
    const all = nodes.items;
    if (all.length === 0) return unknown("no nodes were read", needsSome(nodes));
    const findings = all.flatMap((node) => {
      const stake = stakeOf(node, pools.items, context);
      return [
        readiness(node, stake, context),
        ...["DiskPressure", "MemoryPressure", "PIDPressure"].map((type) => pressure(node, type, stake, context)),
        cordon(node, stake),
        degraded(node),
      ];
    });
    const waits = rolloutWaits({ nodes, pools }, context).filter((wait) => wait.on === "node");
    const inFlight = all.filter(isInFlight).length;
    const ready = all.filter((node) => notReadyReasons(node).length === 0 && !isDegraded(node) && !isInFlight(node));
    return {
      summary: `${ready.length} of ${count(all.length, "node")} ready${inFlight > 0 ? `, ${inFlight} being updated` : ""}`,
      findings: [...findings, ...waits.map(stuckUpdate), kubeletSkew(all, context)],
      gaps: [...needsSome(nodes), ...silentNodes(nodes), ...undatedProgress(nodes.input, waits)],
    };
  },
});

/** What it means for the update that the machine-config operator will not pick this node. */
interface Stake {
  severity: Severity;
  effect: string;
}

function stakeOf(node: Node, pools: readonly Pool[], { topology }: Context): Stake {
  const { pool } = membershipOf(node, pools);
  if (topology === "External") return { severity: "warning", effect: "That can hold up its NodePool." };
  if (isWindows(node) || (!pool && pools.length > 0))
    return { severity: "warning", effect: "No pool updates it, so no pool waits for it." };
  if (pool && isDeferred(pool)) {
    return { severity: "warning", effect: `The paused ${nameOf(pool)} pool could not finish once it is unpaused.` };
  }
  return {
    severity: "blocker",
    effect: `Such a node is neither picked nor counted as updated, so ${pool ? `the ${nameOf(pool)}` : "its"} pool would wait for ever with no error.`,
  };
}

function lasting({ type, status, reason, lastTransitionTime }: Condition, now: number): [number, Lasting] {
  const minutes = minutesSince(lastTransitionTime, now);
  return [minutes, { condition: type, status, reason, minutes: wholeMinutes(minutes) }];
}

function readiness(node: Node, stake: Stake, { now, update, settings }: Context): Found | undefined {
  const condition = badCondition(node, "Ready") ?? badCondition(node, "NetworkUnavailable");
  if (!condition) return undefined;
  const [minutes, evidence] = lasting(condition, now);
  const rebooting = isInFlight(node);
  if (rebooting && minutes < settings.rebootAllowanceMinutes) return undefined;

  // The network and DNS operators roll their pods on every Linux node, whatever its pool.
  let severity: Severity = isWindows(node) ? "warning" : "blocker";
  let effect =
    stake.severity === "blocker" || isWindows(node)
      ? stake.effect
      : "Operators that run a pod on every node may wait for it.";
  if (rebooting && absenceTiming(node, { now, settings }).pace === "slow")
    [severity, effect] = ["warning", "It is late in coming back from its update."];
  else if (rebooting) effect = "It has not come back from its update, and holds its pool.";
  else if (isJoining(node, now)) [severity, effect] = ["note", "It is still joining the cluster."];
  else if (update.target?.stage === "under-way" && minutes < 5) severity = "warning";
  const state = condition.type === "Ready" ? "NotReady" : "without its network";
  return {
    code: "nodes/not-ready",
    severity,
    objects: [ref("Node", node)],
    message: `${nameOf(node)} has been ${state} for ${duration(minutes)} (${explanation(condition)}). ${effect}`,
    remedy: [manual("Bring it back or replace it. Start with", ocOn("describe", ref("Node", node)))],
    evidence,
  };
}

function pressure(node: Node, type: string, stake: Stake, { now }: Context): Found | undefined {
  const condition = badCondition(node, type);
  // A silent kubelet turns every condition Unknown; that is one fault, not four.
  if (!condition || (condition.status !== "True" && badCondition(node, "Ready"))) return undefined;
  const [minutes, evidence] = lasting(condition, now);
  const objects: Found["objects"] = [ref("Node", node)];
  const state = `${nameOf(node)} has been under ${type} for ${duration(minutes)}.`;
  if (type === "DiskPressure") {
    const prune = ["oc", "debug", `node/${nameOf(node)}`, "--", "chroot", "/host", "crictl", "rmi", "--prune"];
    const remedy = [manual("Free space or grow the disk. To drop unused images", prune)];
    const message = `${state} ${isInFlight(node) ? "It holds its pool for as long as that lasts, with no error." : stake.effect}`;
    return { code: "nodes/disk-pressure", severity: stake.severity, objects, message, remedy, evidence };
  }
  const message = `${state} It evicts pods, and may not take those that a drain moves.`;
  const remedy = [manual("Find what uses it up", ocOn("describe", objects[0]))];
  return { code: "nodes/pressure", qualifier: type, severity: "warning", objects, message, remedy, evidence };
}

function cordon(node: Node, stake: Stake): Found | undefined {
  if (!node.spec.unschedulable || isInFlight(node) || isDegraded(node)) return undefined;
  return {
    code: "nodes/cordoned",
    severity: stake.severity,
    objects: [ref("Node", node)],
    message: `${nameOf(node)} is cordoned. ${stake.effect}`,
    remedy: [uncordon("Once it may take pods again", [nameOf(node)])],
    evidence: { unschedulable: true },
  };
}

function degraded(node: Node): Found | undefined {
  if (!isDegraded(node)) return undefined;
  const note = (key: string): string => machineConfigNote(node, key);
  return {
    code: "nodes/degraded",
    severity: "blocker",
    objects: [ref("Node", node)],
    message: `${nameOf(node)} is ${note("state")}: ${explanation({ message: note("reason") })}. No update completes while a pool is degraded.`,
    links: hasFailedToDrain(node) ? { symptomOf: ["drain-stalled"] } : {},
    remedy: hasFailedToDrain(node)
      ? [
          manual(
            "Free the pod that cannot be evicted; the drain goes on by itself. It is named in",
            ocIn("openshift-machine-config-operator", "logs", "deployment/machine-config-controller"),
          ),
        ]
      : machineConfigLogs(node),
    evidence: {
      state: note("state"),
      reason: excerpt(note("reason")),
      currentConfig: note("currentConfig"),
      desiredConfig: note("desiredConfig"),
    },
  };
}

export function kubeletSkew(
  nodes: readonly Node[],
  { update: { target }, secondHop, version }: Context,
): Found | undefined {
  const release = minorOf(secondHop?.version ?? target?.version ?? version);
  const current = minorOf(version);
  if (!release || !current) return undefined;
  const oldest = kubernetesMinor(release) - allowedKubeletLag(release);
  // Nodes at the cluster's own version are not behind; a target that is too far for them is update-path's finding.
  const limit = Math.min(oldest, kubernetesMinor(current));
  const behind = nodes.filter((node) => (minorOf(node.status.nodeInfo.kubeletVersion)?.minor ?? limit) < limit);
  const [first, ...others] = behind.map((node) => ref("Node", node));
  if (!first) return undefined;
  const refused = target !== null && target.kind !== "patch" && target.stage !== "under-way";
  const versions = [...new Set(behind.map((node) => node.status.nodeInfo.kubeletVersion))];
  return {
    code: "nodes/kubelet-skew",
    severity: refused ? "blocker" : "warning",
    objects: [first, ...others],
    message: `The kubelet on ${listOf(behind.map(nameOf))} is at ${listOf(versions)}, and ${release.major}.${release.minor} supports none older than 1.${oldest}.${refused ? " The cluster refuses the update." : ""}`,
    remedy: [manual("Update these nodes first, usually by unpausing their pool", ["oc", "get", "machineconfigpools"])],
    evidence: { kubeletVersions: versions, oldestSupported: `1.${oldest}` },
  };
}

function silentNodes({ input, items }: Reading<Node>): Gap[] {
  const lacking = (what: string, decisive: boolean, read: (node: Node) => unknown): Gap[] => {
    const names = items.filter((node) => !read(node)).map(nameOf);
    const reason = `no ${what} is reported by ${listOf(names, 2)}`;
    return names.length > 0 ? [{ input, reason, ...byRunning("Look at them", oc`get nodes -o wide`), decisive }] : [];
  };
  return [
    ...lacking("Ready condition", true, (node) => conditionOf(node, "Ready")),
    ...lacking("kubelet version", false, (node) => minorOf(node.status.nodeInfo.kubeletVersion)),
  ];
}
