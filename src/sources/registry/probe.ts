// Proves a release: its own image, every image that it lists, and their signatures.
import { type ImageProof, type NodePull, type PayloadProbe, servedBy } from "../../cluster/inputs/payload.ts";
import { requirementsFor } from "../../platform/release/image-policies.ts";
import { formatImage, type ImageReference } from "../../platform/release/image-reference.ts";
import { pullRoute, type Routing, usualComponentRepository } from "../../platform/release/pull-route.ts";
import { minorOf } from "../../platform/release/versions.ts";
import { messageOf } from "../../util/errors.ts";
import { excerpt } from "../../util/wording.ts";
import { checkArchitecture, checkLayers, type Located, locate, unasked } from "./image.ts";
import { Network } from "./network.ts";
import type { PullSettings } from "./pull-settings.ts";
import { type Component, contentsOf, NotARelease, type ReleaseContents, readRelease } from "./release.ts";
import { proveSignature } from "./release-signature.ts";
import type { SignatureSettings } from "./signature-settings.ts";
import { checkSigstore } from "./sigstore.ts";

/** A node's pull, with the release's describing files if its pod got to print them. */
export type NodeReport = NodePull & { files?: ReadonlyMap<string, string> };

export interface ProbeOrder {
  release: ImageReference;
  /** The target's, or failing that the cluster's. */
  version: string | null;
  architectures: readonly string[];
  pull: PullSettings;
  /** Absent when only the release's own description is wanted. */
  signatures?: SignatureSettings;
  /** The digest of the release that the nodes run, if its list is wanted too. */
  runningDigest?: string;
  /** Absent when nothing may be contacted. */
  timeoutMs?: number;
  node?: NodeReport;
  onProgress?: (done: number, total: number) => void;
}

export async function probePayload(order: ProbeOrder): Promise<PayloadProbe> {
  const { release, pull, signatures, timeoutMs, node } = order;
  // Without the rules, a request could go where the cluster forbids it, and would prove nothing.
  const routing = pull.unread.some(({ affects }) => affects === "route") ? undefined : pull;
  const network = timeoutMs === undefined ? undefined : new Network(pull, timeoutMs);
  try {
    const [images, gpg] = await Promise.all([
      routing && new ReleaseProbe(order, network).run(),
      signatures?.verification && proveSignature(release, signatures.verification, routing, network),
    ]);
    return {
      image: formatImage(release),
      offline: !network,
      ...images,
      gpg,
      node: node && { node: node.node, outcome: node.outcome, detail: node.detail },
      ownCredentials: pull.ownCredentials,
      unreadSettings: [...pull.unread, ...(signatures?.unread ?? [])],
    };
  } finally {
    network?.close();
  }
}

class ReleaseProbe {
  readonly #order: ProbeOrder;
  readonly #network: Network | undefined;
  #routing: Routing;

  constructor(order: ProbeOrder, network: Network | undefined) {
    this.#order = order;
    this.#network = network;
    this.#routing = order.pull;
  }

  async run(): Promise<Partial<PayloadProbe>> {
    const { release: image, signatures, onProgress } = this.#order;
    const release = await this.#locateRelease();
    const { contents, contentsFault } = await this.#contentsOf(release);
    const described = { release: release.proof, metadata: contents?.metadata, crds: contents?.crds, contentsFault };
    if (!signatures) return described;

    const shipped = signatures.applied(contents?.policies ?? []);
    const listed = contents?.components ?? [];
    let done = 0;
    const prove = async (located: Located, original: ImageReference): Promise<ImageProof> => {
      const requirements = requirementsFor(original, signatures.policies, shipped);
      await Promise.all([checkLayers(located), checkSigstore(located, original, requirements)]);
      onProgress?.(++done, listed.length + 1);
      return located.proof;
    };
    const [components, runningComponents] = await Promise.all([
      Promise.all(listed.map(async (component) => prove(await this.#locate(component), component.image))),
      contents && this.#runningComponents(release),
      checkArchitecture(release).then(() => prove(release, image)),
    ]);
    return contents
      ? { ...described, components, runningComponents }
      : { ...described, usualComponents: this.#usualComponents() };
  }

  async #locate(component: Component): Promise<Located> {
    const route = pullRoute(component.image, this.#order.release, this.#routing);
    return this.#network
      ? locate(component, route, this.#order.architectures, this.#network)
      : unasked(component, route);
  }

  async #locateRelease(): Promise<Located> {
    const component = { names: ["release"], image: this.#order.release };
    const located = await this.#locate(component);
    const { route, attempts } = located.proof;
    const mirrorsLackIt = attempts.every(({ outcome }) => outcome === "missing");
    if (this.#order.node?.outcome !== "pulled" || route.sourceLeftOut !== "not-shown-reachable" || !mirrorsLackIt)
      return located;
    // The node got what no mirror has, so it reaches the source.
    this.#routing = { ...this.#routing, reachesInternet: true };
    return this.#locate(component);
  }

  /** Every architecture of a release has the same version, predecessors and list. */
  async #contentsOf({
    repository,
    instances: [first],
  }: Located): Promise<{ contents?: ReleaseContents } & Pick<PayloadProbe, "contentsFault">> {
    let contentsFault: PayloadProbe["contentsFault"];
    try {
      if (repository && first) return { contents: await readRelease(repository, first.manifest) };
    } catch (error) {
      contentsFault = { detail: excerpt(messageOf(error)), final: error instanceof NotARelease };
    }
    try {
      const files = this.#order.node?.files;
      return files ? { contents: contentsOf(files) } : { contentsFault };
    } catch (error) {
      // No digest vouches for a pod's log, so a fault in it is never final.
      return { contentsFault: contentsFault ?? { detail: excerpt(messageOf(error)), final: false } };
    }
  }

  /** Looked for beside the target. It only refines the disk's estimate, so a failure is no fault. */
  async #runningComponents({ proof }: Located): Promise<PayloadProbe["runningComponents"]> {
    const { release, runningDigest: digest } = this.#order;
    if (!digest || !servedBy(proof)) return undefined;
    const image = { host: release.host, repository: release.repository, digest };
    const { repository, instances } = await this.#locate({ names: [], image });
    const running =
      repository && instances[0] && (await readRelease(repository, instances[0].manifest).catch(() => {}));
    return running
      ? Object.fromEntries(running.components.map(({ image, names }) => [image.digest, names]))
      : undefined;
  }

  #usualComponents(): PayloadProbe["usualComponents"] {
    const { release, version } = this.#order;
    const major = minorOf(version)?.major;
    const repository = major && release.digest ? usualComponentRepository(release, major) : undefined;
    return repository
      ? { repository, route: pullRoute({ ...release, repository }, release, this.#routing) }
      : undefined;
  }
}
