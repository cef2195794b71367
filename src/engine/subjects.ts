// What a finding is about, in the terms in which two findings can be shown to be about the same thing.

import { isFinished, isReady, isTerminating, type Pod } from "../cluster/inputs/pods.ts";
import {
  type Condition,
  conditionAt,
  conditionOf,
  controllerOf,
  findNamed,
  nameOf,
  qualifiedName,
} from "../cluster/meta.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import { blamedIn } from "../platform/operators/health.ts";
import type { Finding } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";

/** An operand goes by the name of its ClusterOperator. */
export type Subject = "node" | "pod" | "budget" | "pool" | "operand" | "addon" | "release";

/** One thing that is wrong. A finding may report several, and is explained only when each of them is. */
export type Clue = Partial<Record<Subject, readonly string[]>>;

export type ClueInputs = Pick<Inputs, "clusterVersion" | "operators" | "nodes" | "pools" | "pods">;

const subjectOfKind: Readonly<Record<string, Subject>> = {
  Node: "node",
  Pod: "pod",
  PodDisruptionBudget: "budget",
  MachineConfigPool: "pool",
  ClusterOperator: "operand",
  ClusterVersion: "release",
  ClusterServiceVersion: "addon",
  ClusterExtension: "addon",
};

const operatorConditions: Readonly<Record<string, string>> = {
  "operators/unavailable": "Available",
  "operators/degraded": "Degraded",
  "operators/progressing": "Progressing",
  "update-path/operator-not-upgradeable": "Upgradeable",
};

const speaksOfPods = /instances|replicas|pods?\b|deployment|daemonset|statefulset/i;

export class Clues {
  readonly #inputs: ClueInputs;
  #ailing: Map<string, Pod[]> | undefined;

  constructor(inputs: ClueInputs) {
    this.#inputs = inputs;
  }

