import page from "../../docs/checks/pools.md";
import { conditionAt, nameOf } from "../../src/cluster/meta.ts";
import { defineCheck, needsSome, ref, unknown } from "../../src/engine/check.ts";
import { undatedProgress } from "../../src/engine/progress-gaps.ts";
import { poolsToPause } from "../../src/engine/steps.ts";
import { eachNode } from "../../src/engine/subjects.ts";
import { isArbiter } from "../../src/platform/nodes/nodes.ts";
import { effectiveMaxUnavailable, membershipOf, nodesBlamedIn, poolSize } from "../../src/platform/nodes/pools.ts";
import { rolloutWaits } from "../../src/platform/progress/pools.ts";
import { manual, ocOn } from "../../src/platform/proposals.ts";
import type { Gap } from "../../src/report/report.ts";
import { explanation } from "../../src/util/wording.ts";
import { codes, type Found, type PoolState } from "./codes.ts";
import { allAtOnce, capacity, invalid, quorumRisk, unknownPace } from "./pace.ts";
import { paused, pauseFirst } from "./pauses.ts";
import { emptySelector, invalidSelector, isStranded, judgeCount, misplaced } from "./selection.ts";
import { stuckRollout } from "./stuck-rollouts.ts";

export const poolsCheck = defineCheck({
  id: "pools",
  essential: true,
  page,
  inputs: ["pools", "nodes", "configurationPolicies"],
  codes,
  run({ pools, nodes }, context) {
    if (context.topology === "External") return { skipped: "a hosted cluster has no MachineConfigPools" };
    if (pools.items.length === 0) return unknown("no pools were read", needsSome(pools));
    const memberships = nodes.items.map((node) => membershipOf(node, pools.items));
    const states = pools.items.map((pool): PoolState => {
      const members = memberships.filter((membership) => membership.pool === pool).map(({ node }) => node);
      const size = poolSize(pool, members, nodes);
      return { pool, members, size, maxUnavailable: effectiveMaxUnavailable(pool.spec.maxUnavailable, size) };
    });
    const arbiters = nodes.items.filter(isArbiter).length;
    const counts = states.map((state) => judgeCount(state, { pools, nodes }, context.now));
    const waits = rolloutWaits({ nodes, pools }, context).filter((wait) => wait.on === "pool");
    const findings = [
      ...states.flatMap((state) => [
        invalidSelector(state),
        emptySelector(state, nodes.items),
        degraded(state),
        paused(state, context),
        invalid(state),
        capacity(state, context),
        quorumRisk(state, arbiters),
        allAtOnce(state),
      ]),
      ...waits.map(stuckRollout),
      ...counts.map(({ found }) => found),
      ...poolsToPause({ pools, nodes }, context).map(pauseFirst),
      ...(pools.shortfall ? [] : memberships.filter((one) => !isStranded(one, pools.items)).map(misplaced)),
    ].filter((found) => found !== undefined);
    const summary =
      states
        .filter(({ size }) => size > 0)
        .map((state) => summarise(state, findings))
        .join("; ") || "every pool is empty";
    const isStopped = findings.some(({ code }) => code === "pools/invalid-node-selector");
    return {
      summary: isStopped ? "no pool can start a node" : summary,
      findings,
      gaps: [
        ...needsSome(pools),
        ...needsSome(nodes),
        ...counts.flatMap(({ gap }) => gap ?? []),
        ...undatedProgress(pools.input, waits),
      ],
      behindBlockers: [
        ...states.flatMap((state) => unknownPace(state, pools.input)),
        ...(isStopped ? [uncounted(pools.input)] : []),
      ],
    };
  },
});

function uncounted(input: string): Gap {
  const reason = "whether each pool counts all its nodes cannot be judged while a nodeSelector is invalid";
  return { input, reason, remedy: "Correct that selector, and run again.", decisive: true };
}

const standstills: Partial<Record<Found["code"], string>> = {
  "pools/degraded": "degraded",
  "pools/empty-node-selector": "selects no node",
  "pools/nodes-uncounted": "does not count all its nodes",
  "pools/update-stuck": "stands still",
  "pools/no-capacity": "can start no node",
  "pools/invalid-max-unavailable": "can start no node",
};

function summarise({ pool, size, maxUnavailable = 0 }: PoolState, findings: readonly Found[]): string {
  const name = nameOf(pool);
  if (pool.spec.paused) return `${name} paused`;
  const [standstill] = findings.flatMap(({ code, objects }) => (objects[0].name === name && standstills[code]) || []);
  return `${name} ${standstill ?? `${Math.min(maxUnavailable, size)} of ${size} at a time`}`;
}

function degraded({ pool }: PoolState): Found | undefined {
  const causes = pool.status.conditions.filter(({ type, status }) => type.endsWith("Degraded") && status === "True");
  if (causes.length === 0) return undefined;
  const cause = causes.find(({ type }) => type !== "Degraded") ?? conditionAt(pool, "Degraded", "True");
  const why = [cause?.reason, cause?.message].filter(Boolean).join(": ");
  return {
    code: "pools/degraded",
    severity: "blocker",
    objects: [ref("MachineConfigPool", pool)],
    message: `The ${nameOf(pool)} pool is ${cause?.type}: ${explanation({ message: why })}. No update completes while any pool is degraded, paused or not.`,
    remedy: [
      manual("Fix the node or the MachineConfig that it names", ocOn("describe", ref("MachineConfigPool", pool))),
    ],
    evidence: { conditions: causes.map(({ type }) => type), since: cause?.lastTransitionTime },
    links: { about: { node: nodesBlamedIn(causes) }, parts: eachNode },
  };
}
