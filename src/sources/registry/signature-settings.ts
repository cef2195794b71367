// What the cluster demands of a release's signatures.
import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";
import type { ConfigMap } from "../../cluster/inputs/config-maps.ts";
import type { UnreadSetting } from "../../cluster/inputs/payload.ts";
import {
  featureGate,
  type ImagePolicy,
  imagePolicies,
  managedNamespace,
  releaseVerification,
  signatureLabel,
  signatureMaps,
} from "../../cluster/inputs/signatures.ts";
import { nameOf } from "../../cluster/meta.ts";
import { covers, type Reading } from "../../cluster/reading.ts";
import { isApplied } from "../../platform/release/image-policies.ts";
import { isUnmanaged } from "../../platform/release/overrides.ts";
import type { Target } from "../../platform/release/target.ts";
import { atLeast } from "../../platform/release/versions.ts";
import type { Source } from "../source.ts";
import { unreadOf } from "./pull-settings.ts";

export interface Store {
  url: URL;
  /** Whatever the API says, the cluster-version operator never reads it. */
  namesCA: boolean;
  /** The administrator named it, which shows that the cluster is meant to reach it. */
  chosen: boolean;
}

export interface Verification {
  /** Absent if the running release has no ConfigMap release-verification. */
  keyrings?: { name: string; armored: string }[];
  maps: ConfigMap[];
  /** Why there may be more of them. */
  mapsUnread?: string;
  stores: Store[];
  waived: boolean;
  now: number;
}

export interface SignatureSettings {
  /** Absent where no verification is ahead, or the keys were not read. */
  verification?: Verification;
  policies: readonly ImagePolicy[];
  /** Those of a release's own policies that this cluster would apply. */
  applied(shipped: readonly ImagePolicy[]): ImagePolicy[];
  unread: UnreadSetting[];
}

export async function readSignatureSettings(
  source: Source,
  clusterVersion: ClusterVersion | undefined,
  target: Target,
  hosted: boolean,
): Promise<SignatureSettings> {
  // An update under way is past verification, and a hosted cluster is handed its release by its management cluster.
  const verifies = target.stage !== "under-way" && !hosted;
  const [policies, gate, gpg] = await Promise.all([
    source.read(imagePolicies),
    source.read(featureGate),
    verifies ? readVerification(source, clusterVersion, target) : { unread: [] },
  ]);
  // Unread, the feature set is the usual one.
  const featureSet = gate.items[0]?.spec.featureSet ?? "";
  // Before 4.20 a cluster has policies only with preview features on. A read can fail only where their API is served.
  const mayHavePolicies =
    atLeast(clusterVersion?.status.desired.version ?? null, 4, 20) || featureSet !== "" || policies.shortfall?.failed;
  return {
    ...gpg,
    policies: policies.items,
    applied: (shipped) =>
      shipped.filter(
        (policy) =>
          isApplied(policy, hosted, featureSet) && !isUnmanaged(clusterVersion, "ClusterImagePolicy", nameOf(policy)),
      ),
    unread: [...gpg.unread, ...unreadOf("signature", mayHavePolicies ? [policies] : [])],
  };
}

async function readVerification(
  source: Source,
  clusterVersion: ClusterVersion | undefined,
  target: Target,
): Promise<Pick<SignatureSettings, "verification" | "unread">> {
  const [keys, listed] = await Promise.all([source.read(releaseVerification), source.read(signatureMaps)]);
  const waived = target.stage === "requested" && clusterVersion?.spec.desiredUpdate?.force === true;
  const entries = Object.entries(keys.items[0]?.data ?? {});
  if (keys.items.length === 0) {
    const isAbsent = covers(keys) || (!keys.shortfall?.failed && isWholeNamespace(listed));
    if (!isAbsent) return { unread: waived ? [] : unreadOf("signature", [keys]) };
    return { verification: { maps: [], stores: [], waived, now: source.observedAt() }, unread: [] };
  }

  const maps = listed.items.filter(({ metadata }) => signatureLabel in metadata.labels);
  const listedAll = (!listed.shortfall && !listed.assumedComplete) || isWholeNamespace(listed);
  const savedOnly = `the files may not hold every ConfigMap of ${managedNamespace}`;
  const withPrefix = (prefix: string): [string, string][] => entries.filter(([key]) => key.startsWith(prefix));
  const chosen = clusterVersion?.spec.signatureStores;
  const stores = chosen
    ? chosen.map(({ url, ca }) => storeAt(url, true, ca.name !== ""))
    : withPrefix("store-").map(([, url]) => storeAt(url.trim(), false));
  const verification = {
    keyrings: withPrefix("verifier-public-key-").map(([name, armored]) => ({ name, armored })),
    maps,
    mapsUnread: listedAll ? undefined : covers(listed, managedNamespace) ? savedOnly : listed.shortfall?.reason,
    stores: stores.flat(),
    waived,
    now: source.observedAt(),
  };
  return { verification, unread: [] };
}

/** Saved files may hold a few chosen ConfigMaps. Nobody chooses the one that every namespace has. */
function isWholeNamespace(listed: Reading<ConfigMap>): boolean {
  return covers(listed, managedNamespace) && listed.items.some((map) => nameOf(map) === "kube-root-ca.crt");
}

function storeAt(url: string, chosen: boolean, namesCA = false): Store[] {
  return URL.canParse(url) ? [{ url: new URL(url), namesCA, chosen }] : [];
}
