// Puts the queries of known risks to the cluster's Thanos.
import pLimit from "p-limit";
import { queryFeed } from "../../cluster/inputs/metrics.ts";
import type { Shortfall } from "../../cluster/reading.ts";
import type { Topology } from "../../platform/nodes/topology.ts";
import { type Answer, answerIn, judgeByHand } from "../../platform/release/graph/exposure.ts";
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
  let refusal: Shortfall | undefined = topology === "External" ? hosted : undefined;
  let trial: Promise<unknown> | undefined;
  async function answer(query: string): Promise<Answer> {
    if (refusal || !live?.readFeed) return refusal ?? notLive;
    const reading = await live.readFeed(queryFeed(input, query));
    if (reading.absent) return noRoute;
    // One query may be at fault, or Thanos. A dead route must not cost a deadline for each of a hundred.
    if (reading.shortfall) {
      trial ??= live.readFeed(queryFeed(input, "vector(1)")).then(({ shortfall }) => {
        refusal = shortfall;
        trial = undefined;
      });
      await trial;
    }
    return answerIn(reading);
  }
  const limit = pLimit(queriesAtOnce);
  return (queries) => Promise.all(queries.map((query) => limit(answer, query)));
}
