// etcd's size and its disks, where there are metrics.

import { type EtcdMemberMetrics, syncWindowMinutes } from "../../src/cluster/inputs/metrics.ts";
import type { Node } from "../../src/cluster/inputs/nodes.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import type { Reading, Shortfall } from "../../src/cluster/reading.ts";
import type { RawGap } from "../../src/engine/fixes.ts";
import { manual } from "../../src/engine/fixes.ts";
import { etcdRef } from "../../src/platform/control-plane/etcd.ts";
import { oc } from "../../src/platform/oc.ts";
import { behaves } from "../../src/platform/release/versions.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { excerpt, listOf, size } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

// The thresholds of OpenShift's alerts etcdDatabaseQuotaLowSpace, etcdHighFsyncDurations and etcdHighCommitDurations.
const large = 0.75;
const nearlyFull = 0.95;
const slowFsyncSeconds = 0.5;
const slowCommitSeconds = (version: string | null): number => (behaves(version, "toleratesSlowerCommits") ? 0.5 : 0.25);

/** For a must-gather, which has sizes and no quota. */
const stockQuotaBytes = 8 * 2 ** 30;

export function judgeDatabase(
  members: readonly EtcdMemberMetrics[],
  nodes: readonly Node[],
  version: string | null,
): Found[] {
  return [nearQuota(members), ...members.map((member) => slowDisk(member, nodes, version))].flatMap(
    (found) => found ?? [],
  );
}

export function databaseGaps({ input, items, shortfall, absent }: Reading<EtcdMemberMetrics>): RawGap[] {
  const hasSizes = items.some(({ databaseBytes }) => databaseBytes !== undefined);
  const hasSpeeds = items.some(({ fsyncSeconds, commitSeconds }) => (fsyncSeconds ?? commitSeconds) !== undefined);
  if (absent || (hasSizes && hasSpeeds && !shortfall)) return [];
  const { reason, remedy, endsInCommand, denied, unsaved }: Shortfall = shortfall ?? {
    reason: "there are no samples",
    remedy: "On the live cluster, look at etcd in the web console, under Observe > Targets.",
  };
  return [
    {
      input,
      reason: `etcd's ${hasSizes ? "" : "size and "}speed, as ${reason}`,
      remedy,
      endsInCommand,
      denied,
      unsaved,
      decisive: false,
    },
  ];
}

function labelOf({ pod, instance }: EtcdMemberMetrics): string {
  return excerpt(pod || instance);
}

function podOf({ pod }: EtcdMemberMetrics): ObjectRef[] {
  return pod ? [{ kind: "Pod", namespace: "openshift-etcd", name: pod }] : [];
}

function shareOf({ databaseBytes = 0, quotaBytes }: EtcdMemberMetrics): number {
  return databaseBytes / (quotaBytes || stockQuotaBytes);
}

/** One member at its quota raises the alarm for all, so the fullest decides. */
function nearQuota(members: readonly EtcdMemberMetrics[]): Found | undefined {
  const over = members.filter((member) => shareOf(member) > large).sort((a, b) => shareOf(b) - shareOf(a));
  const [fullest] = over;
  if (!fullest) return undefined;
  const { databaseBytes = 0, inUseBytes, quotaBytes } = fullest;
  const quota = quotaBytes || stockQuotaBytes;
  const isMostlyData = inUseBytes !== undefined && inUseBytes / quota > large;
  const inUse = inUseBytes === undefined ? "" : `, of which ${size(inUseBytes)} is in use`;
  const showMembers = oc`-n openshift-etcd exec ${fullest.pod || "etcd-NODE"} -c etcdctl -- etcdctl endpoint status -w table`;
  return {
    code: "quorum/database-near-quota",
    severity: quotaBytes && shareOf(fullest) > nearlyFull ? "blocker" : "warning",
    objects: [etcdRef, ...over.flatMap(podOf)],
    message: `The database of ${labelOf(fullest)} is ${size(databaseBytes)}${inUse}: ${Math.floor(shareOf(fullest) * 100)}% of ${quotaBytes ? "its" : "the stock"} quota of ${size(quota)}. At the quota the cluster takes no more writes, and an update makes many.`,
    remedy: isMostlyData
      ? [
          {
            ...manual("Delete objects that are not needed, then defragment. To see which kinds are many"),
            pipeline: [oc`get --raw /metrics`, ["grep", "^apiserver_storage_objects"]],
          },
        ]
      : [manual("Defragment the members one at a time, the leader last. To find it", showMembers)],
    evidence: { databaseBytes, inUseBytes: inUseBytes ?? null, quotaBytes: quota },
  };
}

function slowDisk(member: EtcdMemberMetrics, nodes: readonly Node[], version: string | null): Found | undefined {
  const { fsyncSeconds, commitSeconds } = member;
  const over = (what: string, seconds = 0, limit = 0): string[] =>
    seconds > limit ? [`${Math.round(seconds * 1000)} ms to ${what} (limit ${limit * 1000})`] : [];
  const slow = [
    ...over("sync its log", fsyncSeconds, slowFsyncSeconds),
    ...over("commit", commitSeconds, slowCommitSeconds(version)),
  ];
  if (slow.length === 0) return undefined;
  const node = nodes.map(nameOf).find((name) => member.pod === `etcd-${name}`);
  return {
    code: "quorum/slow-disk",
    qualifier: node ? undefined : labelOf(member),
    severity: "warning",
    objects: node ? [{ kind: "Node", name: node }, etcdRef, ...podOf(member)] : [etcdRef, ...podOf(member)],
    message: `${labelOf(member)} took ${listOf(slow)}, at the 99th percentile of the last ${syncWindowMinutes} min. An update pulls images onto that disk, and quorum rests on the member while another is down.`,
    remedy: "Give the master a faster disk, move etcd to a disk of its own, or stop what else is writing to it.",
    evidence: { fsyncSeconds: fsyncSeconds ?? null, commitSeconds: commitSeconds ?? null },
  };
}
