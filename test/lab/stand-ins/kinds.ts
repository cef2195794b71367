/** The fields that the stand-ins read. */

export interface Stored {
  metadata: {
    name: string;
    namespace?: string;
    uid: string;
    resourceVersion: string;
    generation?: number;
    creationTimestamp: string;
    deletionTimestamp?: string;
    deletionGracePeriodSeconds?: number;
    finalizers?: string[];
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    ownerReferences?: { kind: string; name: string; uid: string; controller?: boolean }[];
  };
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

export interface Selector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export interface Pod extends Stored {
  metadata: Stored["metadata"] & { namespace: string };
  spec: { nodeName?: string; containers: { name: string; image: string }[] };
  status: { phase: string; startTime?: string; conditions?: Condition[] };
}

export interface Node extends Stored {
  spec: { unschedulable?: boolean; taints?: { key: string; value?: string; effect: string }[] };
  status: { conditions?: Condition[] };
}

export interface Budget extends Stored {
  spec: { selector?: Selector };
  status: { observedGeneration?: number; disruptionsAllowed: number; disruptedPods?: Record<string, string> };
}

export interface Pool extends Stored {
  spec: {
    nodeSelector?: Selector;
    maxUnavailable?: number | string;
    paused?: boolean;
    configuration: { name: string };
  };
  status?: { configuration?: { name: string }; machineCount?: number; conditions?: Condition[] };
}

export interface ReplicaSet extends Stored {
  spec: { replicas: number };
}

export interface Job extends Stored {
  spec: { parallelism: number };
  status: { conditions?: Condition[] };
}

type HasConditions = { status?: { conditions?: Condition[] } };

export const condition = (object: HasConditions, type: string) =>
  object.status?.conditions?.find((each) => each.type === type);

export const holds = (object: HasConditions, type: string) => condition(object, type)?.status === "True";

/** Its conditions with one of them set. The time moves only when the status does. */
export function withCondition(object: HasConditions, next: Condition): Condition[] {
  const before = condition(object, next.type);
  const lastTransitionTime =
    before?.status === next.status ? before.lastTransitionTime : `${new Date().toISOString().slice(0, 19)}Z`;
  const others = object.status?.conditions?.filter(({ type }) => type !== next.type) ?? [];
  return [...others, { reason: "AsExpected", message: "", lastTransitionTime, ...next }];
}

export const fullName = ({ metadata }: Stored) => [metadata.namespace, metadata.name].filter(Boolean).join("/");

export const controllerOf = ({ metadata }: Stored) => metadata.ownerReferences?.find((owner) => owner.controller);

export const hasEnded = (pod: Pod) => pod.status.phase === "Succeeded" || pod.status.phase === "Failed";

/** Deleted and stopped, but kept by a finalizer that nothing in the lab removes. */
export const isKeptByFinalizer = ({ metadata }: Pod) =>
  metadata.deletionGracePeriodSeconds === 0 &&
  (metadata.finalizers ?? []).some((name) => name !== "batch.kubernetes.io/job-tracking");

/** On a pod: how many milliseconds it takes to stop. */
export const stopAnnotation = "lab.test/stop-ms";

export const ownStopMs = ({ metadata }: Pod) => Number(metadata.annotations?.[stopAnnotation] ?? 0);

export const podPath = ({ metadata }: Pod) => `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;

export const nodePath = (name: string) => `/api/v1/nodes/${name}`;

export const poolPath = (name: string) => `/apis/machineconfiguration.openshift.io/v1/machineconfigpools/${name}`;

/** An empty selector matches everything, and a missing one nothing. */
export function selects(selector: Selector | undefined, { metadata: { labels = {} } }: Stored): boolean {
  if (!selector) return false;
  const equal = Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labels[key] === value);
  return (
    equal &&
    (selector.matchExpressions ?? []).every(({ key, operator, values }) => {
      const value = labels[key];
      const found = value !== undefined && (!values?.length || values.includes(value));
      return operator === "In" || operator === "Exists" ? found : !found;
    })
  );
}
