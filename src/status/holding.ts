// Of all that the checks find, what holds the update now. Most blockers are about a step that it has yet to reach.
import type { codes as versionCodes } from "../../checks/cluster-version/codes.ts";
import { type codes as drainCodes, stallCodes } from "../../checks/drains/codes.ts";
import type { codes as nodeCodes } from "../../checks/nodes/codes.ts";
import type { codes as operatorCodes } from "../../checks/operators.ts";
import type { codes as poolCodes } from "../../checks/pools/codes.ts";
import { nameOf } from "../cluster/meta.ts";
import { isDrainRequested, isPastDrain } from "../platform/nodes/nodes.ts";
import { membershipOf, runsConfigOf } from "../platform/nodes/pools.ts";
import type { NodeWait, PoolWait } from "../platform/progress/pools.ts";
import type { ReleaseWait } from "../platform/progress/release.ts";
import type { ProgressInputs } from "../platform/progress/wait.ts";
import type { Finding } from "../report/report.ts";

export type Wait = ReleaseWait | NodeWait | PoolWait;
type Code = keyof (typeof versionCodes &
  typeof drainCodes &
  typeof nodeCodes &
  typeof operatorCodes &
  typeof poolCodes);

/** Blockers of these codes stop a step, if they name that object or none is given. */
type Stop = [codes: readonly Code[], kind?: string, name?: string];

const refusals: Code[] = ["cluster-version/invalid", "cluster-version/request-refused"];
const ofRelease: Code[] = ["cluster-version/operator-stopped", "cluster-version/update-stuck"];
const ofDrain: Code[] = [...Object.values(stallCodes), "drains/eviction-denied"];
const ofSelectors: Code[] = ["pools/invalid-node-selector", "pools/empty-node-selector"];
const ofPool: Code[] = [
  "pools/degraded",
  "pools/invalid-max-unavailable",
  "pools/no-capacity",
  "pools/nodes-uncounted",
  "pools/update-stuck",
];

/** The most basic first. */
function stopsOf(wait: Wait): Stop[] {
  switch (wait.on) {
    case "request":
      return [[[...refusals, ...ofRelease]]];
    case "manifest":
      return [[[...ofRelease, "cluster-version/failing"]]];
    case "operator": {
      const name = nameOf(wait.operator);
      const degradedPools: Stop[] = name === "machine-config" ? [[["pools/degraded"]]] : [];
      const faults: Stop = [["operators/unavailable", "operators/degraded"], "ClusterOperator", name];
      return [...degradedPools, faults, [[...ofRelease, "cluster-version/failing"]]];
    }
    case "pool":
      return [[ofPool, "MachineConfigPool", nameOf(wait.pool)]];
    case "node": {
      const drain = isDraining(wait) ? ofDrain : [];
      return [[[...drain, "nodes/degraded", "nodes/not-ready", "nodes/update-stuck"], "Node", nameOf(wait.node)]];
    }
  }
}

export function isDraining({ node, step }: NodeWait): boolean {
  return step === "draining" || (step === "degraded" && isDrainRequested(node) && !isPastDrain(node));
}

export function blockersOf(wait: Wait, findings: readonly Finding[]): Finding[] {
  // Nothing retries such a request, however little it endangers.
  const ignored = wait.on === "request" ? withCodes(findings, ["cluster-version/request-ignored"]) : [];
  return [...ignored, ...stopsOf(wait).flatMap((stop) => matching(stop, findings))];
}

function withCodes(findings: readonly Finding[], codes: readonly Code[]): Finding[] {
  return codes.flatMap((code) => findings.filter((finding) => finding.code === code));
}

function matching([codes, kind, name]: Stop, findings: readonly Finding[]): Finding[] {
  return withCodes(findings, codes).filter(
    ({ severity, objects }) =>
      severity === "blocker" && (!kind || objects.some((object) => object.kind === kind && object.name === name)),
  );
}

/** A faulty selector leaves nodes behind while their pools read as Updated, so there is no wait to show it. */
function leftBehind({ nodes, pools }: ProgressInputs, findings: readonly Finding[]): Finding[] {
  const isBehind =
    pools.items.some(({ spec, status }) => !spec.paused && spec.configuration.name !== status.configuration.name) ||
    nodes.items.some((node) => {
      const { pool } = membershipOf(node, pools.items);
      return pool && !pool.spec.paused && !runsConfigOf(pool, node);
    });
  return isBehind ? matching([ofSelectors], findings) : [];
}

/** Each comes after its causes. */
export function holdingOf(waits: readonly Wait[], inputs: ProgressInputs, findings: readonly Finding[]): Finding[] {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const seen = new Set<Finding>();
  const withCauses = (finding: Finding | undefined): Finding[] => {
    if (!finding || seen.has(finding)) return [];
    seen.add(finding);
    return [...finding.causedBy.flatMap((id) => withCauses(byId.get(id))), finding];
  };
  return [...leftBehind(inputs, findings), ...waits.flatMap((wait) => blockersOf(wait, findings))].flatMap(withCauses);
}
