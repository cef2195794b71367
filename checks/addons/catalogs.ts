// Catalogs that a hop leaves behind. They stall nothing, but hide the versions that later hops need.
import { qualifiedName } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { ref } from "../../src/engine/check.ts";
import { describeRef } from "../../src/engine/findings.ts";
import { manual, ocOn } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { marketplace, pinnedCatalogs } from "../../src/platform/operators/catalogs.ts";
import { firstMinor } from "../../src/platform/release/release-facts.ts";
import { compareMinors, minorName } from "../../src/platform/release/versions.ts";
import type { Found } from "./codes.ts";
import { isMinor, type Leg } from "./limits.ts";

export const catalogInputs = ["catalogSources", "clusterCatalogs"] as const;

/** Each once, at the first minor hop that passes it. */
export function catalogFindings(
  hops: readonly Leg[],
  inputs: Pick<Inputs, (typeof catalogInputs)[number] | "subscriptions">,
): Found[] {
  const pinned = pinnedCatalogs(inputs).flatMap(({ object, minor }): Found[] => {
    const index = hops.findIndex((leg) => isMinor(leg) && compareMinors(minor, leg.to) < 0);
    const hop = hops[index];
    if (!hop) return [];
    return [
      {
        code: "addons/catalog-pinned",
        severity: "note",
        objects: [object],
        message: `${describeRef(object)} serves the operators of ${minor}, and does not move with the cluster. It will hide their versions for ${minorName(hop.to)} and later.`,
        remedy: [manual("Mirror each minor's catalog, and point it there after each hop", ocOn("edit", object))],
        evidence: { hop: index + 1, minor },
      },
    ];
  });
  const ends = firstMinor.lacksMarketplaceCatalog;
  const index = hops.findIndex(({ from, to }) => compareMinors(from, ends) < 0 && compareMinors(to, ends) >= 0);
  const orphaned = inputs.subscriptions.items
    .filter(({ spec }) => index >= 0 && spec.source === "redhat-marketplace" && spec.sourceNamespace === marketplace)
    .map((subscription): Found => {
      const { namespace, name } = subscription.metadata;
      return {
        code: "addons/catalog-retired",
        severity: "warning",
        objects: [ref("Subscription", subscription)],
        message: `Subscription ${qualifiedName(subscription)} uses the catalog redhat-marketplace, which ${ends} no longer provides. It may get no more upgrades.`,
        remedy: [
          manual("Move it to another catalog", oc`-n ${namespace} edit subscriptions.operators.coreos.com ${name}`),
        ],
        evidence: { hop: index + 1 },
      };
    });
  return [...pinned, ...orphaned];
}
