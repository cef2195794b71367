import { type Kubelet, kubeletInput } from "../cluster/kubelet.ts";
import type { KubeObject } from "../cluster/meta.ts";
import type { Node } from "../cluster/nodes.ts";
import { type PayloadProbe, payloadInput, type ReleaseMetadata, releaseInput } from "../cluster/payload.ts";
import { type Reading, unread } from "../cluster/reading.ts";
import { type Resource, resourceName } from "../cluster/resource.ts";
import { type InputId, type Inputs, type ResourceId, resources, type Snapshot } from "../cluster/snapshot.ts";
import { isWindows } from "../platform/nodes.ts";
import { chooseUpdate, type TargetRequest } from "../platform/target.ts";
import { probePayload } from "../registry/probe.ts";
import { readPullSettings } from "../registry/pull-settings.ts";
import type { Source } from "./source.ts";

export interface Order {
  inputs: ReadonlySet<InputId>;
  target: TargetRequest;
  /** Absent when registries may not be contacted. */
  registry?: { timeoutMs: number };
  /** Told which inputs are still being read. */
  onProgress?: (waitingFor: string[]) => void;
}

/** Every report needs these, to name the cluster, its topology and the target. */
const alwaysRead: readonly InputId[] = ["clusterVersion", "infrastructure", "nodes", "releaseMetadata"];

const notAsked = { reason: "no selected check reads it", remedy: "Run without --only and --skip." };

/** Reads the inputs side by side. One that depends on another starts when that one is in. */
export async function gather(source: Source, order: Order): Promise<Snapshot> {
  const waiting = new Set<string>();
  async function tracked<T>(id: InputId, name: string, read: () => Promise<Reading<T>>): Promise<Reading<T>> {
    if (!order.inputs.has(id) && !alwaysRead.includes(id)) return unread(name, notAsked);
    order.onProgress?.([...waiting.add(name)]);
    const reading = await read();
    waiting.delete(name);
    order.onProgress?.([...waiting]);
    return reading;
  }

  const entries = Object.entries(resources) as [ResourceId, Resource<KubeObject>][];
  const started = Object.fromEntries(
    entries.map(([id, resource]) => [id, tracked(id, resourceName(resource), () => source.read(resource))]),
  ) as { [Id in ResourceId]: Promise<Inputs[Id]> };
  let probing: Promise<Reading<PayloadProbe>> | undefined;
  const probe = (): Promise<Reading<PayloadProbe>> => {
    probing ??= started.clusterVersion.then((reading) => readPayload(source, reading, order));
    return probing;
  };
  const pending: { [Id in InputId]: Promise<Inputs[Id]> } = {
    ...started,
    kubelets: tracked("kubelets", kubeletInput, async () => readKubelets(source, await started.nodes)),
    payload: tracked("payload", payloadInput, probe),
    releaseMetadata: tracked("releaseMetadata", releaseInput, async () => {
      const { target } = chooseUpdate(await started.clusterVersion, order.target);
      return target?.offer === "none" && target.stage !== "under-way"
        ? metadataIn(await probe())
        : { input: releaseInput, items: [] };
    }),
  };
  const settled = await Promise.all(Object.entries(pending).map(async ([id, reading]) => [id, await reading]));
  return { observedAt: source.observedAt(), assumptions: source.assumptions(), inputs: Object.fromEntries(settled) };
}

async function readKubelets(source: Source, nodes: Reading<Node>): Promise<Reading<Kubelet>> {
  const linuxNodes = nodes.items.filter((node) => !isWindows(node));
  return { input: kubeletInput, items: await Promise.all(linuxNodes.map((node) => source.readKubelet(node))) };
}

async function readPayload(
  source: Source,
  reading: Inputs["clusterVersion"],
  order: Order,
): Promise<Reading<PayloadProbe>> {
  const image = chooseUpdate(reading, order.target).target?.image;
  if (!image) return { input: payloadInput, items: [] };
  if (!order.registry) {
    return unread(payloadInput, {
      reason: "saved state is judged without contacting a registry",
      remedy: "Add --online to look for the release from this machine.",
    });
  }
  const settings = await readPullSettings(source, reading.items[0]);
  return { input: payloadInput, items: [await probePayload(image, settings, order.registry.timeoutMs)] };
}

function metadataIn({ items: [probe], shortfall }: Reading<PayloadProbe>): Reading<ReleaseMetadata> {
  if (probe?.metadata) return { input: releaseInput, items: [probe.metadata] };
  const fault = probe?.metadataFault ?? shortfall?.reason ?? "no registry served it to this machine";
  return unread(releaseInput, {
    reason: `the release's version and predecessors were not read: ${fault}`,
    remedy: shortfall?.remedy ?? "Make the release readable from here; the payload check shows what was tried.",
  });
}
