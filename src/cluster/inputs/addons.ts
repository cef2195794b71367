// The resources of operators that hold a PodDisruptionBudget at zero on purpose.
import * as z from "zod";
import { flag, integer, optional, struct, text, textMap, words } from "../fields.ts";
import { conditions, type Metadata, metadata, ownedMetadata } from "../meta.ts";
import { defineResource, type Resource } from "../resource.ts";

function addon<Shape extends z.ZodRawShape>(
  apiVersion: string,
  kind: string,
  shape: Shape,
): Resource<z.output<z.ZodObject<Shape>> & { metadata: Metadata }> {
  const schema = z.object({ metadata: ownedMetadata() }).and(z.object(shape));
  return defineResource(apiVersion, kind, { namespaced: true, schema });
}

const evictionStrategy = text;

const postgres = {
  spec: struct({
    instances: integer,
    enablePDB: optional(z.boolean()),
    nodeMaintenanceWindow: struct({ inProgress: flag, reusePVC: optional(z.boolean()) }),
  }),
};

/** How many storage nodes must stay up, if that is more than a quorum. */
export const portworxMinimum = "portworx.io/storage-pdb-min-available";

export const addonResources = {
  virtualMachineInstances: addon("kubevirt.io/v1", "VirtualMachineInstance", {
    spec: struct({ evictionStrategy, domain: struct({ cpu: struct({ model: text }) }) }),
    status: struct({ phase: text, conditions }),
  }),
  kubeVirts: addon("kubevirt.io/v1", "KubeVirt", { spec: struct({ configuration: struct({ evictionStrategy }) }) }),
  cephClusters: addon("ceph.rook.io/v1", "CephCluster", {
    status: struct({
      ceph: struct({ health: text, details: optional(z.record(z.string(), struct({ message: text }))) }),
    }),
  }),
  cnpgClusters: addon("postgresql.cnpg.io/v1", "Cluster", postgres),
  noobaaDatabases: addon("postgresql.cnpg.noobaa.io/v1", "Cluster", postgres),
  edbClusters: addon("postgresql.k8s.enterprisedb.io/v1", "Cluster", postgres),
  portworxClusters: defineResource("core.libopenstorage.org/v1", "StorageCluster", {
    namespaced: true,
    schema: z.object({ metadata: metadata([portworxMinimum]) }),
  }),
  zalandoClusters: addon("acid.zalan.do/v1", "postgresql", { spec: struct({ maintenanceWindows: words }) }),
  zalandoConfigurations: addon("acid.zalan.do/v1", "OperatorConfiguration", {
    configuration: struct({ kubernetes: struct({ node_readiness_label: textMap() }) }),
  }),
  longhornVolumes: addon("longhorn.io/v1beta2", "Volume", {
    spec: struct({ replicaSoftAntiAffinity: text }),
    status: struct({
      state: text,
      currentNodeID: text,
      kubernetesStatus: struct({ namespace: text, pvcName: text }),
    }),
  }),
  longhornReplicas: addon("longhorn.io/v1beta2", "Replica", {
    spec: struct({ volumeName: text, nodeID: text, healthyAt: text, failedAt: text, desireState: text }),
    status: struct({ currentState: text }),
  }),
  longhornSettings: addon("longhorn.io/v1beta2", "Setting", { value: text }),
};
