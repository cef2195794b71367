// The made-up clusters that the manual's commands are run on.
import { Cluster } from "../fixtures/cluster.ts";
import { exampleCluster } from "../fixtures/example.ts";
import { replyOf } from "../fixtures/graph.ts";
import { finishPool } from "../fixtures/guarded.ts";
import { GB } from "../fixtures/objects.ts";
import { cluster as hiddenMirror } from "../scenarios/payload-hidden-by-tag-mirror/state.ts";

export const graph = replyOf(["4.18.9 4.19.3", "4.19.3 4.20.5"]);

function fixed(): Cluster {
  const cluster = exampleCluster({ diskCapacity: 120 * GB });
  const budget = cluster.get("PodDisruptionBudget", "db");
  budget.spec.minAvailable = 0;
  Object.assign(budget.status, { desiredHealthy: 0, disruptionsAllowed: 1 });
  return cluster;
}

/** Three hours on, at 4.19.3. */
function updated(cluster: Cluster): Cluster {
  cluster.now += 3 * 3_600_000;
  cluster.startUpdate("4.19.3", 100);
  cluster.renderConfigs();
  for (const pool of ["master", "worker"]) finishPool(cluster, pool);
  for (const node of cluster.all("Node")) cluster.set(node, "Ready", "True").status.nodeInfo.kubeletVersion = "v1.32.4";
  for (const { status } of cluster.all("ClusterOperator")) status.versions[0].version = "4.19.3";
  Object.assign(cluster.version.status.history[0], { state: "Completed", completionTime: cluster.ago(20) });
  for (const done of [cluster.version, cluster.operator("machine-config")]) cluster.set(done, "Progressing", "False");
  return cluster;
}

export const states: Record<string, () => Cluster> = {
  example: exampleCluster,
  "example-fixed": fixed,
  "example-updated": () => updated(fixed()),
  "hidden-mirror": () => hiddenMirror,
  "thirty-workers": () => new Cluster({ workers: 30 }),
};
