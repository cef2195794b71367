import type { EtcdInfo } from "../cluster/inputs/etcd-info.ts";
import type { Kubelet } from "../cluster/inputs/kubelet.ts";
import type { Feed } from "../cluster/inputs/monitoring.ts";
import type { Node } from "../cluster/inputs/nodes.ts";
import type { PayloadProbe } from "../cluster/inputs/payload.ts";
import type { ImageAnswer } from "../cluster/inputs/workload-images.ts";
import type { KubeObject } from "../cluster/meta.ts";
import type { Lacking, Reading } from "../cluster/reading.ts";
import type { Resource } from "../cluster/resource.ts";
import type { TargetRequest } from "../cluster/target-request.ts";
import { cached } from "../util/collections.ts";

/** What a probe was to find out. */
export interface ProofQuestion {
  image: string;
  /** False if only the release's own description was wanted. */
  whole: boolean;
  nodesReachSources?: boolean;
}

/** What only a capture holds. */
export interface Captured {
  /** What the flags named when it was taken. */
  target: TargetRequest;
  /** Undefined unless it was made for this very image, and for the settings that `judged` has. */
  proofOf(question: ProofQuestion, judged: Source): Promise<Reading<PayloadProbe> | undefined>;
  /** Undefined unless it was taken with --workload-images. */
  imageAnswers(): Reading<ImageAnswer> | undefined;
  /** Of the kubelets that have been read. */
  lackingOfKubelets(): Lacking | undefined;
}

/** A live cluster or saved state. What it cannot read comes back as a shortfall, not as an error. */
export interface Source {
  read<T extends KubeObject>(resource: Resource<T>): Promise<Reading<T>>;
  readKubelet(node: Node): Promise<Kubelet>;
  /** Absent from a source that holds nothing of the cluster's monitoring. */
  readFeed?<T>(feed: Feed<T>): Promise<Reading<T>>;
  /** Only a must-gather has it. */
  etcdInfo?: EtcdInfo;
  captured?: Captured;
  observedAt(): number;
  /** What the readings so far took for granted. */
  assumptions(): string[];
}

/** No request is made twice, however many parts of a run want its answer. */
export function readingOnce(read: Source["read"]): Source["read"] {
  const readings = new Map<string, Promise<Reading<KubeObject>>>();
  // One request has one schema.
  return <T extends KubeObject>(resource: Resource<T>) =>
    cached(readings, JSON.stringify({ ...resource, schema: undefined }), () => read(resource)) as Promise<Reading<T>>;
}
