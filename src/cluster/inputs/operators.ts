import * as z from "zod";
import { withoutCredentials } from "../../util/credentials.ts";
import { integer, list, listWhere, struct, text } from "../fields.ts";
import { conditions, metadata } from "../meta.ts";
import { defineResource, type Resource } from "../resource.ts";

const clusterOperator = z.object({
  metadata: metadata(["include.release.openshift.io/*"]),
  status: struct({
    conditions,
    versions: list(z.object({ name: text, version: text })),
    relatedObjects: listWhere(
      z.object({ resource: text, name: text }),
      "namespaces",
      ({ resource }) => resource === "namespaces",
    ),
  }),
});
export type ClusterOperator = z.output<typeof clusterOperator>;

export const operators = defineResource("config.openshift.io/v1", "ClusterOperator", { schema: clusterOperator });

export function operatorVersion(operator: ClusterOperator): string | undefined {
  return operator.status.versions.find(({ name }) => name === "operator")?.version;
}

/** An installer's error is the tail of its log, and the last line says why it ended. */
const lastLine = text.transform((log) => withoutCredentials(log.trimEnd().split("\n").at(-1) ?? ""));

const revisionStatus = z.object({
  nodeName: text,
  currentRevision: integer,
  targetRevision: integer,
  lastFailedRevision: integer,
  lastFailedReason: text,
  lastFailedCount: integer,
  lastFailedRevisionErrors: list(lastLine),
});
export type RevisionStatus = z.output<typeof revisionStatus>;

const staticPodOperator = z.object({
  metadata: metadata(),
  status: struct({
    conditions,
    latestAvailableRevision: integer,
    nodeStatuses: list(revisionStatus),
  }),
});
export type StaticPodOperator = z.output<typeof staticPodOperator>;

function staticPodResource(kind: string): Resource<StaticPodOperator> {
  return defineResource("operator.openshift.io/v1", kind, { name: "cluster", schema: staticPodOperator });
}

export const etcd = staticPodResource("Etcd");
export const kubeApiServer = staticPodResource("KubeAPIServer");
export const kubeControllerManager = staticPodResource("KubeControllerManager");
export const kubeScheduler = staticPodResource("KubeScheduler");
