// The output of etcdctl that must-gather saves in etcd_info.
import * as z from "zod";
import { flag, list, optional, text } from "../../cluster/fields.ts";
import type { EtcdInfo } from "../../cluster/inputs/etcd-info.ts";
import type { EtcdMemberMetrics } from "../../cluster/inputs/metrics.ts";
import type { SavedExtra } from "./saved-state.ts";

// IDs are 64 bits, and parsing rounds them, alike in each file. They are only compared, and never shown.
const id = optional(z.number());
const bytes = optional(z.number());

const memberList = z.object({
  members: z.array(
    z.object({ ID: id, name: text, peerURLs: list(z.string()), clientURLs: list(z.string()), isLearner: flag }),
  ),
});
const endpointHealth = z.array(z.object({ endpoint: text, health: flag }));
const endpointStatus = z.array(
  z.object({ Endpoint: text, Status: z.object({ dbSize: bytes, dbSizeInUse: bytes, dbSizeQuota: bytes }) }),
);
const alarmList = z.object({ alarms: list(z.object({ memberID: id, alarm: z.union([z.number(), z.string()]) })) });

const alarmNames: Readonly<Record<number, string>> = { 1: "NOSPACE", 2: "CORRUPT" };

function part<T>(files: readonly SavedExtra[], name: SavedExtra["extra"], schema: z.ZodType<T>): T | undefined {
  return schema.safeParse(files.findLast(({ extra }) => extra === name)?.value).data;
}

export function etcdInfoIn(files: readonly SavedExtra[]): EtcdInfo {
  const listed = part(files, "member_list", memberList)?.members ?? [];
  // Older releases also list a unixs:// address for each member, which never answers.
  const health = part(files, "endpoint_health", endpointHealth)?.filter(({ endpoint }) => /^https?:/.test(endpoint));
  const voters = listed.filter(({ isLearner }) => !isLearner);
  const members = voters.flatMap(({ name, peerURLs, clientURLs }): EtcdInfo["members"] => {
    if (!name) return [{ name: peerURLs[0]?.replace(/^.*\/\/|:\d+$/g, "") ?? "a member", state: "has not started" }];
    const answers = health?.filter(({ endpoint }) => clientURLs.includes(endpoint)) ?? [];
    return answers.length > 0
      ? [{ name, state: answers.some((one) => one.health) ? "is healthy" : "is unhealthy" }]
      : [];
  });
  const alarms = (part(files, "alarm_list", alarmList)?.alarms ?? []).map(({ memberID, alarm }) => ({
    member: listed.find(({ ID }) => ID === memberID)?.name || "a member",
    alarm: typeof alarm === "number" ? (alarmNames[alarm] ?? `number ${alarm}`) : alarm,
  }));
  return { members: members.length === voters.length ? members : [], alarms };
}

export function etcdSizesIn(files: readonly SavedExtra[]): Partial<EtcdMemberMetrics>[] {
  const members = part(files, "member_list", memberList)?.members ?? [];
  return (part(files, "endpoint_status", endpointStatus) ?? []).flatMap(({ Endpoint, Status }) => {
    const member = members.find(({ clientURLs }) => clientURLs.includes(Endpoint));
    const sizes = { databaseBytes: Status.dbSize, inUseBytes: Status.dbSizeInUse, quotaBytes: Status.dbSizeQuota };
    return member ? [{ pod: `etcd-${member.name}`, ...sizes }] : [];
  });
}
