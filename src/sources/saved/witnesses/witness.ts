import { isFinished, isTerminating, type Pod, pods } from "../../../cluster/inputs/pods.ts";
import { type KubeObject, minutesSince, qualifiedName } from "../../../cluster/meta.ts";
import type { Resource } from "../../../cluster/resource.ts";

export interface Files {
  saved<T extends KubeObject>(resource: Resource<T>): readonly T[];
  /** When they were saved. */
  now: number;
}

/** Why the saved objects of a kind cannot be all of them. */
export interface Contradiction {
  reason: string;
  /** Where something is lacking; empty for a kind that has no namespaces. */
  namespace: string;
}

export type Witness = (files: Files, resource: Resource) => Contradiction[];

/** An object that must exist, by its qualified name; why; and the saved object that says so, if one does. */
export type Expected = [wanted: string | undefined, why: string, by?: KubeObject];

/** How far apart the files of one sitting may have been saved. */
const sittingMinutes = 5;

export function isRecent({ metadata }: KubeObject, { now }: Files): boolean {
  return minutesSince(metadata.creationTimestamp, now) < sittingMinutes;
}

/** Tells whether an object may have been made after this list was saved, and so knows of what the list could not hold. */
export function postdating(list: readonly KubeObject[], files: Files): (object: KubeObject) => boolean {
  const createdAt = ({ metadata }: KubeObject): number => Date.parse(metadata.creationTimestamp) || 0;
  const newest = list.reduce((time, object) => Math.max(time, createdAt(object)), 0);
  return (object) => isRecent(object, files) && createdAt(object) > newest;
}

export function runningPods({ saved }: Files): Pod[] {
  return saved(pods).filter((pod) => !isFinished(pod) && !isTerminating(pod));
}

export function namedBy(wanted: string | undefined, by: KubeObject): Expected {
  return [wanted, `which ${qualifiedName(by)} names`, by];
}

export function expecting(expected: (files: Files, resource: Resource) => Expected[]): Witness {
  return (files, resource) => {
    const held = files.saved(resource);
    const names = new Set(held.map(qualifiedName));
    const isLater = postdating(held, files);
    return expected(files, resource).flatMap(([wanted, why, by]) => {
      if (!wanted || names.has(wanted) || (by && isLater(by))) return [];
      const namespace = resource.namespaced ? wanted.slice(0, wanted.indexOf("/")) : "";
      return { reason: `the files lack ${resource.kind} ${wanted}, ${why}`, namespace };
    });
  };
}
