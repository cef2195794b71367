// A lab that holds a large cluster of realistic objects.
import { largeCluster } from "../../fixtures/large-cluster.ts";
import { object } from "../../fixtures/objects.ts";
import { startLab } from "../../lab/lab.ts";
import { largeResources } from "../../lab/protobuf/descriptors.ts";
import { store } from "../../lab/store.ts";
import { dress, dressStats } from "./dress.ts";
import { storedAs } from "./encode.ts";

const largeKinds = new Set(largeResources.map(([, { kind }]) => kind));

/** Each Deployment has been rolled out once before, and keeps that ReplicaSet. */
export function* withHistory(objects) {
  let replicaSet;
  for (const next of objects) {
    if (next.kind === "ReplicaSet") replicaSet = next;
    if (next.kind !== "Deployment") yield next;
    else {
      const { metadata, spec } = replicaSet;
      yield { ...next, spec };
      yield { ...replicaSet, metadata: { ...metadata, name: `${metadata.name}-old` }, spec: { ...spec, replicas: 0 } };
    }
  }
}

export function* entriesOf(cluster, objects) {
  const createdAt = cluster.ago(24 * 60);
  for (const next of withHistory(objects)) yield storedAs(dress(next, createdAt));
}

function serveKubelets(lab, cluster) {
  const podsByNode = new Map(cluster.all("Node").map(({ metadata }) => [metadata.name, []]));
  for (const pod of cluster.all("Pod")) podsByNode.get(pod.spec.nodeName).push(pod);
  for (const [index, { metadata, status }] of cluster.all("Node").entries()) {
    // The documentation ranges of IPv4 are too small.
    const address = `2001:db8::${index + 1}`;
    status.addresses = [{ type: "InternalIP", address }];
    const { stats, configz } = cluster.kubelets[metadata.name];
    lab.kubelets.serve(address, { stats: dressStats(stats, podsByNode.get(metadata.name), cluster.ago(0)), configz });
  }
}

export async function startLoadedLab({ nodes, pods, release, apiServerFlags }) {
  const cluster = largeCluster(nodes, pods, { now: Date.now() });
  release?.offerIn(cluster);
  const lab = await startLab({ apiServerFlags });
  try {
    serveKubelets(lab, cluster);
    const large = cluster.objects.filter(({ kind }) => largeKinds.has(kind));
    const names = new Set(large.flatMap(({ metadata }) => metadata.namespace ?? []));
    const namespaces = [...names].map((name) =>
      object("v1", "Namespace", name, { spec: {}, status: { phase: "Active" } }),
    );
    await lab.apply(cluster.objects.filter(({ kind }) => !largeKinds.has(kind)));
    // Started afresh, it lists what is there, which costs far less than following each write.
    await lab.restartApiServer(() => store(lab.etcd, entriesOf(cluster, [...namespaces, ...large])));
    return { ...lab, cluster };
  } catch (error) {
    await lab.stop();
    throw error;
  }
}
