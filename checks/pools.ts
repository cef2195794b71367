import page from "../docs/checks/pools.md";
import type { Node } from "../src/cluster/inputs/nodes.ts";
import { type Pool, pausedAnnotation } from "../src/cluster/inputs/pools.ts";
import { conditionAt, nameOf } from "../src/cluster/meta.ts";
import { type Cause, describeCauses, holdOf, recordOf } from "../src/cluster/pause-record.ts";
import { type Context, defineCheck, needsSome, ref, unknown } from "../src/engine/check.ts";
import { code, type Observation } from "../src/engine/codes.ts";
import type { Links } from "../src/engine/faults.ts";
import { poolsToPause } from "../src/engine/steps.ts";
import { eachNode } from "../src/engine/subjects.ts";
import { quorumOf } from "../src/platform/control-plane/etcd.ts";
import {
  isArbiter,
  isDegraded,
  isInFlight,
  isJoining,
  isWindows,
  notReadyReasons,
} from "../src/platform/nodes/nodes.ts";
import {
  effectiveMaxUnavailable,
  isDeferred,
  isRequiredForUpgrade,
  type Membership,
  membershipOf,
  nodesBlamedIn,
  patchPoolCommand,
  slotsHeld,
} from "../src/platform/nodes/pools.ts";
import { atLeast } from "../src/platform/release/versions.ts";
import type { Gap } from "../src/report/report.ts";
import { count, explanation, listOf, shell } from "../src/util/wording.ts";

type Capacity = { maxUnavailable: number; used: number; free: number; nodes: string[] };
const short: Links = { shows: ["pool-short-of-capacity"], symptomOf: ["node-unavailable"], parts: eachNode };

export const codes = {
  "pools/degraded": code<{ conditions: string[]; since?: string }>({
    shows: ["pool-degraded", "pool-stopped"],
    symptomOf: ["node-degraded"],
  }),
  "pools/paused": code<{ nodes: number }>({ shows: ["pool-stopped"] }),
  "pools/pause-first": code<{ nodes: number }>(),
  "pools/left-paused": code<{ since: string | null; causes: readonly Cause[] }>(),
  "pools/invalid-max-unavailable": code<{ maxUnavailable: Pool["spec"]["maxUnavailable"] }>(),
  "pools/no-capacity": code<Capacity>({ ...short, shows: ["pool-short-of-capacity", "pool-stopped"] }),
  "pools/capacity-reduced": code<Capacity>(short),
  "pools/master-endangers-quorum": code<{ maxUnavailable: number; members: number; quorum: number }>(),
  "pools/node-in-two-pools": code<{ pools: string[] }>(),
  "pools/node-in-no-pool": code<{ pools: string[] }>(),
  "pools/master-in-custom-pool": code<{ pools: string[] }>(),
};
type Found = Observation<typeof codes>;

export const poolsCheck = defineCheck({
  id: "pools",
  essential: true,
  page,
  inputs: ["pools", "nodes"],
  codes,
  run({ pools, nodes }, context) {
    if (context.topology === "External") return { skipped: "a hosted cluster has no MachineConfigPools" };
    if (pools.items.length === 0) return unknown("no pools were read", needsSome(pools));
    const memberships = nodes.items.map((node) => membershipOf(node, pools.items));
    const states = pools.items.map((pool): PoolState => {
      const members = memberships.filter((membership) => membership.pool === pool).map(({ node }) => node);
      const size =
        nodes.shortfall || nodes.assumedComplete ? Math.max(members.length, pool.status.machineCount) : members.length;
      return { pool, members, size, maxUnavailable: effectiveMaxUnavailable(pool.spec.maxUnavailable, size) };
    });
    const arbiters = nodes.items.filter(isArbiter).length;
    const findings = [
      ...states.flatMap((state) => [
        degraded(state),
        paused(state, context),
        invalid(state),
        capacity(state, context),
        quorumRisk(state, arbiters),
      ]),
      ...poolsToPause({ pools, nodes }, context).map(pauseFirst),
      ...(pools.shortfall ? [] : memberships.map(misplaced)),
    ].filter((found) => found !== undefined);
    const summary =
      states
        .filter(({ size }) => size > 0)
        .map((state) => summarise(state, findings))
        .join("; ") || "every pool is empty";
    const unlisted = nodes.items.length > 0 ? states.flatMap((state) => unlistedNodes(state, nodes.input)) : [];
    return {
      summary,
      findings,
      gaps: [...needsSome(pools), ...needsSome(nodes), ...unlisted],
      behindBlockers: states.flatMap((state) => unknownPace(state, pools.input)),
    };
  },
});

