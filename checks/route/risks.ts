// What the update graph and the cluster's offers hold against a hop.
import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import { ownExposure } from "../../src/platform/release/graph/exposure.ts";
import type { GraphHop } from "../../src/platform/release/graph/route.ts";
import { hasOffers } from "../../src/platform/release/update-state.ts";
import type { Gap } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { excerpt, listOf } from "../../src/util/wording.ts";
import type { Found } from "../update-path/codes.ts";
import { onVersion } from "../update-path/hop.ts";

/** With part of the graph unread, another route may be free of the risk, so it does not block. */
export function riskFindings(version: ClusterVersion, hop: GraphHop, isWhole: boolean): Found[] {
  const { to, recommended, risks } = hop;
  if (recommended) return [];
  return risks
    .filter(({ applies }) => applies !== false)
    .flatMap(({ name, message, url, applies }) =>
      onVersion(version, {
        code: "update-path/risk",
        qualifier: name,
        severity: applies && isWhole ? "blocker" : "warning",
        message: `Known risk ${excerpt(name)} of ${to} ${applies ? "applies" : "may apply"} to this cluster: ${excerpt(message)}.${url && ` See ${excerpt(url)}`}`,
        remedy: "Choose another target, wait for a release without the risk, or read it and accept it.",
        evidence: { risk: name, url, recommended: recommended === false ? "False" : "Unknown" },
      }),
    );
}

/** Only a warning: a local update service offers a release once it is mirrored, and a capture's offers age. */
export function notOffered(version: ClusterVersion, { from, to, channel }: GraphHop): Found[] {
  const { spec, status } = version;
  const shouldBe = from === status.desired.version && channel === spec.channel && hasOffers(version);
  if (!shouldBe || ownExposure(version, to, [])) return [];
  return onVersion(version, {
    code: "update-path/not-offered",
    severity: "warning",
    message: `The graph has this update, but the cluster is not offered ${to} in ${channel}, so oc adm upgrade would refuse it.`,
    remedy: "If the graph is a saved one, save it anew. A local update service offers only what has been mirrored.",
    evidence: { channel: spec.channel, offered: status.availableUpdates.map((offer) => offer.version) },
  });
}

/** One for each cause. `consequence` says what hangs on the risks. */
export function riskGaps(risks: GraphHop["risks"], consequence: string, decisive: boolean): Gap[] {
  const unevaluated = risks.flatMap(({ name, why }) => (why ? [{ name: excerpt(name), why }] : []));
  return [...groupBy(unevaluated, ({ why }) => why.reason).values()].map((alike) => {
    const [{ why }] = alike;
    const names = listOf([...new Set(alike.map(({ name }) => name))]);
    return { ...why, input: "known risks", reason: `${consequence} ${names}, but ${why.reason}`, decisive };
  });
}
