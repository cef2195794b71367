// Puts the queries of known risks to the cluster's Thanos.
import pLimit from "p-limit";
import { queryFeed } from "../../cluster/inputs/metrics.ts";
import type { Reading } from "../../cluster/reading.ts";
import type { Topology } from "../../platform/nodes/topology.ts";
import { answerIn, judgeByHand } from "../../platform/release/graph/exposure.ts";
import type { Ask } from "../../platform/release/graph/route.ts";
import type { Source } from "../source.ts";

const queriesAtOnce = 4;
const input = "known risks";

const notLive = { reason: "saved state cannot answer PromQL", remedy: "Run against the live cluster." };
const hosted = {
  reason: "a hosted cluster's risks are tested against its management cluster's metrics",
  remedy: judgeByHand,
};
const noRoute = {
  reason: "the cluster serves no routes, so Thanos cannot be asked",
  remedy: judgeByHand,
};

/** `live` is absent for saved state. */
export function riskAsker(live: Pick<Source, "readFeed"> | undefined, topology: Topology | null): Ask {
  const limit = pLimit(queriesAtOnce);
  return async (queries) => {
    const readFeed = live?.readFeed?.bind(live);
    if (topology === "External") return hosted;
    if (!readFeed) return notLive;
    const run = (query: string): Promise<Reading<string>> => limit(() => readFeed(queryFeed(input, query)));
    const readings = await Promise.all(queries.map(run));
    if (readings.some(({ absent }) => absent)) return noRoute;
    // The queries may be at fault, or Thanos. A dead route must not cost a deadline for each of a hundred.
    const isSilent = readings.every(({ shortfall }) => shortfall);
    return (isSilent && (await run("vector(1)")).shortfall) || readings.map(answerIn);
  };
}
