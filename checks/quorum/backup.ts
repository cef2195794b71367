import { conditionAt, findNamed, minutesSince, nameOf } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, wholeMinutes } from "../../src/engine/check.ts";
import { manual } from "../../src/engine/fixes.ts";
import { etcdRef } from "../../src/platform/control-plane/etcd.ts";
import { badCondition, isMaster } from "../../src/platform/nodes/nodes.ts";
import { oc } from "../../src/platform/oc.ts";
import { duration } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

const recentMinutes = 24 * 60;

type BackupInputs = Pick<Inputs, "etcdBackups" | "operators" | "nodes">;

/** Most backups leave no trace in the cluster, so finding none is a reminder, and neither a warning nor a gap. */
export function judgeBackup(inputs: BackupInputs, context: Context): { summary: string; reminder?: Found } {
  const minutes = minutesSinceBackup(inputs, context.now);
  if (minutes < recentMinutes) return { summary: `backed up ${duration(minutes)} ago` };
  if (context.presentOnly || context.update.target?.stage === "under-way") return { summary: "" };

  const master = inputs.nodes.items.find((node) => isMaster(node) && !badCondition(node, "Ready"));
  const command = oc`debug --as-root node/${master ? nameOf(master) : "MASTER"} -- chroot /host /usr/local/bin/cluster-backup.sh /home/core/assets/backup`;
  const known = Number.isFinite(minutes);
  const seen = known ? `The last etcd backup seen is ${duration(minutes)} old` : "No etcd backup was seen";
  const reminder: Found = {
    code: "quorum/take-backup",
    severity: "note",
    reminder: true,
    objects: [etcdRef],
    message: `${seen}.`,
    remedy: [manual("Take one, and copy it off the node", command)],
    evidence: { minutes: wholeMinutes(minutes), reminder: true },
  };
  return { summary: "", reminder };
}

/** The etcd operator records the backup that it takes before a minor update to 4.14, and those asked for by EtcdBackup. */
function minutesSinceBackup({ etcdBackups, operators }: BackupInputs, now: number): number {
  const operator = findNamed(operators.items, "etcd");
  const records = [
    operator && conditionAt(operator, "RecentBackup", "True"),
    ...etcdBackups.items.map(
      (backup) => conditionAt(backup, "BackupCompleted", "True") ?? conditionAt(backup, "Completed", "True"),
    ),
  ];
  return Math.min(...records.map((record) => minutesSince(record?.lastTransitionTime, now)));
}
