// Add-ons that OLM cannot install or keep up to date. None of this stops an update, but the add-on may not survive it.

import type { Extension, ServiceVersion, Subscription } from "../../src/cluster/inputs/olm.ts";
import { conditionAt, conditionOf, minutesSince, nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import { type Context, ref, wholeMinutes } from "../../src/engine/check.ts";
import { manual } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import type { Severity } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { duration, explanation, listOf } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

/** Every drain of an add-on's pod takes it through Failed (ComponentUnhealthy), Pending and Installing. */
function severityAfter(minutes: number): Severity {
  return minutes < 10 ? "note" : "warning";
}

export function failedInstalls(installed: readonly ServiceVersion[], { now }: Context): Found[] {
  const replaced = new Set(installed.map(({ metadata, spec }) => `${metadata.namespace}/${spec.replaces}`));
  return installed.flatMap((addon): Found[] => {
    const { phase, reason, message } = addon.status;
    // One that is being replaced waits for its successor, which is the one to look at.
    if (phase === "Succeeded" || (phase === "Replacing" && replaced.has(qualifiedName(addon)))) return [];
    const minutes = minutesSince(unsettledSince(addon), now);
    return [
      {
        code: "addons/install-failed",
        severity: phase === "Failed" && reason !== "ComponentUnhealthy" ? "warning" : severityAfter(minutes),
        objects: [ref("ClusterServiceVersion", addon)],
        message: `${qualifiedName(addon)} is ${phase || "not installed"}, and has not been healthy for ${duration(minutes)}: ${explanation({ message, reason })}.`,
        remedy: [
          manual(
            "Fix what it reports",
            oc`-n ${addon.metadata.namespace} describe clusterserviceversion ${nameOf(addon)}`,
          ),
        ],
        evidence: { phase, reason, minutes: wholeMinutes(minutes) },
      },
    ];
  });
}

/** A failing install goes round its phases every few minutes, so the last transition says nothing. */
function unsettledSince({ metadata, status: { conditions } }: ServiceVersion): string | undefined {
  const lastGood = conditions.map(({ phase }) => phase).lastIndexOf("Succeeded");
  return lastGood < 0 ? metadata.creationTimestamp : conditions[lastGood + 1]?.lastTransitionTime;
}

const subscriptionFaults = [
  "CatalogSourcesUnhealthy",
  "ResolutionFailed",
  "BundleUnpackFailed",
  "InstallPlanFailed",
  "InstallPlanMissing",
];

/** One catalog or one conflict breaks many subscriptions alike. */
export function brokenSubscriptions(subscriptions: readonly Subscription[], { now }: Context): Found[] {
  const broken = subscriptions.flatMap((subscription) => {
    const [condition] = subscriptionFaults.flatMap((type) => conditionAt(subscription, type, "True") ?? []);
    return condition ? [{ subscription, condition }] : [];
  });
  return [...groupBy(broken, ({ condition }) => condition.type + condition.message).values()].map((group) => {
    const [{ subscription, condition }, ...others] = group;
    const names = group.map((member) => qualifiedName(member.subscription));
    const minutes = Math.max(...group.map((member) => minutesSince(member.condition.lastTransitionTime, now)));
    return {
      code: "addons/subscription-broken",
      severity: severityAfter(minutes),
      objects: [ref("Subscription", subscription), ...others.map((other) => ref("Subscription", other.subscription))],
      message: `OLM cannot upgrade ${listOf(names, 3)}. It reports ${condition.type}: ${explanation(condition)}.`,
      remedy: [
        manual(
          "Fix the catalog or the subscription",
          oc`-n ${subscription.metadata.namespace} describe subscriptions.operators.coreos.com ${nameOf(subscription)}`,
        ),
      ],
      evidence: { condition: condition.type, reason: condition.reason, minutes: wholeMinutes(minutes) },
    };
  });
}

export function failedExtensions(extensions: readonly Extension[], { now }: Context): Found[] {
  return extensions.flatMap((extension): Found[] => {
    const progressing = conditionOf(extension, "Progressing");
    const stuck = progressing && /^(Retrying|Blocked)$/.test(progressing.reason) ? progressing : undefined;
    const condition = stuck ?? conditionAt(extension, "Installed", "False");
    if (!condition) return [];
    const minutes = minutesSince(condition.lastTransitionTime, now);
    return [
      {
        code: "addons/install-failed",
        severity: severityAfter(minutes),
        objects: [ref("ClusterExtension", extension)],
        message: `ClusterExtension ${nameOf(extension)} cannot be installed or upgraded: ${explanation(condition)}.`,
        remedy: [manual("Fix what it reports", oc`describe clusterextension ${nameOf(extension)}`)],
        evidence: { condition: condition.type, reason: condition.reason, minutes: wholeMinutes(minutes) },
      },
    ];
  });
}
