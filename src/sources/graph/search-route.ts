// Reads the graph, and searches it with the cluster's own answers to the queries of its risks.
import type { Inputs } from "../../cluster/snapshot.ts";
import { topologyOf } from "../../platform/nodes/topology.ts";
import { findRoute, type RouteQuestion, type Searched } from "../../platform/release/graph/route.ts";
import type { Source } from "../source.ts";
import { type GraphAccess, readGraph } from "./read-graph.ts";
import { riskAsker } from "./risk-queries.ts";

export async function searchRoute(
  source: Source,
  { nodes, infrastructure }: Pick<Inputs, "nodes" | "infrastructure">,
  question: Omit<RouteQuestion, "graph">,
  access: GraphAccess,
): Promise<Searched> {
  const read = await readGraph(source, { ...question, nodes: nodes.items }, access);
  const ask = riskAsker(access.isLive ? source : undefined, topologyOf(infrastructure.items[0], nodes.items));
  return { ...read, ...(await findRoute({ ...question, graph: read.graph }, ask)) };
}