  of(finding: Finding): Clue[] {
    const { code, evidence } = finding;
    const named = namedBy(finding);
    const eachNode = (nodes: readonly string[] = []): Clue[] => nodes.map((node) => ({ ...named, node: [node] }));
    const parts = (): Clue[] => {
      if (code in operatorConditions) return this.#ofOperator(named.operand?.[0], operatorConditions[code] ?? "");
      if (code === "cluster-version/failing") return this.#blamedOperators().map((blamed) => ({ ...named, ...blamed }));
      if (code === "quorum/member-down") return eachMember(finding, named);
      if (/^pools\/(no-capacity|capacity-reduced)/.test(code)) return eachNode(named.node);
      if (code === "pools/degraded") return eachNode(this.#reportingNodes(named.pool?.[0]));
      if (evidence.cause === "drains/budget-unhealthy") return this.#absentees(finding, named);
      if (/^(platform-pods|webhooks)\//.test(code))
        return (named.pod ?? []).map((pod) => ({ ...named, ...this.#ofPod(pod) }));
      return [];
    };
    const clues = parts();
    return clues.length > 0 ? clues : [named];
  }

  /** An operator merges its controllers' complaints, and each may have a cause of its own. */
  #ofOperator(name: string | undefined, type: string): Clue[] {
    const operator = findNamed(this.#inputs.operators.items, name);
    if (!operator) return [];
    const operand = [nameOf(operator)];
    return complaintsIn(conditionOf(operator, type)).flatMap((complaint): Clue[] => {
      if (/pools are updating/.test(complaint)) return this.#updatingPools().map((name) => ({ operand, pool: [name] }));
      const node = this.#inputs.nodes.items.map(nameOf).filter((name) => mentions(complaint, name));
      const pool = this.#poolsBlamedIn(complaint);
      const addon = complaint.match(/[a-z0-9][a-z0-9-]*\/[\w.+-]*\w|(?<=ClusterExtension ")[^"]+/g) ?? [];
      const blamesPods = node.length === 0 && pool.length === 0 && speaksOfPods.test(complaint);
      const pods = blamesPods ? operator.status.relatedObjects.flatMap(({ name }) => this.#ailingIn(name)) : [];
      if (pods.length === 0) return [{ operand, node, pool, addon }];
      return pods.map((pod) => ({ operand, ...this.#ofPod(qualifiedName(pod)) }));
    });
  }

  /** The machine-config operator names the pool in its errors, but not when it refuses an update for one. */
  #poolsBlamedIn(complaint: string): string[] {
    const pools = this.#inputs.pools.items.map(nameOf);
    if (/pools are degraded/.test(complaint)) return pools;
    return pools.filter((name) => complaint.toLowerCase().includes(`pool ${name} `));
  }

  /** A pool counts as updating for as long as one of its nodes is out. */
  #updatingPools(): string[] {
    return this.#inputs.pools.items.filter((pool) => conditionAt(pool, "Updating", "True")).map(nameOf);
  }

  #blamedOperators(): Clue[] {
    const [version] = this.#inputs.clusterVersion.items;
    const failing = version && conditionOf(version, "Failing");
    if (!failing?.reason.startsWith("ClusterOperator")) return [];
    return blamedIn(failing, this.#inputs.operators.items).map((operator) => ({ operand: [nameOf(operator)] }));
  }

  #reportingNodes(name: string | undefined): string[] {
    const pool = findNamed(this.#inputs.pools.items, name);
    const others = pool?.status.conditions.some(
      ({ type, status }) => status === "True" && /.Degraded$/.test(type) && type !== "NodeDegraded",
    );
    if (!pool || others) return [];
    const message = conditionOf(pool, "NodeDegraded")?.message ?? "";
    return [...message.matchAll(/Node (\S+) is reporting/g)].map(([, node = ""]) => node);
  }

  /** A closed budget is about the pods that it lacks, and not about the node whose drain it holds. */
  #absentees({ evidence }: Finding, { budget }: Clue): Clue[] {
    const absentees = (evidence.unavailable ?? []) as { pod: string }[];
    return absentees.length > 0 ? absentees.map(({ pod }) => ({ budget, ...this.#ofPod(pod) })) : [{ budget }];
  }

  /** A pod that finds no node stands in for its ailing siblings, so it is about their nodes. */
  #ofPod(name: string): Clue {
    const neighbours = this.#ailingIn(name.split("/")[0] ?? "");
    const pod = neighbours.find((candidate) => qualifiedName(candidate) === name);
    if (!pod) return { pod: [name] };
    const owner = controllerOf(pod)?.name;
    const placed = pod.spec.nodeName
      ? [pod]
      : neighbours.filter((other) => owner && controllerOf(other)?.name === owner);
    return { pod: [name], node: placed.flatMap(({ spec }) => spec.nodeName || []) };
  }

  #ailingIn(namespace: string): Pod[] {
    this.#ailing ??= groupBy(
      this.#inputs.pods.items.filter((pod) => !isFinished(pod) && (isTerminating(pod) || !isReady(pod))),
      ({ metadata }) => metadata.namespace,
    );
    return this.#ailing.get(namespace) ?? [];
  }
}

function namedBy({ code, objects, evidence }: Finding): Clue {
  const clue: Partial<Record<Subject, string[]>> = {};
  for (const { kind, namespace, name } of objects) {
    const subject = subjectOfKind[kind];
    if (!subject) continue;
    clue[subject] ??= [];
    clue[subject].push(namespace ? `${namespace}/${name}` : name);
  }
  if (objects[0]?.kind === "Etcd" || String(evidence.alert).startsWith("etcd")) clue.operand = ["etcd"];
  const guarded = /^openshift-(etcd|kube-.*)$/.exec(objects[0]?.namespace ?? "")?.[1];
  if (guarded && code.startsWith("quorum/")) clue.operand = [guarded];
  if (typeof evidence.operand === "string") clue.operand = [evidence.operand];
  return clue;
}

/** A member that is down on no known node has nothing to explain it. */
function eachMember({ evidence }: Finding, { operand, node = [] }: Clue): Clue[] {
  const placed = node.map((name) => ({ operand, node: [name] }));
  return Number(evidence.members) - Number(evidence.healthy) > node.length ? [...placed, { operand }] : placed;
}

function complaintsIn(condition: Condition | undefined): string[] {
  // The image registry's operator also lists the part that is well.
  const lines = (condition?.message ?? "").split("\n").filter((line) => !/^\s*$|: The registry is ready$/.test(line));
  const byController = groupBy(lines, (line) => /^\w+(Degraded|Available|Progressing|Upgradeable):/.exec(line)?.[0]);
  return [...byController.values()].map((own) => own.join("\n"));
}

/** A static pod's name ends in its node's, so only what follows must be a boundary. */
function mentions(text: string, node: string): boolean {
  const pieces = text.split(node);
  return pieces.some((after, index) => index > 0 && !/^[.-]?\w/.test(after) && !/\w$/.test(pieces[index - 1] ?? ""));
}