interface PoolState {
  pool: Pool;
  members: Node[];
  size: number;
  /** Undefined if the pool's value is invalid. */
  maxUnavailable: number | undefined;
}

const standstills: Partial<Record<Found["code"], string>> = {
  "pools/degraded": "degraded",
  "pools/no-capacity": "can start no node",
  "pools/invalid-max-unavailable": "can start no node",
};

function summarise({ pool, size, maxUnavailable = 0 }: PoolState, findings: readonly Found[]): string {
  const name = nameOf(pool);
  if (pool.spec.paused) return `${name} paused`;
  const [standstill] = findings.flatMap(({ code, objects }) => (objects[0].name === name && standstills[code]) || []);
  return `${name} ${standstill ?? `${Math.min(maxUnavailable, size)} of ${size} at a time`}`;
}

function unlistedNodes({ pool, members, size }: PoolState, input: string): Gap[] {
  if (size === members.length) return [];
  const reason = `the ${nameOf(pool)} pool counts ${count(size, "node")}, but the files hold ${members.length} of them`;
  return [{ input, reason, remedy: "Save every node: oc get nodes -o json > nodes.json", decisive: true }];
}

function unknownPace({ pool, size, maxUnavailable }: PoolState, input: string): Gap[] {
  if (maxUnavailable !== undefined || size === 0) return [];
  const reason = `the ${nameOf(pool)} pool's capacity cannot be judged without a valid maxUnavailable`;
  return [{ input, reason, remedy: patchPoolCommand(nameOf(pool), { maxUnavailable: 1 }), decisive: true }];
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
    remedy: shell`Fix the node or the MachineConfig that it names: oc describe machineconfigpool ${nameOf(pool)}`,
    evidence: { conditions: causes.map(({ type }) => type), since: cause?.lastTransitionTime },
    links: { about: { node: nodesBlamedIn(causes) }, parts: eachNode },
  };
}

function paused({ pool, size }: PoolState, { version, controlPlaneOnly, update }: Context): Found | undefined {
  const required = isRequiredForUpgrade(pool);
  if (!pool.spec.paused || (size === 0 && !required)) return undefined;
  if (
    !required &&
    pausedAnnotation in pool.metadata.annotations &&
    (pool.metadata.managedFields.length === 0 || holdOf(pool) === "own")
  )
    return leftPaused(pool);
  const certificates = atLeast(version, 4, 13)
    ? ""
    : " On this release a pause also withholds the rotated kubelet CA, which breaks logs and exec.";
  if (!required && controlPlaneOnly && update.target && !certificates) return undefined;
  const effect = required
    ? "The update cannot complete until it has rolled."
    : `The update will complete without its ${count(size, "node")}, which stay on the old release.`;
  return {
    code: "pools/paused",
    severity: required ? "blocker" : "warning",
    objects: [ref("MachineConfigPool", pool)],
    message: `The ${nameOf(pool)} pool is paused. ${effect}${certificates}`,
    remedy: `${required ? "Unpause it" : "Unless that is the plan, unpause it"}: ${patchPoolCommand(nameOf(pool), { paused: false })}`,
    evidence: { nodes: size },
  };
}

function pauseFirst(pool: Pool): Found {
  return {
    code: "pools/pause-first",
    severity: "note",
    objects: [ref("MachineConfigPool", pool)],
    message: `The ${nameOf(pool)} pool is to be paused before the first hop, or its nodes reboot in both.`,
    remedy: patchPoolCommand(nameOf(pool), { paused: true }),
    evidence: { nodes: pool.status.machineCount },
  };
}

/** `oc get` leaves the managed fields out, so in saved state the annotation alone has to tell. */
function leftPaused(pool: Pool): Found {
  const record = recordOf(pool);
  const why = record ? ` at ${record.time}, for ${describeCauses(record.causes)}` : "";
  return {
    code: "pools/left-paused",
    severity: "warning",
    objects: [ref("MachineConfigPool", pool)],
    message: `The guard paused the ${nameOf(pool)} pool${why}, and it is still paused. An update would complete without its nodes.`,
    remedy: shell`Once the cause is fixed: oc upgrade-preflight resume ${nameOf(pool)}`,
    evidence: { since: record?.time ?? null, causes: record?.causes ?? [] },
  };
}

