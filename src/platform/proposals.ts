// A fix as data, as a check or a rule proposes it.
import type { Fix, ObjectRef } from "../report/report.ts";
import type { Charge } from "./admission/quotas.ts";

export type Argv = readonly string[];

/** Null stands for a field that is absent. A list is always set whole, as a merge patch does. */
export type FieldValue = string | number | boolean | null | readonly FieldValue[] | { [key: string]: FieldValue };

/** One field of one object. */
export interface Change {
  object: ObjectRef;
  /** For `oc`, where the kind's name alone is ambiguous: `nodes.config.openshift.io`. */
  resource?: string;
  path: readonly [string, ...string[]];
  seen: FieldValue;
  wanted: FieldValue;
}

/** A fix as a check proposes it. */
export interface Proposal {
  /** An imperative sentence with no command in it. */
  title: string;
  risk: Fix["risk"];
  /** Only these can be rehearsed, scripted and undone. */
  changes?: readonly Change[];
  /** What controllers then change in turn. No command makes these, but a rehearsal needs them. */
  effects?: readonly Change[];
  /** What the pods that it adds take of their quotas, which other fixes may need too. */
  charges?: readonly Charge[];
  /** For what a person must do, or what only looks. They follow the changes. */
  commands?: readonly Argv[];
  /** Commands that each feed the next. It comes before the other commands. */
  pipeline?: readonly Argv[];
  /** The changes are meant to stay, so there is no undo. */
  stays?: true;
  /** The commands are for another cluster, such as a hosted one's management cluster. */
  elsewhere?: true;
}

/** Alternative fixes, the best first. A string is only for advice that holds no command. */
export type Remedy = string | readonly Proposal[];

export function manual(title: string, ...commands: Argv[]): Proposal {
  return { title, risk: "manual", commands };
}

/** `oc [-n NAMESPACE] VERB RESOURCE NAME ARGS…` */
export function ocOn(verb: string, { kind, namespace, name }: ObjectRef, ...args: string[]): string[] {
  const resource = kind.toLowerCase();
  // A PDB may have almost any name, and oc would take one that starts with a dash for a flag.
  const object = name.startsWith("-") ? [`${resource}/${name}`] : [resource, name];
  return ["oc", ...(namespace ? ["-n", namespace] : []), verb, ...object, ...args];
}

/** `oc -n NAMESPACE ARGS…` */
export function ocIn(namespace: string, ...args: string[]): string[] {
  return ["oc", "-n", namespace, ...args];
}

/** Whether a controller holds the cordon is asked later, for every check alike. */
export function uncordon(title: string, nodes: readonly string[]): Proposal {
  const changes = nodes.map(
    (name): Change => ({ object: { kind: "Node", name }, path: ["spec", "unschedulable"], seen: true, wanted: false }),
  );
  return { title, risk: "manual", changes };
}
