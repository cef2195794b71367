import page from "../../docs/checks/verify-pools.md";
import type { Node } from "../../src/cluster/inputs/nodes.ts";
import type { Pool } from "../../src/cluster/inputs/pools.ts";
import { conditionAt, nameOf } from "../../src/cluster/meta.ts";
import { holdOf } from "../../src/cluster/pause-record.ts";
import { needsSome, ref, refsNamed, unknown } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import { manual, type Proposal } from "../../src/engine/fixes.ts";
import { configuredPoolOf, isDone, isJoining, machineConfigNote } from "../../src/platform/nodes/nodes.ts";
import { hasNewConfig, membershipOf, poolChange, runsConfigOf } from "../../src/platform/nodes/pools.ts";
import { oc } from "../../src/platform/oc.ts";
import { groupBy } from "../../src/util/collections.ts";
import { count, explanation, listOf } from "../../src/util/wording.ts";
import { defineVerifyCheck, summaryOf } from "./define.ts";

type Evidence = { nodes: number; behind: number };
const codes = {
  "verify-pools/paused": code<Evidence & { pausedBefore: boolean }>(),
  "verify-pools/not-updated": code<Evidence>(),
  "verify-pools/degraded": code<Evidence & { error: string }>(),
  "verify-pools/no-pool": code<{ config: string }>(),
};
type Found = Observation<typeof codes>;

export const poolsCheck = defineVerifyCheck({
  id: "verify-pools",
  essential: true,
  page,
  inputs: ["pools", "nodes"],
  codes,
  run({ pools, nodes }, { before, topology, now }) {
    if (topology === "External") return { skipped: "does not apply: a hosted cluster has no MachineConfigPools" };
    const gaps = [...needsSome(pools), ...needsSome(nodes)];
    if (pools.items.length === 0) return unknown("no pools were read", gaps);
    const joined = nodes.items.filter((node) => !isJoining(node, now));
    const members = groupBy(joined, (node) => membershipOf(node, pools.items).pool);
    const findings = pools.items.flatMap(
      (pool) => judge(pool, members.get(pool) ?? [], before?.pausedPools.has(nameOf(pool)) ?? false) ?? [],
    );
    // One that the operator never configured, such as a Windows node, is not its to update.
    const strays = pools.shortfall ? [] : (members.get(undefined) ?? []).filter(configuredPoolOf);
    const among = count(pools.items.length, "pool");
    const lost = strays.length > 0 ? `; ${count(strays.length, "node")} in no pool` : "";
    const whole = `${among} updated${findings.length === 0 ? ", none paused" : ""}`;
    return {
      summary: summaryOf(findings, gaps, { whole, among, troubles: "paused, degraded or behind" }) + lost,
      findings: [...findings, ...strays.map(poolless)],
      gaps,
    };
  },
});

function poolless(node: Node): Found {
  return {
    code: "verify-pools/no-pool",
    severity: "blocker",
    objects: [ref("Node", node)],
    message: `Node ${nameOf(node)} is in no pool, so the update has passed it by.`,
    remedy: [manual("Label it so that at most one custom pool selects it", oc`get node ${nameOf(node)} --show-labels`)],
    evidence: { config: machineConfigNote(node, "currentConfig") },
  };
}

function judge(pool: Pool, members: readonly Node[], pausedBefore: boolean): Found | undefined {
  const name = nameOf(pool);
  const isCurrent = (node: Node): boolean => isDone(node) && runsConfigOf(pool, node);
  const behind = members.filter((node) => !isCurrent(node)).map(nameOf);
  // Its status stays behind until its nodes are Ready too, so it counts only where no node speaks.
  const isBehind =
    behind.length > 0 || (members.length === 0 && Boolean(pool.status.machineCount) && hasNewConfig(pool));
  const objects: Found["objects"] = [ref("MachineConfigPool", pool), ...refsNamed("Node", behind)];
  const evidence = { nodes: members.length, behind: behind.length };
  const which = behind.length > 0 ? `${behind.length} of ${count(members.length, "node")}` : "its nodes";
  const lag = `${which} not updated${behind.length > 0 ? `: ${listOf(behind, 3)}` : ""}`;

  if (pool.spec.paused) {
    const unpause: Proposal =
      holdOf(pool) === "own"
        ? manual("Once its cause is fixed, resume it", oc`upgrade-preflight resume ${name}`)
        : {
            title: isBehind ? "Unpause it, which reboots them" : "Unpause it",
            risk: "manual",
            changes: [poolChange(pool, "paused", false)],
            stays: true,
          };
    return {
      code: "verify-pools/paused",
      severity: pausedBefore && !isBehind ? "note" : "blocker",
      objects,
      message: `The ${name} pool is ${pausedBefore ? "paused, as it was before" : "still paused"}${isBehind ? `, with ${lag}` : ""}.`,
      remedy: [unpause],
      evidence: { ...evidence, pausedBefore },
      ...(pausedBefore && !isBehind && { reminder: true }),
    };
  }
  const degraded = ["NodeDegraded", "RenderDegraded", "Degraded"]
    .map((type) => conditionAt(pool, type, "True"))
    .find(Boolean);
  if (!degraded && !isBehind) return undefined;
  const remedy = [manual("See what holds it", oc`upgrade-preflight status`)];
  const found = { severity: "blocker", objects, remedy } as const;
  if (!degraded)
    return { ...found, code: "verify-pools/not-updated", message: `The ${name} pool has ${lag}.`, evidence };
  const error = explanation(degraded);
  const message = `The ${name} pool is degraded: ${error}.`;
  return { ...found, code: "verify-pools/degraded", message, evidence: { ...evidence, error } };
}
