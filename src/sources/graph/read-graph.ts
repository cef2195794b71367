// The update graph for one cluster: from its own update service, or from what the user names.
import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";
import { clusterProxy, trustedBundle } from "../../cluster/inputs/image-config.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import { graphArchitecture } from "../../platform/release/graph/architecture.ts";
import { channelsToJoin } from "../../platform/release/graph/channels.ts";
import {
  type ChannelGraph,
  howToSave,
  joinGraphs,
  minorsReachedBy,
  type ReadGraph,
} from "../../platform/release/graph/graph.ts";
import { UserError } from "../../util/errors.ts";
import { excerpt } from "../../util/wording.ts";
import { systemRoots, trustIn } from "../net/trust.ts";
import type { Source } from "../source.ts";
import { readSavedGraphs } from "./files.ts";
import { askService, type GraphOrder, publicService, type Served, saveCommand, shownAddress } from "./service.ts";

export interface GraphAccess {
  /** URLs and paths. They replace the cluster's own service. */
  given?: readonly string[];
  isLive: boolean;
  /** Lets saved state ask its cluster's update service. */
  online?: boolean;
  timeoutMs: number;
}

const noProxy = { httpProxy: "", httpsProxy: "", noProxy: "" };

export async function readGraph(
  source: Pick<Source, "read">,
  { clusterVersion, nodes, to }: { clusterVersion: ClusterVersion; nodes: readonly Node[]; to: string },
  { given = [], isLive, online, timeoutMs }: GraphAccess,
): Promise<ReadGraph> {
  const architecture = graphArchitecture(clusterVersion, nodes);
  const order: GraphOrder = { architecture, channels: channelsToJoin(clusterVersion, to) };
  const upstream = clusterVersion.spec.upstream || publicService;
  const own = serviceAt(upstream);
  const save = saveCommand(own ?? new URL(publicService), order);

  /** As the cluster-version operator does: through the cluster's proxy, trusting its bundle alone if it has one. */
  async function askOwn(): Promise<Served> {
    if (!isLive && !online) return { graphs: [], fault: "with --from, the update service is asked only with --online" };
    if (!own)
      return { graphs: [], fault: `the ClusterVersion's upstream is no http or https URL (${excerpt(upstream, 80)})` };
    const [proxies, bundles] = await Promise.all([source.read(clusterProxy), source.read(trustedBundle)]);
    const bundle = bundles.items[0]?.data["ca-bundle.crt"];
    const trust = trustIn(bundle ? [bundle] : systemRoots(process.env));
    const served = await askService(own, order, { trust, proxy: proxies.items[0]?.status ?? noProxy, timeoutMs });
    const unread = proxies.shortfall ?? bundles.shortfall;
    if (!served.fault || !unread) return served;
    return { ...served, fault: `${served.fault}; the cluster's proxy or CAs were not read, as ${unread.reason}` };
  }

  /** An address that the user names is for this machine to reach. */
  async function readGiven(place: string): Promise<Served> {
    if (!isUrl(place)) return { graphs: await readSavedGraphs(place, architecture, howToSave(save)) };
    const url = serviceAt(place);
    if (!url) throw new UserError("--graph is not a valid http or https URL. Give one, or a path.");
    const bundle = (await source.read(trustedBundle)).items[0]?.data["ca-bundle.crt"] ?? "";
    const [channel, named] = [url.searchParams.get("channel"), url.searchParams.get("arch")];
    return askService(
      url,
      { channels: channel ? [channel] : order.channels, architecture: named || architecture },
      { trust: trustIn([bundle, ...systemRoots(process.env)]), proxy: noProxy, timeoutMs },
    );
  }

  const results = await Promise.all(given.length > 0 ? given.map(readGiven) : [askOwn()]);
  const graphs = results.flatMap((result) => result.graphs);
  requireOneArchitecture(graphs, clusterVersion, `The cluster's is taken to be ${architecture}. ${howToSave(save)}`);
  return {
    graph: joinGraphs(graphs),
    architecture,
    origins: (given.length > 0 ? given : [upstream]).map((place) => {
      const url = serviceAt(place);
      return url ? shownAddress(url) : excerpt(place);
    }),
    isSaved: !given.every(isUrl),
    minorsReached: minorsReachedBy(graphs),
    saveCommand: save,
    fault: results.find(({ fault }) => fault)?.fault,
  };
}

function isUrl(place: string): boolean {
  return /^[a-z][a-z\d+.-]+:\/\//i.test(place);
}

function serviceAt(address: string): URL | undefined {
  return /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
}

/** Each architecture has the same versions under other digests, and a route of those would lead nowhere. */
function requireOneArchitecture(graphs: readonly ChannelGraph[], { status }: ClusterVersion, remedy: string): void {
  const digestOf = (image: string): string | undefined => image.split("@")[1];
  const digests = new Map([[status.desired.version, digestOf(status.desired.image)]]);
  for (const { version, payload } of graphs.flatMap(({ reply }) => reply.nodes)) {
    const [known, digest] = [digests.get(version), digestOf(payload)];
    if (known && digest && known !== digest) {
      const other = version === status.desired.version ? "the cluster runs" : "it also gives";
      throw new UserError(
        `The update graph gives ${version} the digest ${excerpt(digest, 20)}, but ${other} ${excerpt(known, 20)}, as with a graph of another architecture. ${remedy}`,
      );
    }
    digests.set(version, known ?? digest);
  }
}
