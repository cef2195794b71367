// YAML that is cut off usually still parses: a node without its conditions, a budget without its selector. oc writes
// keys in order, so an object is whole enough if it has a field that servers always write after all that is read.
import { kindsOfType } from "./kinds.ts";
import { type Fields, isFields } from "./text/splitter.ts";

const lateFields: Readonly<Record<string, string>> = {
  ClusterOperator: "status.versions.0.version",
  ClusterVersion: "status.versionHash",
  Etcd: "status.nodeStatuses",
  Infrastructure: "status.infrastructureName",
  KubeAPIServer: "status.nodeStatuses",
  KubeControllerManager: "status.nodeStatuses",
  KubeScheduler: "status.nodeStatuses",
  MachineConfigPool: "status.configuration",
  Node: "status.nodeInfo.kubeletVersion",
  Pod: "status.phase",
  PodDisruptionBudget: "status.observedGeneration",
};

const bodies = ["spec", "status", "webhooks"];
const alwaysWithStatus = /^(?:v1|apps\/v1|batch\/v1)$/;

function has(object: unknown, path: string): boolean {
  return path.split(".").reduce((value, key) => (value as Fields | undefined)?.[key], object) != null;
}

/** What the last document of a YAML file lacks, if it stops before its end. */
export function lostEnd(document: Fields): string | undefined {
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
  const needsStatus = alwaysWithStatus.test(String(apiVersion)) && "spec" in kept;
  const late = lateFields[declared.kind] ?? (needsStatus ? "status" : undefined);
  return late === undefined || has(document, late) ? undefined : late;
}
