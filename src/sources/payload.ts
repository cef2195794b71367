// Reads what the registry probe needs from the cluster, runs it, and cuts its result into the checks' inputs.

import type { Node } from "../cluster/inputs/nodes.ts";
import {
  offline,
  type PayloadProbe,
  payloadInput,
  type ReleaseMetadata,
  type ReleaseSizes,
  releaseInput,
  servedBy,
  sizesInput,
  type UnreadSetting,
} from "../cluster/inputs/payload.ts";
import type { Shortfall } from "../cluster/reading.ts";
import { type Reading, unread } from "../cluster/reading.ts";
import type { InputId, Inputs } from "../cluster/snapshot.ts";
import type { TargetRequest } from "../cluster/target-request.ts";
import { architecturesOf } from "../platform/nodes/nodes.ts";
import { topologyOf } from "../platform/nodes/topology.ts";
import { byRunning, oc } from "../platform/oc.ts";
import { chooseHops } from "../platform/release/hops.ts";
import { formatImage, isSameImage, parseImage } from "../platform/release/image-reference.ts";
import { askForImage, type Target } from "../platform/release/target.ts";
import { excerpt } from "../util/wording.ts";
import type { Credentials } from "./registry/credentials.ts";
import type { NodeReport } from "./registry/probe.ts";
import { readPullSettings } from "./registry/pull-settings.ts";
import { readSignatureSettings } from "./registry/signature-settings.ts";
import type { ProofQuestion, Source } from "./source.ts";

export interface RegistryAccess {
  /** Absent when registries may not be contacted. */
  timeoutMs?: number;
  /** The user's word, which replaces what the cluster shows. */
  nodesReachSources?: boolean;
  /** Stand in for a pull secret that cannot be read. */
  credentials?: Credentials;
  /** The images of workloads are asked for too. */
  workloadImages?: boolean;
  /** Has a node pull the image. It is the only thing in a probe that writes. */
  pullOnNode?: (image: string, nodes: readonly Node[]) => Promise<NodeReport>;
}

export interface PayloadOrder {
  inputs: ReadonlySet<InputId>;
  target: TargetRequest;
  registry?: RegistryAccess;
  onImages?: (done: number, total: number) => void;
  /** Told of each probe that asked a registry. */
  onProof?: (question: ProofQuestion, probe: PayloadProbe) => void;
}

type Facts = { [Id in "clusterVersion" | "infrastructure" | "nodes"]: Promise<Inputs[Id]> };

export async function readPayload(source: Source, facts: Facts, order: PayloadOrder): Promise<Reading<PayloadProbe>> {
  return probeTarget(source, facts, order, chooseHops(await facts.clusterVersion, order.target).update.target);
}

/** Nothing is pulled onto a node or sized for a release that is still a whole update away. */
export async function readSecondHopPayload(
  source: Source,
  facts: Facts,
  order: PayloadOrder,
): Promise<Reading<PayloadProbe>> {
  const inputs = new Set([...order.inputs].filter((input) => input !== "releaseSizes"));
  const registry = order.registry && { ...order.registry, pullOnNode: undefined };
  const { secondHop } = chooseHops(await facts.clusterVersion, order.target);
  return probeTarget(source, facts, { ...order, inputs, registry, onImages: undefined }, secondHop);
}

async function probeTarget(
  source: Source,
  facts: Facts,
  order: PayloadOrder,
  target: Target | null,
): Promise<Reading<PayloadProbe>> {
  if (!target?.image) return { input: payloadInput, items: [] };
  const release = parseImage(target.image);
  if (!release)
    return unread(payloadInput, { reason: `${excerpt(target.image)} is not a pull spec`, remedy: askForImage });

  const [clusterVersion] = (await facts.clusterVersion).items;
  const [nodes, infrastructure] = await Promise.all([facts.nodes, facts.infrastructure]);
  const hosted = topologyOf(infrastructure.items[0], nodes.items) === "External";
  const whole = order.inputs.has("payload");
  const stated = order.registry?.nodesReachSources;
  const question = { image: formatImage(release), whole, nodesReachSources: stated };
  const saved = order.registry?.timeoutMs === undefined ? await source.captured?.proofOf(question, source) : undefined;
  if (saved?.items[0]) order.onProof?.(question, saved.items[0]);
  if (saved) return saved;

  const [pull, signatures, node] = await Promise.all([
    readPullSettings(source, clusterVersion, order.registry?.credentials),
    whole ? readSignatureSettings(source, clusterVersion, target, hosted) : undefined,
    order.registry?.pullOnNode?.(target.image, nodes.items),
  ]);
  const history = clusterVersion?.status.history ?? [];
  const running = history.find(({ state }) => state === "Completed");
  // Pods may run the images of an update that did not complete, which neither release's list names.
  const since = history.slice(0, running && history.indexOf(running));
  const sizable =
    order.inputs.has("releaseSizes") && since.every(({ image }) => isSameImage(image, formatImage(release)));
  const architectures = architecturesOf(nodes.items);
  const { probePayload } = await import("./registry/probe.ts");
  const probe = await probePayload({
    release,
    version: target.version ?? running?.version ?? null,
    architectures,
    // A hosted cluster's offers are fetched from its management cluster, whose network is not its nodes'.
    pull: { ...pull, reachesInternet: stated ?? (pull.reachesInternet && !hosted), isCutOff: stated === false },
    signatures,
    runningDigest: sizable ? parseImage(running?.image ?? "")?.digest : undefined,
    timeoutMs: order.registry?.timeoutMs,
    node,
    onProgress: order.onImages,
  });
  probe.unreadSettings.push(...unknownArchitectures(nodes, architectures));
  if (!probe.offline) order.onProof?.(question, probe);
  return { input: payloadInput, items: [probe] };
}

function unknownArchitectures({ input, shortfall }: Reading<Node>, known: readonly string[]): UnreadSetting[] {
  if (known.length > 0 && !shortfall) return [];
  const none = { reason: "no node names its architecture", ...byRunning("Look at them", oc`get nodes -o wide`) };
  return [{ input, ...(shortfall ?? none), affects: "architecture" }];
}

export function metadataIn({ items: [probe], shortfall }: Reading<PayloadProbe>): Reading<ReleaseMetadata> {
  if (probe?.metadata) return { input: releaseInput, items: [probe.metadata] };
  const { reason, remedy, endsInCommand }: Shortfall = shortfall ?? (probe?.offline ? offline : notServed);
  return unread(releaseInput, {
    reason: `the release's version and predecessors were not read: ${probe?.contentsFault?.detail ?? reason}`,
    remedy,
    endsInCommand,
  });
}

const notServed = {
  reason: "no registry served it to this machine",
  remedy: "Make the release readable from here, or add --probe-node; the payload check shows what was tried.",
};

/** Only from a list that was read whole: a part would understate the need. */
export function sizesIn(reading?: Reading<PayloadProbe>): Reading<ReleaseSizes> {
  const { components, runningComponents } = reading?.items[0] ?? {};
  const measured = components?.every((proof) => servedBy(proof) && proof.faults.every(({ part }) => part === "layer"));
  if (!components || !runningComponents || !measured) return { input: sizesInput, items: [] };
  const sized = components.map(({ names, image, layers }) => ({ names, image, layers }));
  return { input: sizesInput, items: [{ components: sized, runningComponents }] };
}
