import page from "../../docs/checks/quorum.md";
import type { Node } from "../../src/cluster/inputs/nodes.ts";
import { findNamed, minutesSince, nameOf } from "../../src/cluster/meta.ts";
import type { Reading } from "../../src/cluster/reading.ts";
import { type Context, defineCheck, needs, needsSome, ref, wholeMinutes } from "../../src/engine/check.ts";
import { manual } from "../../src/engine/fixes.ts";
import { eachNode } from "../../src/engine/subjects.ts";
import { ControlPlane, cannotExcuse, controlPlaneInputs } from "../../src/platform/control-plane/control-plane.ts";
import {
  type EtcdMembers,
  etcdMembers,
  etcdRef,
  memberQueryFault,
  quorumOf,
  withOwnAccount,
} from "../../src/platform/control-plane/etcd.ts";
import { badCondition, isInFlight } from "../../src/platform/nodes/nodes.ts";
import { byRunning, oc } from "../../src/platform/oc.ts";
import type { Gap } from "../../src/report/report.ts";
import { count, duration, excerpt, listOf } from "../../src/util/wording.ts";
import { judgeAlarms } from "./alarms.ts";
import { judgeBackup } from "./backup.ts";
import { codes, type Found } from "./codes.ts";
import { databaseGaps, judgeDatabase } from "./database.ts";
import { judgeGuards } from "./guards.ts";

export const quorumCheck = defineCheck({
  id: "quorum",
  essential: true,
  page,
  inputs: [...controlPlaneInputs, "budgets", "guardEvents", "etcdInfo", "etcdMetrics", "etcdBackups"],
  codes,
  run(inputs, context) {
    if (context.topology === "External") return { skipped: "the control plane is hosted elsewhere" };
    const controlPlane = new ControlPlane(inputs, context.now);
    const [etcd] = inputs.etcd.items;
    const operator = findNamed(inputs.operators.items, "etcd");
    const queryFault = memberQueryFault(etcd, operator);
    const [info] = inputs.etcdInfo.items;
    const members = withOwnAccount(queryFault === undefined ? etcdMembers(etcd, operator) : undefined, info);
    const single = context.topology === "SingleReplica";
    const guards = single ? { summary: "", findings: [], gaps: [] } : judgeGuards(inputs, controlPlane, context);
    const reportedDown = new Set(members?.down.map(({ name }) => name));
    const backup = judgeBackup(inputs, context);
    const mayBeUpdating = members && members.total - members.healthy === 1 && cannotExcuse(inputs, context);
    const findings = [
      members && !mayBeUpdating ? downMembers(members, controlPlane, context) : undefined,
      members && tooFewMembers(members, context),
      ...controlPlane
        .nodesOf("etcd")
        .map((node) => (reportedDown.has(nameOf(node)) ? undefined : masterDown(node, context))),
      ...judgeAlarms(info),
      ...guards.findings,
      ...judgeDatabase(inputs.etcdMetrics.items, inputs.nodes.items, context.version),
      single ? singleMaster : undefined,
      backup.reminder,
    ];
    const memberGaps = members ? unknownTopology(members, context) : unreported(inputs.etcd, queryFault);
    const health = members
      ? `${members.healthy} of ${count(members.total, "etcd member")} healthy`
      : "etcd members not known";
    return {
      summary: [health, guards.summary, backup.summary].filter(Boolean).join(", "),
      findings,
      gaps: [...memberGaps, ...needsSome(inputs.nodes), ...guards.gaps, ...databaseGaps(inputs.etcdMetrics)],
    };
  },
});

const singleMaster: Found = {
  code: "quorum/single-master",
  severity: "note",
  objects: [etcdRef],
  message: "With one master, the API and its workloads are down while it reboots.",
  remedy: "Plan for the outage, and take an etcd backup first.",
  evidence: { members: 1 },
};

