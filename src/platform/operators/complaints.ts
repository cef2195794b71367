// An operator merges its controllers' messages into one condition, a line each.
import type { Node } from "../../cluster/inputs/nodes.ts";
import type { Pool } from "../../cluster/inputs/pools.ts";
import { type Condition, conditionAt, nameOf } from "../../cluster/meta.ts";
import { groupBy } from "../../util/collections.ts";
import { missingPodsIn } from "../control-plane/static-pods.ts";

/** What one controller blames. */
export interface Complaint {
  nodes: readonly Node[];
  pools: readonly Pool[];
  /** NAMESPACE/NAME of a ClusterServiceVersion, or a ClusterExtension's name. */
  addons: string[];
  /** The operator's own pods, which it does not name. */
  blamesPods: boolean;
}

function linesOf(condition: Condition | undefined): string[] {
  return (condition?.message ?? "").split("\n").filter((line) => line.trim() !== "");
}

/** Every line, as the cause often comes last. But a static pod that never started explains the rest. */
export function wholeComplaint(condition: Condition): string {
  const lines = [...new Set(linesOf(condition))];
  const clauses = lines.map((line) => line.trim().replace(/(?<!\.)[.;,]$/, ""));
  return (
    lines.find((line) => missingPodsIn(line).length > 0) ??
    clauses.join("; ").replaceAll(":; ", ": ").replaceAll("; )", ")")
  );
}

export function complaintsIn(
  condition: Condition | undefined,
  nodes: readonly Node[],
  pools: readonly Pool[],
): Complaint[] {
  // The image registry's operator also lists the part that is well.
  const lines = linesOf(condition).filter((line) => !line.endsWith(": The registry is ready"));
  const byController = groupBy(lines, (line) => /^\w+(Degraded|Available|Progressing|Upgradeable):/.exec(line)?.[0]);
  return [...byController.values()].flatMap((own): Complaint[] => {
    const text = own.join("\n");
    // The machine-config operator names the pool in its errors, but not when it refuses an update for one.
    if (text.includes("pools are updating")) {
      const updating = pools.filter((pool) => conditionAt(pool, "Updating", "True"));
      return updating.map((pool) => ({ nodes: [], pools: [pool], addons: [], blamesPods: false }));
    }
    const isBlamed = (pool: Pool): boolean =>
      text.includes("pools are degraded") || text.toLowerCase().includes(`pool ${nameOf(pool)} `);
    const blamed = { nodes: nodes.filter((node) => mentions(text, nameOf(node))), pools: pools.filter(isBlamed) };
    const addons = text.match(/[a-z0-9][a-z0-9-]*\/[\w.+-]*\w|(?<=ClusterExtension ")[^"]+/g) ?? [];
    const speaksOfPods = /instances|replicas|pods?\b|deployment|daemonset|statefulset/i.test(text);
    return [{ ...blamed, addons, blamesPods: speaksOfPods && blamed.nodes.length + blamed.pools.length === 0 }];
  });
}

/** A static pod's name ends in its node's, so only what follows must be a boundary. */
function mentions(text: string, node: string): boolean {
  const pieces = text.split(node);
  return pieces.some((after, index) => index > 0 && !/^[.-]?\w/.test(after) && !/\w$/.test(pieces[index - 1] ?? ""));
}
