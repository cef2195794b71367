// What an Insights archive holds whole, by its own account, and what it has blanked.
import * as z from "zod";
import { integer, list, text } from "../../cluster/fields.ts";
import { findNamed, type KubeObject, nameOf } from "../../cluster/meta.ts";
import { excerpt } from "../../util/wording.ts";
import type { Kind } from "./kinds.ts";
import type { Holding, SavedState } from "./saved-state.ts";

/** The gatherers that record every object of a kind. Of any other kind, the archive has a few chosen ones. */
const gatherers: Readonly<Record<string, string>> = {
  clusteroperators: "operators",
  machineautoscalers: "machine_autoscalers",
  machineconfigpools: "machine_config_pools",
  machinehealthchecks: "machine_healthchecks",
  machines: "machines",
  machinesets: "machine_sets",
  mutatingwebhookconfigurations: "mutating_webhook_configurations",
  nodes: "nodes",
  poddisruptionbudgets: "pdbs",
  validatingwebhookconfigurations: "validating_webhook_configurations",
};

/** It stops at 100, or in some releases one short of that. */
const mostBudgets = 99;

const gathers = z.object({
  status_reports: list(z.object({ name: text, records_count: integer, errors: list(z.string()), panic: z.unknown() })),
});

export type InsightsAccount = { covers: "all" | "its-namespaces"; isProven: boolean } | { lack: string } | undefined;

/** `held` is what the archive at `root` has of the kind. */
export function insightsAccount(
  state: SavedState,
  root: string,
  kind: Kind,
  held: readonly Holding[],
): InsightsAccount {
  const gatherer = gatherers[kind.plural];
  const objects = held.reduce((sum, holding) => sum + holding.objects.length, 0);
  if (!gatherer) return objects > 0 ? { lack: `an Insights archive holds only some ${kind.plural}` } : undefined;
  const saved = state.extras.find(({ extra, file }) => extra === "gathers" && file.route.startsWith(`${root}/`));
  const report = gathers
    .safeParse(saved?.value)
    .data?.status_reports.find(({ name }) => name === `clusterconfig/${gatherer}`);
  if (!report && objects === 0) return undefined;
  const failure = report?.errors[0] ?? (report?.panic ? "it crashed" : undefined);
  if (failure !== undefined) return { lack: `Insights failed to gather ${kind.plural} (${excerpt(failure, 160)})` };
  // The operators' count takes in their own resources, which are not read.
  const records = gatherer === "operators" ? (state.operatorRecords.get(root) ?? 0) : objects;
  if (report && records < report.records_count)
    return { lack: `the Insights archive has ${records} of the ${report.records_count} ${kind.plural} that it lists` };
  if (gatherer !== "pdbs") return { covers: "all", isProven: report !== undefined };
  return objects < mostBudgets
    ? { covers: "its-namespaces", isProven: report !== undefined }
    : { lack: `Insights stopped at its limit of ${kind.plural}` };
}

const isBlanked = (value: string): boolean => /^x+$/.test(value);

/** A node of Insights' with the label values that it blanked taken from another copy, where there is one. */
export function withTrueLabels(node: KubeObject, others: readonly KubeObject[]): KubeObject {
  const known = findNamed(others, nameOf(node))?.metadata.labels;
  if (!known) return node;
  const labels = Object.entries(node.metadata.labels).map(([key, value]) => {
    const other = known[key];
    return [key, isBlanked(value) && other?.length === value.length ? other : value];
  });
  return { ...node, metadata: { ...node.metadata, labels: Object.fromEntries(labels) } };
}

export function blankedKeys(nodes: readonly KubeObject[]): string[] {
  const keys = nodes.flatMap(({ metadata }) =>
    Object.keys(metadata.labels).filter((key) => isBlanked(metadata.labels[key] ?? "")),
  );
  return [...new Set(keys)];
}

/** The first of these node labels that an object's selectors, affinities or spread rules name. */
export function labelUsedBy(object: KubeObject, keys: readonly string[]): string | undefined {
  const spec = JSON.stringify("spec" in object ? object.spec : {});
  return keys.find((key) => spec.includes(JSON.stringify(key)));
}
