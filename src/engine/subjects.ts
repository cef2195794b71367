// What a finding is about, in the terms in which two findings can be shown to be about the same thing.

import { isFinished, isReady, isTerminating, type Pod } from "../cluster/inputs/pods.ts";
import { conditionOf, controllerOf, findNamed, nameOf, qualifiedName } from "../cluster/meta.ts";
import { complaintsIn } from "../platform/operators/complaints.ts";
import type { ObjectRef } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import type { Links, Subject, SubjectInputs, Subjects } from "./faults.ts";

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

export function subjectsNamedBy(objects: readonly ObjectRef[]): Subjects {
  const subjects: Subjects = {};
  for (const [subject, own] of groupBy(objects, ({ kind }) => subjectOfKind[kind]))
    if (subject) subjects[subject] = own.map(({ namespace, name }) => (namespace ? `${namespace}/${name}` : name));
  return subjects;
}

export function eachNode(whole: Subjects): Subjects[] {
  return (whole.node ?? []).map((node) => ({ ...whole, node: [node] }));
}

export function eachPod(whole: Subjects, inputs: SubjectInputs): Subjects[] {
  return (whole.pod ?? []).map((pod) => ({ ...whole, ...aboutPod(pod, inputs) }));
}

/** For a finding about an operator's condition: each of its controllers' complaints may have a cause of its own. */
export function eachComplaint(type: string): Links["parts"] {
  return ({ operand }, inputs) => {
    const operator = findNamed(inputs.operators.items, operand?.[0]);
    if (!operator) return [];
    const complaints = complaintsIn(conditionOf(operator, type), inputs.nodes.items, inputs.pools.items);
    return complaints.flatMap(({ nodes, pools, addons, blamesPods }): Subjects[] => {
      const pods = blamesPods ? operator.status.relatedObjects.flatMap(({ name }) => ailingIn(name, inputs)) : [];
      if (pods.length > 0) return pods.map((pod) => ({ operand, ...aboutPod(qualifiedName(pod), inputs) }));
      return [{ operand, node: nodes.map(nameOf), pool: pools.map(nameOf), addon: addons }];
    });
  };
}

/** A pod that finds no node stands in for its ailing siblings, so it is about their nodes. */
function aboutPod(name: string, inputs: SubjectInputs): Subjects {
  const neighbours = ailingIn(name.split("/")[0] ?? "", inputs);
  const pod = neighbours.find((candidate) => qualifiedName(candidate) === name);
  if (!pod) return { pod: [name] };
  const owner = controllerOf(pod)?.name;
  const placed = pod.spec.nodeName ? [pod] : neighbours.filter((other) => owner && controllerOf(other)?.name === owner);
  return { pod: [name], node: placed.flatMap(({ spec }) => spec.nodeName || []) };
}

const ailingPods = new WeakMap<readonly Pod[], Map<string, Pod[]>>();

function ailingIn(namespace: string, { pods: { items } }: SubjectInputs): Pod[] {
  const isAiling = (pod: Pod): boolean => !isFinished(pod) && (isTerminating(pod) || !isReady(pod));
  const byNamespace = ailingPods.get(items) ?? groupBy(items.filter(isAiling), ({ metadata }) => metadata.namespace);
  ailingPods.set(items, byNamespace);
  return byNamespace.get(namespace) ?? [];
}
