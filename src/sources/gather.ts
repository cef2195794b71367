import { shippedCrdsInput } from "../cluster/inputs/crds.ts";
import { etcdInfoInput } from "../cluster/inputs/etcd-info.ts";
import { type Kubelet, kubeletInput } from "../cluster/inputs/kubelet.ts";
import type { Feed } from "../cluster/inputs/monitoring.ts";
import type { Node } from "../cluster/inputs/nodes.ts";
import { type PayloadProbe, payloadInput, releaseInput, sizesInput, stillProbing } from "../cluster/inputs/payload.ts";
import { imageAnswersInput } from "../cluster/inputs/workload-images.ts";
import type { KubeObject } from "../cluster/meta.ts";
import { type Reading, unread } from "../cluster/reading.ts";
import { type Resource, resourceName } from "../cluster/resource.ts";
import { feeds, type InputId, type Inputs, type ResourceId, resources, type Snapshot } from "../cluster/snapshot.ts";
import { mirrorInputs } from "../platform/images/causes.ts";
import { isWindows } from "../platform/nodes/nodes.ts";
import { chooseHops } from "../platform/release/hops.ts";
import { isMinor } from "../platform/release/image-reference.ts";
import { cached } from "../util/collections.ts";
import type { GraphAccess } from "./graph/read-graph.ts";
import { readNarrowed } from "./narrowing.ts";
import { metadataIn, type PayloadOrder, readPayload, readSecondHopPayload, sizesIn } from "./payload.ts";
import { readingOnce, type Source } from "./source.ts";

export interface Order extends PayloadOrder {
  /** The caller probes the release by itself. */
  skipsPayload?: boolean;
  /** Used for the second hop of --via, where the target is X.Y or a graph is given. */
  graph?: GraphAccess;
  /** Told which inputs are still being read. */
  onProgress?: (waitingFor: string[]) => void;
}

/** Every report needs these, to name the cluster, its topology and the target. */
const alwaysRead: readonly InputId[] = ["clusterVersion", "infrastructure", "nodes", "releaseMetadata"];

const noMonitoring = { reason: "saved state holds no monitoring data", remedy: "Run against the live cluster." };
const notAsked = { reason: "no selected check reads it", remedy: "Run without --only and --skip." };

/** Reads the inputs side by side. One that depends on another starts when that one is in. */
export async function gather(source: Source, asked: Order): Promise<Snapshot> {
  const namesTarget = Object.values(asked.target).some((value) => value !== undefined);
  // Both hops and the workloads are pulled under the same settings.
  const shared = { ...source, read: readingOnce(source.read) };
  let request = namesTarget ? undefined : source.captured?.target;
  const wanted = request ?? asked.target;
  const needsGraph = isMinor(wanted.version) || (wanted.version && asked.graph?.given);
  if (wanted.via !== undefined && needsGraph && asked.graph)
    request = await (await import("./graph/second-hop.ts")).withSecondHop(shared, wanted, asked.graph);
  const order = { ...asked, target: request ?? asked.target };
  const waiting = new Set<string>();
  async function tracked<T>(id: InputId, name: string, read: () => Promise<Reading<T>>): Promise<Reading<T>> {
    // The steps of --via pause them, whichever checks run.
    const isForSteps = id === "pools" && order.target.via !== undefined;
    if (!order.inputs.has(id) && !alwaysRead.includes(id) && !isForSteps) return unread(name, notAsked);
    order.onProgress?.([...waiting.add(name)]);
    const reading = await read();
    waiting.delete(name);
    order.onProgress?.([...waiting]);
    return reading;
  }

  async function awaited<Id extends ResourceId>(...ids: Id[]): Promise<Pick<Inputs, Id>> {
    return Object.fromEntries(await Promise.all(ids.map(async (id) => [id, await start(id)])));
  }
  async function readResource(id: ResourceId, resource: Resource): Promise<Reading<KubeObject>> {
    return (await readNarrowed(id, resource, source, awaited)) ?? shared.read(resource);
  }
  const readings = new Map<ResourceId, Promise<Reading<KubeObject>>>();
  function start(id: ResourceId): Promise<Reading<KubeObject>> {
    return cached(readings, id, () => tracked(id, resourceName(resources[id]), () => readResource(id, resources[id])));
  }

  const started = Object.fromEntries((Object.keys(resources) as ResourceId[]).map((id) => [id, start(id)])) as {
    [Id in ResourceId]: Promise<Inputs[Id]>;
  };
  const fed = <T>(id: InputId, feed: Feed<T>): Promise<Reading<T>> =>
    tracked(id, feed.input, async () => source.readFeed?.(feed) ?? unread(feed.input, noMonitoring));
  let probing: Promise<Reading<PayloadProbe>> | undefined;
  const probe = (): Promise<Reading<PayloadProbe>> => {
    probing ??= order.skipsPayload
      ? Promise.resolve(unread(payloadInput, stillProbing))
      : readPayload(shared, started, order);
    return probing;
  };
  const pending: { [Id in InputId]: Promise<Inputs[Id]> } = {
    ...started,
    kubelets: tracked("kubelets", kubeletInput, async () => readKubelets(source, await started.nodes)),
    etcdInfo: Promise.resolve({ input: etcdInfoInput, items: source.etcdInfo ? [source.etcdInfo] : [] }),
    alerts: fed("alerts", feeds.alerts),
    filesystems: fed("filesystems", feeds.filesystems),
    etcdMetrics: fed("etcdMetrics", feeds.etcdMetrics),
    payload: tracked("payload", payloadInput, probe),
    secondHopPayload: readSecondHopPayload(shared, started, order),
    imageAnswers: tracked("imageAnswers", imageAnswersInput, async () => {
      const { registry } = order;
      if (!registry?.workloadImages || registry.timeoutMs === undefined)
        return source.captured?.imageAnswers() ?? { input: imageAnswersInput, items: [] };
      const facts = await awaited("clusterVersion", "pods", "namespaces", "operators", "imageConfig", ...mirrorInputs);
      return (await import("./workload-images.ts")).askForImages(shared, facts, registry, registry.timeoutMs);
    }),
    releaseSizes: tracked("releaseSizes", sizesInput, async () =>
      sizesIn(order.inputs.has("payload") ? await probe() : undefined),
    ),
    shippedCrds: tracked("shippedCrds", shippedCrdsInput, async () => {
      const crds = order.inputs.has("payload") ? (await probe()).items[0]?.crds : undefined;
      return { input: shippedCrdsInput, items: crds ? [crds] : [] };
    }),
    releaseMetadata: tracked("releaseMetadata", releaseInput, async () => {
      const { target } = chooseHops(await started.clusterVersion, order.target).update;
      return target?.offer === "none" && target.stage !== "under-way"
        ? metadataIn(await probe())
        : { input: releaseInput, items: [] };
    }),
  };
  const settled = await Promise.all(Object.entries(pending).map(async ([id, reading]) => [id, await reading]));
  return {
    observedAt: source.observedAt(),
    assumptions: source.assumptions(),
    request,
    inputs: Object.fromEntries(settled),
  };
}

async function readKubelets(source: Source, nodes: Reading<Node>): Promise<Reading<Kubelet>> {
  const linuxNodes = nodes.items.filter((node) => !isWindows(node));
  const items = await Promise.all(linuxNodes.map((node) => source.readKubelet(node)));
  return { input: kubeletInput, items, lacking: source.captured?.lackingOfKubelets() };
}
