// YAML that is cut off usually still parses: a node without its conditions, a budget without its selector. oc writes
// keys in order, so an object is whole enough if it has a field that servers always write after what matters most.

import { operators } from "../../cluster/inputs/operators.ts";
import { conditionAt, conditions } from "../../cluster/meta.ts";
import { kindsOfType } from "./kinds.ts";
import { type Fields, isFields } from "./text/splitter.ts";

const lateFields: Readonly<Record<string, string>> = {
  APIRequestCount: "status.requestCount",
  APIService: "status.conditions.last.type",
  ClusterOperator: "status.versions.last.version",
  ClusterServiceVersion: "status.phase",
  ClusterVersion: "status.versionHash",
  Etcd: "status.nodeStatuses",
  Infrastructure: "status.infrastructureName",
  KubeAPIServer: "status.nodeStatuses",
  KubeControllerManager: "status.nodeStatuses",
  KubeScheduler: "status.nodeStatuses",
  MachineConfigPool: "status.configuration",
  MutatingWebhookConfiguration: "webhooks.last.sideEffects",
  Node: "status.nodeInfo.kubeletVersion",
  Pod: "status.phase",
  PodDisruptionBudget: "status.observedGeneration",
  ValidatingWebhookConfiguration: "webhooks.last.sideEffects",
};

const bodies = ["spec", "status", "webhooks"];
const alwaysWithStatus = /^(?:v1|apps\/v1|batch\/v1)$/;

function has(object: unknown, path: string): boolean {
  const step = (value: unknown, key: string): unknown =>
    Array.isArray(value) ? value.at(-1) : (value as Fields | undefined)?.[key];
  return path.split(".").reduce(step, object) != null;
}

/** An operator reports its versions once it has come up. `extension` follows the conditions, so those are whole. */
function hasNeverRun({ status }: Fields): boolean {
  if (!isFields(status) || !("extension" in status) || "versions" in status) return false;
  const reported = conditions.safeParse(status.conditions).data;
  return reported !== undefined && !conditionAt({ status: { conditions: reported } }, "Available", "True");
}

/** What the last document of a YAML file lacks, if it stops before its end. */
export function lostEnd(document: Fields, isAlone: boolean): string | undefined {
  const { apiVersion, kind, metadata } = document;
  const [declared] = kindsOfType(document);
  if (!isFields(metadata)) {
    const stopsAtKind = Object.keys(document).at(-1) === "kind";
    if (apiVersion !== undefined && kind == null) return "kind";
    return declared || (apiVersion !== undefined && stopsAtKind) ? "metadata" : undefined;
  }
  if (!declared) return undefined;
  const kept = declared.schema.safeParse({ metadata: { name: "any" } }).data ?? {};
  if (!bodies.some((key) => has(document, key))) return bodies.find((key) => key in kept);
  // A manifest that no server has seen has no status to lose.
  if (!metadata.uid && !metadata.resourceVersion && !("status" in document)) return undefined;
  // After other objects it may as well be a cut, which would hide all that followed.
  if (isAlone && declared.kind === operators.kind && hasNeverRun(document)) return undefined;
  const needsStatus = alwaysWithStatus.test(String(apiVersion)) && "spec" in kept;
  // config.openshift.io has a Node too, which has no status.
  if (declared.kind === "Node" && declared.group !== "") return undefined;
  const late = lateFields[declared.kind] ?? (needsStatus ? "status" : undefined);
  return late === undefined || has(document, late) ? undefined : late.replace(".last.", "[].");
}
