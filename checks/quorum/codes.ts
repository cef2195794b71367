import { code, type Observation } from "../../src/engine/codes.ts";
import type { Fault } from "../../src/engine/faults.ts";
import { eachNode } from "../../src/engine/subjects.ts";

type Members = { members: number; healthy: number; quorum: number };
type Guard = { node: string; reason: string; minutes: number | null };
type Database = { databaseBytes: number; inUseBytes: number | null; quotaBytes: number };
type Counts = { disruptionsAllowed: number; currentHealthy: number; desiredHealthy: number };

const etcd = { operand: ["etcd"] };
const guardDown: Fault[] = ["guard-down", "guard-pod-down", "guard-budget-unsound"];
const operandDown: Fault[] = ["revision-unsettled", "static-pod-down", "member-down"];

export const codes = {
  "quorum/member-down": code<Members>({
    about: etcd,
    parts: eachNode,
    shows: ["member-down", "operand-down", "etcd-lacks-member"],
    symptomOf: ["node-not-ready", "revision-unsettled", "static-pod-down"],
  }),
  "quorum/member-updating": code<Members>(),
  "quorum/too-few-members": code<Members>(),
  "quorum/master-down": code<{ minutes: number | null }>({ symptomOf: ["node-not-ready"] }),
  "quorum/single-master": code<{ members: 1 }>(),
  "quorum/guard-not-ready": code<Guard>({ shows: guardDown, symptomOf: ["node-failing", ...operandDown] }),
  "quorum/guard-missing": code<Guard>({
    shows: guardDown,
    symptomOf: ["node-failing", "node-cordoned", ...operandDown],
  }),
  "quorum/guard-updating": code<Guard>(),
  "quorum/guard-budget-closed": code<Counts>({ shows: ["guard-budget-unsound"] }),
  "quorum/guard-budget-missing": code({ shows: ["guard-budget-unsound"] }),
  "quorum/etcd-alarm": code<{ alarm: string; members: string[] }>(),
  "quorum/database-near-quota": code<Database>({ about: etcd, shows: ["etcd-near-quota"] }),
  "quorum/slow-disk": code<{ fsyncSeconds: number | null; commitSeconds: number | null }>({
    shows: ["etcd-slow-disk"],
  }),
  "quorum/take-backup": code<{ minutes: number | null; reminder: true }>(),
};
export type Found = Observation<typeof codes>;