function unreported(etcd: Reading<unknown>, queryFault: string | undefined): Gap[] {
  if (etcd.shortfall) return needs(etcd);
  const { input } = etcd;
  const reason =
    queryFault === undefined
      ? "the etcd operator reports no member health"
      : `the etcd operator cannot query the members (${excerpt(queryFault)})`;
  const look = byRunning("Look at them", oc`-n openshift-etcd get pods -l app=etcd`);
  return [{ input, reason, ...look, decisive: true }];
}

/** One or two members are too few, unless the cluster was built that way. */
function unknownTopology(members: EtcdMembers, { topology }: Context): Gap[] {
  if (members.total >= 3 || topology !== null) return [];
  const reason = `etcd has ${count(members.total, "member")}, and the topology that says whether that is enough was not read`;
  const read = byRunning("Let it read", oc`get infrastructure cluster`);
  return [{ input: "infrastructures.config.openshift.io", reason, ...read, decisive: true }];
}

function downMembers(members: EtcdMembers, controlPlane: ControlPlane, { topology }: Context): Found | undefined {
  const { total, healthy, down } = members;
  if (healthy >= total) return undefined;
  const quorum = quorumOf(total);
  const evidence = { members: total, healthy, quorum };
  const nodes = controlPlane.nodesOf("etcd");
  const hosts = down.map(({ name }) => findNamed(nodes, name));
  const placed = hosts.flatMap((node) => (node ? [ref("Node", node)] : []));
  // Two members have no spare. A fenced pair gets through an update because Pacemaker shrinks it to one.
  const fenced = topology === "DualReplica";
  const excuses = hosts.map((node) => node && controlPlane.excuse("etcd", node));
  const expected = total - healthy === 1 && (healthy >= quorum || fenced || total === 1) && excuses[0];
  const who = listOf(down.map(({ name, state }) => `${name} ${state}`)) || "the rest are not";
  const tally = `${healthy} of ${total} etcd members are healthy: ${who}`;
  const effect =
    healthy > quorum
      ? "Its guard holds back every other master."
      : `Quorum is ${quorum}, so no other master can go down.`;
  return {
    code: expected ? "quorum/member-updating" : "quorum/member-down",
    severity: expected ? "note" : "blocker",
    objects: [etcdRef, ...placed],
    message: expected ? `${tally}. That is expected while ${expected}.` : `${tally}. ${effect}`,
    remedy: expected
      ? "Wait for it to come back."
      : [
          manual(
            "Restore or replace the member before updating. Start with",
            oc`-n openshift-etcd get pods -l app=etcd -o wide`,
          ),
        ],
    evidence,
    // A member that is down on no known node has nothing to explain it.
    links: total - healthy > placed.length ? { parts: (whole) => [...eachNode(whole), { operand: ["etcd"] }] } : {},
  };
}

function tooFewMembers({ total, healthy }: EtcdMembers, { topology }: Context): Found | undefined {
  if (total >= 3 || topology === "DualReplica" || topology === "SingleReplica" || topology === null) return undefined;
  const evidence = { members: total, healthy, quorum: quorumOf(total) };
  return {
    code: "quorum/too-few-members",
    severity: "blocker",
    objects: [etcdRef],
    message: `etcd has only ${count(total, "member")}, so the reboot of any master would lose quorum.`,
    remedy: [
      manual(
        "Add the missing control-plane node, and wait for its member to join",
        oc`get nodes`,
        oc`describe etcd cluster`,
      ),
    ],
    evidence,
  };
}

/** The only sign on a fenced pair, and the first elsewhere: the etcd operator takes minutes to notice. */
function masterDown(node: Node, { now }: Context): Found | undefined {
  const condition = badCondition(node, "Ready");
  if (!condition || isInFlight(node)) return undefined;
  const minutes = minutesSince(condition.lastTransitionTime, now);
  return {
    code: "quorum/master-down",
    severity: "blocker",
    objects: [ref("Node", node)],
    message: `${nameOf(node)} has been NotReady for ${duration(minutes)}, so no other master can safely go down.`,
    remedy: [manual("Bring it back or replace it. Start with", oc`describe node ${nameOf(node)}`)],
    evidence: { minutes: wholeMinutes(minutes) },
  };
}
