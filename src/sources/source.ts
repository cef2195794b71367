import type { Kubelet } from "../cluster/kubelet.ts";
import type { KubeObject } from "../cluster/meta.ts";
import type { Feed } from "../cluster/monitoring.ts";
import type { Node } from "../cluster/nodes.ts";
import type { Reading } from "../cluster/reading.ts";
import type { Resource } from "../cluster/resource.ts";

/** A live cluster or saved state. What it cannot read comes back as a shortfall, not as an error. */
export interface Source {
  read<T extends KubeObject>(resource: Resource<T>): Promise<Reading<T>>;
  readKubelet(node: Node): Promise<Kubelet>;
  /** Absent from a source that holds nothing of the cluster's monitoring. */
  readFeed?<T>(feed: Feed<T>): Promise<Reading<T>>;
  observedAt(): number;
  /** What the readings so far took for granted. */
  assumptions(): string[];
}
