import page from "../../docs/checks/verify-nodes.md";
import type { Node } from "../../src/cluster/inputs/nodes.ts";
import type { Pool } from "../../src/cluster/inputs/pools.ts";
import { minutesSince, nameOf } from "../../src/cluster/meta.ts";
import { type Context, needsSome, ref, unknown, wants } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import { manual, uncordon } from "../../src/engine/fixes.ts";
import {
  badCondition,
  isInFlight,
  isWindows,
  machineConfigNote,
  notReadyReasons,
} from "../../src/platform/nodes/nodes.ts";
import { membershipOf } from "../../src/platform/nodes/pools.ts";
import { oc } from "../../src/platform/oc.ts";
import { kubernetesOf, minorOf } from "../../src/platform/release/versions.ts";
import type { Severity } from "../../src/report/report.ts";
import { count, explanation } from "../../src/util/wording.ts";
import { defineVerifyCheck, neededBefore } from "./define.ts";
import { type Departure, departureInputs, departures } from "./gone-nodes.ts";

const codes = {
  "verify-nodes/not-ready": code<{ reason: string }>({ shows: ["node-failing"] }),
  "verify-nodes/cordoned": code<{ updating: boolean }>(),
  "verify-nodes/old-kubelet": code<{ kubelet: string }>(),
  "verify-nodes/gone": code<{ departure: Departure }>({ shows: ["node-failing"] }),
};
type Found = Observation<typeof codes>;

const departureWords: Record<Exclude<Departure, "replaced">, [Severity, string]> = {
  "being-replaced": ["note", "and its MachineSet is making another"],
  "scaled-down": ["note", "as its MachineSet was scaled down"],
  "was-down": ["note", "and was out of service before"],
  "node-pool-shrank": ["note", "as its NodePool has fewer nodes now"],
  "replacement-failed": ["blocker", "and the Machine that is to replace it has not become a node"],
  "machine-left": ["blocker", "although its Machine is still there"],
  unexplained: ["blocker", "and nothing has replaced it"],
};

export const nodesCheck = defineVerifyCheck({
  id: "verify-nodes",
  essential: true,
  page,
  inputs: [...departureInputs, "pools"],
  codes,
  run(inputs, context) {
    const { nodes, pools, machines } = inputs;
    const { before, regressionsOnly, now } = context;
    if (nodes.items.length === 0) return unknown("no nodes were read", needsSome(nodes));
    const unwell = nodes.items.flatMap((node): Found[] => {
      const found = outOfService(node);
      if (!found) return [];
      const past = before?.nodes.get(nameOf(node));
      const wasOut = past?.wasInService === false;
      const isExcused = (regressionsOnly && wasOut) || isComingOrGoing(node, past !== undefined, now);
      const message = found.message + (wasOut ? " It was out of service before too." : "");
      return [{ ...found, message, ...(isExcused && { severity: "note" }) }];
    });
    const lagging = regressionsOnly
      ? []
      : oldKubelets(nodes.items, context).filter((node) => !isPoolsConcern(node, pools.items));
    const left = before ? [...departures(before, inputs, context)] : [];
    const gone = left.flatMap(([name, departure]) => (departure === "replaced" ? [] : goneNode(name, departure)));
    const findings = [...unwell, ...lagging.map(oldKubelet), ...gone];

    const alarms = new Set(findings.flatMap(({ severity, objects }) => (severity === "note" ? [] : objects[0].name)));
    const replaced = left.length > gone.length ? `; ${left.length - gone.length} replaced` : "";
    const health =
      alarms.size > 0
        ? `${count(alarms.size, "node")} out of service, behind or gone`
        : `${count(nodes.items.length - unwell.length, "node")} Ready and schedulable`;
    const gaps = [
      ...needsSome(nodes),
      ...(before ? neededBefore(before, "nodes") : []),
      ...(before && gone.length > 0 ? [...wants(machines), ...neededBefore(before, "machines", false)] : []),
    ];
    return { summary: health + replaced, findings, gaps };
  },
});

/** `verify-pools` speaks for a node that is behind its pool, or has dropped out of all. */
function isPoolsConcern(node: Node, pools: readonly Pool[]): boolean {
  const config = machineConfigNote(node, "currentConfig");
  return pools.length > 0 && config !== "" && config !== membershipOf(node, pools).pool?.spec.configuration.name;
}

/** It was added minutes ago, or the autoscaler is taking it away. */
function isComingOrGoing({ metadata, spec }: Node, wasThere: boolean, now: number): boolean {
  const isNew = !wasThere && !spec.unschedulable && minutesSince(metadata.creationTimestamp, now) < 10;
  return isNew || spec.taints.some(({ key }) => key === "ToBeDeletedByClusterAutoscaler");
}

function outOfService(node: Node): Found | undefined {
  const name = nameOf(node);
  const about = { severity: "blocker" as const, objects: [ref("Node", node)] satisfies Found["objects"] };
  const unready =
    badCondition(node, "Ready") ?? badCondition(node, "DiskPressure") ?? badCondition(node, "NetworkUnavailable");
  if (unready) {
    const message = `Node ${name} is ${notReadyReasons(node)[0]}: ${explanation(unready)}.`;
    const remedy = [manual("Find out why", oc`describe node ${name}`)];
    return { ...about, code: "verify-nodes/not-ready", message, remedy, evidence: { reason: unready.reason } };
  }
  if (!node.spec.unschedulable) return undefined;
  const updating = isInFlight(node);
  return {
    ...about,
    code: "verify-nodes/cordoned",
    message: `Node ${name} is cordoned${updating ? ", as it is still being updated" : ""}.`,
    remedy: updating
      ? "Wait for its update to end."
      : [{ ...uncordon("Unless it is meant to be, uncordon it", [name]), stays: true }],
    evidence: { updating },
  };
}

/** Where pools update the nodes, the newest kubelet is the release's. A hosted cluster's may all be behind. */
function oldKubelets(nodes: readonly Node[], { topology, version }: Context): Node[] {
  const minor = ({ status }: Node): number => minorOf(status.nodeInfo.kubeletVersion)?.minor ?? Number.NaN;
  const wanted = topology === "External" ? kubernetesOf(version) : Math.max(...nodes.map(minor).filter(Boolean));
  return nodes.filter((node) => minor(node) < wanted);
}

function oldKubelet(node: Node): Found {
  const kubelet = node.status.nodeInfo.kubeletVersion;
  return {
    code: "verify-nodes/old-kubelet",
    // Its own operator updates a Windows node, later.
    severity: isWindows(node) ? "warning" : "blocker",
    objects: [ref("Node", node)],
    message: `Node ${nameOf(node)} still runs kubelet ${kubelet}, of an earlier release.`,
    remedy: "On a hosted cluster, update its NodePool. Elsewhere, see what manages its OS.",
    evidence: { kubelet },
  };
}

function goneNode(name: string, departure: Exclude<Departure, "replaced">): Found {
  const [severity, words] = departureWords[departure];
  return {
    code: "verify-nodes/gone",
    severity,
    objects: [{ kind: "Node", name }],
    message: `Node ${name} is gone, ${words}.`,
    remedy: [
      manual(
        "Look at the machines, and for pending CSRs",
        oc`-n openshift-machine-api get machines.machine.openshift.io`,
        oc`get csr`,
      ),
    ],
    evidence: { departure },
  };
}
