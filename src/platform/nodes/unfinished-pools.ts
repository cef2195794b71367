import { nameOf } from "../../cluster/meta.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import type { Report } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";
import { hasNewConfig, membershipOf, runsConfigOf } from "./pools.ts";

/** Pools go on rolling after the cluster has reached its version, and also for a change of configuration. */
export function unfinishedPoolsIn({
  nodes,
  pools,
}: Pick<Inputs, "nodes" | "pools">): Report["cluster"]["unfinishedPools"] {
  const rolling = pools.items.filter(hasNewConfig);
  if (rolling.length === 0) return undefined;
  const members = groupBy(nodes.items, (node) => membershipOf(node, pools.items).pool);
  const unfinished = rolling.flatMap((pool) => {
    const own = members.get(pool) ?? [];
    const updated = own.filter((node) => runsConfigOf(pool, node)).length;
    return updated < own.length ? { name: nameOf(pool), updated, total: own.length, paused: pool.spec.paused } : [];
  });
  return unfinished.length > 0 ? unfinished : undefined;
}
