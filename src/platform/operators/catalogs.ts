// What OLM's catalogs offer an add-on today, and which of them stay behind when the cluster moves on.
import semver from "semver";
import {
  authorProperties,
  imageTemplate,
  type PackageManifest,
  propertiesAnnotation,
  type ServiceVersion,
  type Subscription,
  skipRange,
} from "../../cluster/inputs/olm.ts";
import { nameOf } from "../../cluster/meta.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import type { ObjectRef } from "../../report/report.ts";
import { isOlder, kubernetesOf, minorOf } from "../release/versions.ts";
import { limitIn, stops } from "./addon-limits.ts";

export const marketplace = "openshift-marketplace";

export function subscriptionOf(addon: ServiceVersion, all: readonly Subscription[]): Subscription | undefined {
  const { namespace, name } = addon.metadata;
  return all.find(({ metadata, status }) => metadata.namespace === namespace && status.installedCSV === name);
}

/** Those of the add-ons that have a limit: no other package is worth asking for. */
export function limitedSubscriptions(inputs: Pick<Inputs, "serviceVersions" | "subscriptions">): Subscription[] {
  return inputs.serviceVersions.items
    .filter(({ metadata }) => limitIn(metadata.annotations[propertiesAnnotation]))
    .flatMap((addon) => subscriptionOf(addon, inputs.subscriptions.items) ?? [])
    .filter(({ spec }) => spec.name && spec.source && spec.sourceNamespace);
}

/** Names repeat across catalogs. */
export function packageOf({ spec }: Subscription, all: readonly PackageManifest[]): PackageManifest | undefined {
  return all.find(
    (found) =>
      nameOf(found) === spec.name &&
      found.status.catalogSource === spec.source &&
      found.status.catalogSourceNamespace === spec.sourceNamespace,
  );
}

/** The head of a channel that is newer than what is installed, and shows no limit that stops the hop. */
export interface Way {
  channel: string;
  isOwnChannel: boolean;
  head: string;
  /** A head that shows no limit likely has none, if the installed version shows its own in the same place. */
  lifts: "surely" | "likely" | "perhaps";
  max?: string;
  /** The channel lists the installed version, or its head skips from it. The edges themselves are not shown. */
  hasPath: boolean;
}

/** The surest, and among equals the add-on's own channel. It is installed before the hop, so it must run on `from`. */
export function wayInCatalog(
  addon: ServiceVersion,
  subscription: Subscription,
  { status }: PackageManifest,
  { from, to }: { from: string | null; to: string | null },
): Way | undefined {
  const limitShownIn = (json: string | undefined): ReturnType<typeof limitIn> =>
    limitIn(json && `{"properties":${json}}`);
  const installed = addon.spec.version;
  const withoutLimit = limitShownIn(addon.metadata.annotations[authorProperties]) ? "likely" : "perhaps";
  const ways = status.channels.flatMap(({ name, currentCSV: head, currentCSVDesc, entries }): Way[] => {
    const { version, annotations, minKubeVersion } = currentCSVDesc;
    const limit = limitShownIn(annotations[authorProperties]);
    const isNewer = head !== nameOf(addon) && !isOlder(version, installed);
    if (!isNewer || stops(limit, to) || (minorOf(minKubeVersion)?.minor ?? 0) > kubernetesOf(from)) return [];
    const isOwnChannel = name === (subscription.spec.channel || status.defaultChannel);
    const range = annotations[skipRange];
    const hasPath =
      isOwnChannel ||
      entries.some((entry) => entry.name === nameOf(addon)) ||
      (Boolean(range) && semver.satisfies(installed, range ?? "", { includePrerelease: true }));
    const max = limit && "max" in limit ? limit.max : undefined;
    return [{ channel: name, isOwnChannel, head, lifts: max ? "surely" : withoutLimit, max, hasPath }];
  });
  const doubt = ({ hasPath, lifts, isOwnChannel }: Way): number =>
    4 * Number(!hasPath) + 2 * Number(lifts !== "surely") + Number(!isOwnChannel);
  return ways.sort((a, b) => doubt(a) - doubt(b))[0];
}

export interface PinnedCatalog {
  object: ObjectRef;
  minor: string;
}

/** The platform moves only its own. A digest, or a tag of another form, tells no minor. */
export function pinnedCatalogs(inputs: Pick<Inputs, "catalogSources" | "clusterCatalogs">): PinnedCatalog[] {
  const sources = inputs.catalogSources.items
    .filter(({ metadata }) => !metadata.annotations[imageTemplate])
    .map(({ metadata: { namespace, name }, spec }) => ({
      object: { kind: "CatalogSource", namespace, name },
      image: spec.image,
      stockName: namespace === marketplace ? name : "",
    }));
  const clusterWide = inputs.clusterCatalogs.items.map(({ metadata: { name }, spec }) => ({
    object: { kind: "ClusterCatalog", name },
    image: spec.source.image.ref,
    stockName: /^openshift-(.*)/.exec(name)?.[1] ?? "",
  }));
  return [...sources, ...clusterWide].flatMap(({ object, image, stockName }) => {
    const isStock =
      /^((redhat|certified|community)-operators|redhat-marketplace)$/.test(stockName) &&
      image.startsWith("registry.redhat.io/redhat/");
    const minor = /(?:index|catalog)[^/:@]*:v?([45]\.\d+)$/.exec(image)?.[1];
    return minor && !isStock ? [{ object, minor }] : [];
  });
}
