import type { EtcdInfo } from "../../cluster/inputs/etcd-info.ts";
import type { ClusterOperator, StaticPodOperator } from "../../cluster/inputs/operators.ts";
import { type Condition, conditionAt, conditionOf } from "../../cluster/meta.ts";

export const etcdRef = { kind: "Etcd", name: "cluster" };

export interface EtcdMembers {
  total: number;
  healthy: number;
  down: { name: string; state: string }[];
}

export function quorumOf(members: number): number {
  return Math.floor(members / 2) + 1;
}

/** The ClusterOperator stays Available with a member down; only its merged message tells. */
function mergedLine(merged: Condition | undefined, type: string): string | undefined {
  return merged?.message
    .split("\n")
    .find((line) => line.startsWith(`${type}: `))
    ?.slice(type.length + 2);
}

export function etcdMembers(etcd?: StaticPodOperator, operator?: ClusterOperator): EtcdMembers | undefined {
  const report = (mergedInto: string): string | undefined => {
    const type = `EtcdMembers${mergedInto}`;
    const own = etcd && conditionOf(etcd, type);
    return own ? own.message : mergedLine(operator && conditionOf(operator, mergedInto), type);
  };
  // On a fenced pair the first is forced to look healthy, and only the second names a lost member.
  const reports = [report("Available")];
  if (!etcd || conditionAt(etcd, "EtcdMembersDegraded", "True")) reports.push(report("Degraded"));
  return reports.flatMap((message) => parseMembers(message ?? "") ?? []).sort((a, b) => a.healthy - b.healthy)[0];
}

/** The operator takes minutes to notice a lost member, so etcd's own word counts where it is worse or stands alone. */
export function withOwnAccount(reported: EtcdMembers | undefined, info: EtcdInfo | undefined): EtcdMembers | undefined {
  if (!info?.members.length) return reported;
  const down = info.members.filter(({ state }) => state !== "is healthy");
  const own = { total: info.members.length, healthy: info.members.length - down.length, down };
  return reported && reported.total - reported.healthy >= down.length ? reported : own;
}

function parseMembers(message: string): EtcdMembers | undefined {
  const [, healthy, total] = /(?:(\d+) of )?(\d+) members are available/.exec(message) ?? [];
  if (!total) return undefined;
  const down = [...message.matchAll(/, (?:NAME-PENDING-)?([^\s,]+) (is unhealthy|has not started)/g)];
  return {
    total: Number(total),
    healthy: Number(healthy ?? total),
    down: down.map(([, name = "", state = ""]) => ({ name, state })),
  };
}

/** The operator's query of the members failed, so what it says of them is old. */
export function memberQueryFault(etcd?: StaticPodOperator, operator?: ClusterOperator): string | undefined {
  const type = "EtcdMembersControllerDegraded";
  if (etcd) return conditionAt(etcd, type, "True")?.message;
  return mergedLine(operator && conditionAt(operator, "Degraded", "True"), type);
}
