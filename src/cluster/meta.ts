import * as z from "zod";
import { flag, integer, list, optional, struct, type TextMap, text, textMap, words } from "./fields.ts";

const ownerReference = z.object({ apiVersion: text, kind: text, name: text, uid: text, controller: flag });
export type OwnerReference = z.output<typeof ownerReference>;

export interface Metadata {
  name: string;
  namespace: string;
  uid: string;
  resourceVersion: string;
  generation: number;
  creationTimestamp: string;
  deletionTimestamp: string;
  labels: TextMap;
  annotations: TextMap;
  finalizers: string[];
  ownerReferences: OwnerReference[];
}

export interface KubeObject {
  metadata: Metadata;
}

/** What a release, Argo CD and Helm leave on an object that they would set back. */
export const ownerAnnotations = {
  release: "include.release.openshift.io/*",
  argo: "argocd.argoproj.io/tracking-id",
  helm: "meta.helm.sh/release-name",
} as const;

/** For the kinds that a fix may change. */
export function ownedMetadata(annotationKeys: readonly string[] = []): z.ZodType<Metadata> {
  return metadata([...annotationKeys, ...Object.values(ownerAnnotations)]);
}

/** Annotations are dropped unless asked for: they are large, and can hold a copy of a whole Secret. */
export function metadata(annotationKeys: readonly string[] = []): z.ZodType<Metadata> {
  return z.object({
    name: z.string().min(1),
    namespace: text,
    uid: text,
    resourceVersion: text,
    generation: integer,
    creationTimestamp: text,
    deletionTimestamp: text,
    labels: textMap(),
    annotations: textMap(annotationKeys),
    finalizers: words,
    ownerReferences: list(ownerReference),
  });
}

export const conditionFields = { type: text, status: text, reason: text, message: text, lastTransitionTime: text };
const condition = z.object(conditionFields);
export const conditions = list(condition);
export type Condition = z.output<typeof condition>;

export interface WithConditions {
  status: { conditions: readonly Condition[] };
}

export function conditionOf(object: WithConditions, type: string): Condition | undefined {
  return object.status.conditions.find((candidate) => candidate.type === type);
}

/** The condition, if it has this status. */
export function conditionAt(
  object: WithConditions,
  type: string,
  status: "True" | "False" | "Unknown",
): Condition | undefined {
  const found = conditionOf(object, type);
  return found?.status === status ? found : undefined;
}

export const requirement = z.object({ key: text, operator: text, values: words });
export type Requirement = z.output<typeof requirement>;

/** Absent differs from empty: which of them selects everything depends on the kind. */
export const labelSelector = optional(struct({ matchLabels: textMap(), matchExpressions: list(requirement) }));
export type LabelSelector = z.output<typeof labelSelector>;

export function nameOf(object: KubeObject): string {
  return object.metadata.name;
}

export function findNamed<T extends KubeObject>(objects: readonly T[], name: string | undefined): T | undefined {
  return objects.find(({ metadata }) => metadata.name === name);
}

export function findIn<T extends KubeObject>(objects: readonly T[], namespace: string, name: string): T | undefined {
  return objects.find(({ metadata }) => metadata.name === name && metadata.namespace === namespace);
}

export function qualifiedName({ metadata }: KubeObject): string {
  return metadata.namespace ? `${metadata.namespace}/${metadata.name}` : metadata.name;
}

export function controllerOf(object: KubeObject): OwnerReference | undefined {
  return object.metadata.ownerReferences.find((owner) => owner.controller);
}

/** Never negative. Without a time it is infinite, so that nothing is excused as young without proof. */
export function minutesSince(time: string | undefined, now: number): number {
  const then = Date.parse(time ?? "");
  return Number.isNaN(then) ? Number.POSITIVE_INFINITY : Math.max(0, (now - then) / 60_000);
}
