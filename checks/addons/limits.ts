// Add-ons whose maximum OpenShift version stops a hop, and the way past it.

import { type InstallPlan, propertiesAnnotation, type ServiceVersion } from "../../src/cluster/inputs/olm.ts";
import { releaseInput } from "../../src/cluster/inputs/payload.ts";
import { conditionAt, findNamed, nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, needs, ref } from "../../src/engine/check.ts";
import { type Change, manual, type Remedy } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { type AddonLimit, incompatibleBundlesIn, limitIn } from "../../src/platform/operators/addon-limits.ts";
import { askForImage, type Target, targetName } from "../../src/platform/release/target.ts";
import { minorName, minorsBetween } from "../../src/platform/release/versions.ts";
import type { Gap } from "../../src/report/report.ts";
import { excerpt } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

type OlmInputs = Pick<Inputs, "subscriptions" | "installPlans" | "extensions" | "operators">;

/** The limits hold minor updates only. */
function minorUpdate({ update: { target } }: Context): Target | undefined {
  return target?.kind === "minor" || target?.kind === "major" ? target : undefined;
}

/** With no version to hold them against, the limits are neither met nor broken. */
export function unknownTarget({ update, secondHop }: Context): Gap[] {
  if ("unknown" in update) return [{ ...update.unknown, decisive: true }];
  const unnamed = [update.target, secondHop].find((hop) => hop && !hop.kind);
  if (!unnamed) return [];
  const reason = `whether ${targetName(unnamed)} is a minor update is not known`;
  return [{ input: releaseInput, reason, remedy: askForImage, decisive: true }];
}

function stops(limit: AddonLimit | undefined, { version }: Target): boolean {
  return limit !== undefined && ("invalid" in limit || minorsBetween(limit.max, version) > 0);
}

function refusal({ stage }: Target): Pick<Found, "severity"> & { effect: string } {
  return stage === "under-way"
    ? { severity: "warning", effect: "The update is past that gate, so the add-on will run where it is not supported." }
    : { severity: "blocker", effect: "The cluster refuses a minor update while it is installed." };
}

export function versionLimits(installed: readonly ServiceVersion[], inputs: OlmInputs, context: Context): Found[] {
  const first = minorUpdate(context);
  if (!first) return [];
  return installed.flatMap((addon): Found[] => {
    const limit = limitIn(addon.metadata.annotations[propertiesAnnotation]);
    const hop = [first, context.secondHop].find((candidate) => candidate && stops(limit, candidate));
    if (!limit || !hop) return [];
    const { remedy, plan } = wayPast(addon, hop, inputs);
    const about = {
      objects: [ref("ClusterServiceVersion", addon), ...(plan ? [ref("InstallPlan", plan)] : [])],
      remedy,
    } satisfies Partial<Found>;
    const { severity, effect } = refusal(first);
    const installPlan = plan ? nameOf(plan) : null;
    if ("invalid" in limit) {
      const message = `${qualifiedName(addon)} has an invalid maximum OpenShift version: ${excerpt(limit.invalid, 100)}. ${effect}`;
      return [{ ...about, code: "addons/invalid-limit", severity, message, evidence: { installPlan } }];
    }
    const supports = `${qualifiedName(addon)} supports OpenShift up to ${limit.max}`;
    const evidence = { maxOpenShiftVersion: limit.max, installPlan };
    if (hop === first) {
      const message = `${supports}, not ${minorName(hop.version)}. ${effect}`;
      return [{ ...about, code: "addons/version-limit", severity, message, evidence }];
    }
    const message = `${supports}, so it must be upgraded before the second hop.`;
    const later = { ...evidence, hop: 2, betweenHops: true } as const;
    return [{ ...about, code: "addons/upgrade-between-hops", severity: "note", message, evidence: later }];
  });
}

function wayPast(addon: ServiceVersion, hop: Target, inputs: OlmInputs): { remedy: Remedy; plan?: InstallPlan } {
  const { namespace, name } = addon.metadata;
  const wanted = minorName(hop.version);
  const subscription = inputs.subscriptions.items.find(
    ({ metadata, status }) => metadata.namespace === namespace && status.installedCSV === name,
  );
  if (!subscription) {
    const list = oc`-n ${namespace} get subscriptions.operators.coreos.com,clusterserviceversions`;
    return {
      remedy: [manual(`No subscription upgrades it. Install a version that supports ${wanted}, or remove it`, list)],
    };
  }
  const plan = inputs.installPlans.items.find(
    ({ metadata, status }) =>
      metadata.namespace === namespace &&
      metadata.name === subscription.status.installPlanRef.name &&
      status.phase === "RequiresApproval",
  );
  // A plan serves every subscription of its namespace, and may leave this add-on as it is.
  const successor = plan?.status.bundleLookups.find(({ replaces }) => replaces === name);
  if (!plan || (plan.status.bundleLookups.length > 0 && !successor)) {
    const edit = oc`-n ${namespace} edit subscriptions.operators.coreos.com ${nameOf(subscription)}`;
    const channel = subscription.spec.channel || "(default)";
    return { remedy: [manual(`Move it from channel ${channel} to one with a version that supports ${wanted}`, edit)] };
  }
  const upgrade = successor ? `Its upgrade to ${successor.identifier}` : "An upgrade";
  const more = stops(limitIn(successor?.properties), hop) ? `, though ${wanted} will need a further one` : "";
  const approve: Change = { object: ref("InstallPlan", plan), path: ["spec", "approved"], seen: false, wanted: true };
  return {
    remedy: [{ title: `${upgrade} awaits approval${more}`, risk: "manual", changes: [approve], stays: true }],
    plan,
  };
}

export function extensionLimits(
  { extensions, operators }: OlmInputs,
  context: Context,
): { findings: Found[]; gaps: Gap[] } {
  const first = minorUpdate(context);
  if (!first) return { findings: [], gaps: [] };
  const olm = findNamed(operators.items, "olm");
  const bundles = incompatibleBundlesIn(olm && conditionAt(olm, "Upgradeable", "False")?.message);
  const { severity, effect } = refusal(first);
  const findings = bundles.map(
    ({ bundle, extension: name }): Found => ({
      code: "addons/version-limit",
      severity,
      objects: [{ kind: "ClusterExtension", name }],
      message: `ClusterExtension ${excerpt(name)} runs ${excerpt(bundle)}, which does not support ${minorName(first.version)}. ${effect}`,
      remedy: [manual("Raise its version range or change its channel", oc`edit clusterextension ${name}`)],
      evidence: { bundle },
    }),
  );
  if (extensions.items.length === 0) return { findings, gaps: [] };
  const later = {
    input: extensions.input,
    reason: "whether the ClusterExtensions allow the second hop shows only between the hops",
    remedy: "Run again once the first hop is made.",
    decisive: false,
  };
  return { findings, gaps: [...(olm ? [] : needs(operators)), ...(context.secondHop ? [later] : [])] };
}
