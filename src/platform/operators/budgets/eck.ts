import { manual, ocIn } from "../../proposals.ts";
import { type BudgetRule, holds, isShut, type Ruling, selectedLabel } from "./ruling.ts";

/** Unlike the others', a zero here is real: ECK does nothing about a cordon. */
export const eck: BudgetRule = (budget, pods) => {
  const { namespace, name } = budget.metadata;
  const cluster =
    selectedLabel(budget, "elasticsearch.k8s.elastic.co/cluster-name") ?? /^(.+)-es-default$/.exec(name)?.[1];
  if (cluster === undefined) return undefined;

  const remedy = [
    manual(
      "Get it green, and give each role a second node. Leave the budget to ECK",
      ocIn(namespace, "get", "elasticsearch", cluster),
    ),
  ];
  const ruling: Ruling = { operator: "ECK", stance: "counts", remedy, heals: true };
  if (!isShut(budget, pods)) return ruling;
  return holds(ruling, "Elasticsearch is not green, or has just one master, data or ingest node", remedy);
};