function invalid({ pool, size, maxUnavailable }: PoolState): Found | undefined {
  if (maxUnavailable !== undefined) return undefined;
  const value = pool.spec.maxUnavailable;
  return {
    code: "pools/invalid-max-unavailable",
    severity: size > 0 && !isDeferred(pool) ? "blocker" : "warning",
    objects: [ref("MachineConfigPool", pool)],
    message: `The ${nameOf(pool)} pool has maxUnavailable ${JSON.stringify(value)}, with which no node ever starts. It takes a whole number without quotes, or a whole percentage.`,
    remedy: patchPoolCommand(nameOf(pool), { maxUnavailable: /^[1-9]\d*$/.test(String(value)) ? Number(value) : 1 }),
    evidence: { maxUnavailable: value },
  };
}

function capacity({ pool, members, maxUnavailable }: PoolState, { now }: Context): Found | undefined {
  // A node that is updating or joining gives its slot back by itself.
  const holders = members.filter((node) => slotsHeld(node, pool) > 0 && !isInFlight(node) && !isJoining(node, now));
  const [first] = holders;
  if (maxUnavailable === undefined || !first) return undefined;
  const held = holders.reduce((sum, node) => sum + slotsHeld(node, pool), 0);
  const free = maxUnavailable - held;
  const named = listOf(holders.map((node) => `${nameOf(node)} (${whyHeld(node)})`));
  const use = `${named} ${holders.length === 1 ? "uses" : "use"} ${free > 0 ? held : "all"} of its maxUnavailable of ${maxUnavailable}`;
  const cordonedOnly = holders.filter((node) => whyHeld(node) === "cordoned").map((node) => shell`${nameOf(node)}`);
  const deferred = isDeferred(pool);
  return {
    code: free > 0 ? "pools/capacity-reduced" : "pools/no-capacity",
    severity: free > 0 || deferred ? "warning" : "blocker",
    objects: [ref("MachineConfigPool", pool), ...holders.map((node) => ref("Node", node))],
    message:
      free > 0
        ? `The ${nameOf(pool)} pool can update only ${count(free, "node")} at a time: ${use}.`
        : `The ${nameOf(pool)} pool would start no node${deferred ? " once unpaused" : ""}, and report no error: ${use}.`,
    remedy:
      cordonedOnly.length === holders.length
        ? `oc adm uncordon ${cordonedOnly.join(" ")}`
        : shell`Bring those nodes back into service, or remove them. Start with: oc describe node ${nameOf(first)}`,
    evidence: { maxUnavailable, used: held, free: Math.max(0, free), nodes: holders.map(nameOf) },
  };
}

function whyHeld(node: Node): string {
  return [...notReadyReasons(node), ...(isDegraded(node) ? ["degraded"] : [])].join(", ") || "never configured";
}

function quorumRisk({ pool, size, maxUnavailable = 0 }: PoolState, arbiters: number): Found | undefined {
  const members = size + arbiters;
  const atOnce = Math.min(maxUnavailable, size);
  if (nameOf(pool) !== "master" || atOnce <= Math.max(1, members - quorumOf(members))) return undefined;
  return {
    code: "pools/master-endangers-quorum",
    severity: "blocker",
    objects: [ref("MachineConfigPool", pool)],
    message: `The master pool would take ${atOnce} masters at once, and etcd needs ${quorumOf(members)} of its ${members} members. Nothing clamps this value; only the guards' PodDisruptionBudgets would keep quorum.`,
    remedy: patchPoolCommand(nameOf(pool), { maxUnavailable: 1 }),
    evidence: { maxUnavailable, members, quorum: quorumOf(members) },
  };
}

function misplaced({ node, pool, customPools }: Membership): Found | undefined {
  const name = nameOf(node);
  const objects: Found["objects"] = [ref("Node", node), ...customPools.map((each) => ref("MachineConfigPool", each))];
  const evidence = { pools: customPools.map(nameOf) };
  const relabel = shell`Change its role labels: oc get node ${name} --show-labels`;
  if (customPools.length > 1) {
    const message = `${name} matches the custom pools ${listOf(evidence.pools)}. It is in no pool's counts, and would never be updated, with no error.`;
    const remedy = `Leave it in one pool. ${relabel}`;
    return { code: "pools/node-in-two-pools", severity: "blocker", objects, message, remedy, evidence };
  }
  if (!pool && !isWindows(node)) {
    const message = `${name} matches no pool, so the update would leave it on the old release.`;
    const remedy = shell`oc label node ${name} node-role.kubernetes.io/worker=`;
    return { code: "pools/node-in-no-pool", severity: "warning", objects, message, remedy, evidence };
  }
  if (!pool || nameOf(pool) !== "master" || customPools.length === 0) return undefined;
  const message = `${name} also matches the ${listOf(evidence.pools)} pool, which is ignored: it is updated as a master.`;
  return { code: "pools/master-in-custom-pool", severity: "note", objects, message, remedy: relabel, evidence };
}
