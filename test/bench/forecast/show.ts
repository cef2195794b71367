import { type Budget, fullName, holds, type Node, type Pod, type Pool } from "../../lab/stand-ins/kinds.ts";
import { updateState } from "../../lab/stand-ins/node-state.ts";
import { zoneKey } from "./generator/machines.ts";
import { paddingNamespaces } from "./generator/platform.ts";
import type { Recording } from "./recording.ts";
import { itemsOf } from "./state.ts";

/** A recording as text: the cluster, the trace and the outcome. */
export function show({ seed, rules, state, dryRun, trace, outcome }: Recording): string {
  const pods = itemsOf<Pod>(state, "Pod");
  const podsOn = (node: string | undefined) => pods.filter((pod) => pod.spec.nodeName === node).map(podLine);
  const budgets = itemsOf<Budget>(state, "PodDisruptionBudget");
  const sections = {
    Rules: Object.entries(rules).map(([namespace, names]) => `${namespace || "(cluster)"}: ${names.join("; ")}`),
    Pools: itemsOf<Pool>(state, "MachineConfigPool").map(
      ({ metadata, spec }) => `${metadata.name}: maxUnavailable ${spec.maxUnavailable ?? "unset"}`,
    ),
    Nodes: itemsOf<Node>(state, "Node").flatMap((node) => [nodeLine(node), ...podsOn(node.metadata.name).map(indent)]),
    "On no node": podsOn(undefined),
    Budgets: budgets
      .filter(({ metadata }) => !paddingNamespaces.includes(metadata.namespace ?? ""))
      .map(
        (budget) => `${fullName(budget)} allows ${budget.status.disruptionsAllowed}: ${JSON.stringify(budget.spec)}`,
      ),
    "Refused a dry run": dryRun,
    Trace: trace,
    Stuck: (outcome.result === "stalled" ? outcome.stuck : []).flatMap(({ node, refused, lingering = [] }) => [
      ...refused.map(({ pod, status, budgets }) => `${node}: ${pod} gets ${status} under ${budgets.join(" and ")}`),
      ...lingering.map(({ pod, why }) => `${node}: ${pod} does not go (${why})`),
    ]),
  };
  const body = Object.entries(sections).flatMap(([title, lines]) =>
    lines.length > 0 ? ["", title, ...lines.map(indent)] : [],
  );
  return [`Seed ${seed}: ${outcome.result}`, ...body].join("\n");
}

const indent = (line: string) => `  ${line}`;

const podLine = (pod: Pod) => `${fullName(pod)}${holds(pod, "Ready") ? "" : ` (${pod.status.phase}, not Ready)`}`;

function nodeLine(node: Node): string {
  const { name, labels = {}, creationTimestamp } = node.metadata;
  const { currentConfig, desiredConfig } = updateState(node);
  const facts = [
    labels[zoneKey],
    `created ${creationTimestamp.slice(0, 10)}`,
    currentConfig === desiredConfig ? currentConfig : `updating to ${desiredConfig}`,
    ...Object.keys(labels).filter((key) => key.startsWith("lab.test/")),
    ...(node.spec.taints ?? []).map(({ key, effect }) => `${key}:${effect}`),
  ];
  return `${name}: ${facts.filter(Boolean).join(", ")}`;
}
