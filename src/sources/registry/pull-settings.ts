import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";
import type { ConfigMap } from "../../cluster/inputs/config-maps.ts";
import {
  clusterProxy,
  imageConfig,
  mirrorResources,
  pullSecret,
  trustBundles,
} from "../../cluster/inputs/image-config.ts";
import type { UnreadSetting } from "../../cluster/inputs/payload.ts";
import { caMap } from "../../cluster/inputs/release-settings.ts";
import type { Reading } from "../../cluster/reading.ts";
import { parseImage } from "../../platform/release/image-reference.ts";
import { rulesOf } from "../../platform/release/mirrors.ts";
import type { Routing } from "../../platform/release/pull-route.ts";
import { reachesPublicService } from "../../platform/release/update-state.ts";
import type { Source } from "../source.ts";
import { type Credentials, parseCredentials } from "./credentials.ts";

/** All that a node knows when it pulls. It holds credentials, and stays inside this folder. */
export interface PullSettings extends Routing {
  credentials: Credentials;
  /** They are the user's, since the pull secret was not read. */
  ownCredentials: boolean;
  /** PEM bundles that are trusted for every host. */
  trustBundles: string[];
  /** PEM by `host` or `host..port`. */
  registryCAs: ReadonlyMap<string, string>;
  unread: UnreadSetting[];
}

export async function readPullSettings(
  source: Source,
  clusterVersion: ClusterVersion | undefined,
  standIn?: Credentials,
): Promise<PullSettings> {
  const readingImage = source.read(imageConfig);
  const [mirrorSets, image, proxy, secret, bundles, registryCAs] = await Promise.all([
    Promise.all(
      mirrorResources.map(async (resource) => ({ kind: resource.kind, reading: await source.read(resource) })),
    ),
    readingImage,
    source.read(clusterProxy),
    source.read(pullSecret),
    Promise.all(trustBundles.map((resource) => source.read(resource))),
    readingImage.then(({ items }) => readRegistryCAs(source, items[0]?.spec.additionalTrustedCA.name)),
  ]);
  const secretData = secret.items[0]?.data[".dockerconfigjson"];
  // The pull secret decides whenever it can be read: it is all that nodes have.
  const credentials = secret.shortfall ? standIn : parseCredentials(Buffer.from(secretData ?? "", "base64"));
  return {
    rules: mirrorSets.flatMap(({ kind, reading }) => reading.items.flatMap((set) => rulesOf(kind, set))),
    registries: image.items[0]?.spec.registrySources ?? {
      insecureRegistries: [],
      allowedRegistries: [],
      blockedRegistries: [],
    },
    proxy: proxy.items[0]?.status ?? { httpProxy: "", httpsProxy: "", noProxy: "" },
    credentials: credentials ?? new Map(),
    ownCredentials: secret.shortfall !== undefined && standIn !== undefined,
    trustBundles: bundles.flatMap(({ items }) => items[0]?.data["ca-bundle.crt"] ?? []),
    registryCAs: new Map(Object.entries(registryCAs.items[0]?.data ?? {})),
    currentRelease: parseImage(clusterVersion?.status.desired.image ?? ""),
    reachesInternet: clusterVersion !== undefined && reachesPublicService(clusterVersion),
    unread: [
      ...unreadOf("route", [...mirrorSets.map(({ reading }) => reading), image, proxy]),
      ...unreadOf("credentials", [secret]),
      ...unreadOf("trust", [...bundles, registryCAs]),
    ],
  };
}

async function readRegistryCAs(source: Source, name: string | undefined): Promise<Reading<ConfigMap>> {
  return name ? source.read(caMap(name)) : { input: "configmaps", items: [] };
}

export function unreadOf(affects: UnreadSetting["affects"], readings: Reading<unknown>[]): UnreadSetting[] {
  return readings.flatMap(({ input, shortfall }) => (shortfall ? [{ input, ...shortfall, affects }] : []));
}
