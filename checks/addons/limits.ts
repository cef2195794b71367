// Add-ons whose maximum OpenShift version stops a hop, and the way past it.

import {
  type InstallPlan,
  propertiesAnnotation,
  type ServiceVersion,
  type Subscription,
} from "../../src/cluster/inputs/olm.ts";
import { releaseInput } from "../../src/cluster/inputs/payload.ts";
import { conditionAt, findNamed, nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, needs, ref, wants, wantsField } from "../../src/engine/check.ts";
import { type Change, manual, type Proposal } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { incompatibleBundlesIn, limitIn, stops } from "../../src/platform/operators/addon-limits.ts";
import { packageOf, subscriptionOf, type Way, wayInCatalog } from "../../src/platform/operators/catalogs.ts";
import { askForImage, targetName } from "../../src/platform/release/target.ts";
import { compareMinors, minorName } from "../../src/platform/release/versions.ts";
import type { Gap } from "../../src/report/report.ts";
import { excerpt } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

type OlmInputs = Pick<Inputs, "subscriptions" | "installPlans" | "packageManifests" | "extensions" | "operators">;

/** One hop, of the preflight, --via or a route. */
export interface Leg {
  from: string | null;
  to: string | null;
  isUnderWay?: boolean;
}

/** The limits hold minor updates only. */
export function isMinor({ from, to }: Leg): boolean {
  return Math.abs(compareMinors(from, to)) > 0;
}

/** With no version to hold them against, the limits are neither met nor broken. */
export function unknownTarget({ update, secondHop }: Context): Gap[] {
  if ("unknown" in update) return [{ ...update.unknown, decisive: true }];
  const unnamed = [update.target, secondHop].find((hop) => hop && !hop.kind);
  if (!unnamed) return [];
  const reason = `whether ${targetName(unnamed)} is a minor update is not known`;
  return [{ input: releaseInput, reason, remedy: askForImage, decisive: true }];
}

function refusal({ isUnderWay }: Leg): Pick<Found, "severity"> & { effect: string } {
  return isUnderWay
    ? { severity: "warning", effect: "The update is past that gate, so the add-on will run where it is not supported." }
    : { severity: "blocker", effect: "The cluster refuses a minor update while it is installed." };
}

/** Each add-on once, at the first hop that its limit stops. */
export function versionLimits(
  installed: readonly ServiceVersion[],
  inputs: OlmInputs,
  hops: readonly Leg[],
): { findings: Found[]; gaps: Gap[] } {
  const findings = installed.flatMap((addon): Found[] => {
    const limit = limitIn(addon.metadata.annotations[propertiesAnnotation]);
    const index = hops.findIndex((candidate) => isMinor(candidate) && stops(limit, candidate.to));
    const hop = hops[index];
    if (!limit || !hop) return [];
    const { remedy, plan, offer = "", way } = wayPast(addon, hop, inputs, index > 0);
    const about = {
      objects: [ref("ClusterServiceVersion", addon), ...(plan ? [ref("InstallPlan", plan)] : [])],
      remedy,
    } satisfies Partial<Found>;
    const { severity, effect } = refusal(hop);
    const at = { hop: index + 1, installPlan: plan ? nameOf(plan) : null };
    if ("invalid" in limit) {
      const message = `${qualifiedName(addon)} has an invalid maximum OpenShift version: ${excerpt(limit.invalid, 100)}. ${effect}${offer}`;
      return [{ ...about, code: "addons/invalid-limit", severity, message, evidence: at }];
    }
    const supports = `${qualifiedName(addon)} supports OpenShift up to ${limit.max}`;
    const evidence = { ...at, maxOpenShiftVersion: limit.max, liftedBy: way?.max ? way.channel : null };
    if (index === 0) {
      const message = `${supports}, not ${minorName(hop.to)}. ${effect}${offer}`;
      return [{ ...about, code: "addons/version-limit", severity, message, evidence }];
    }
    const message = `${supports}, so it must be upgraded before the hop to ${minorName(hop.to)}.${offer}`;
    const later = { ...evidence, betweenHops: true } as const;
    return [{ ...about, code: "addons/upgrade-between-hops", severity: "note", message, evidence: later }];
  });
  const { installPlans, packageManifests, subscriptions } = inputs;
  const gaps = [...wants(installPlans), ...wants(packageManifests), ...wantsField(subscriptions, "spec.source")];
  return { findings, gaps: findings.length > 0 ? gaps : [] };
}

interface WayPast {
  remedy: Proposal[];
  plan?: InstallPlan;
  way?: Way;
  /** What its catalog has, to end the message. */
  offer?: string;
}

function wayPast(addon: ServiceVersion, hop: Leg, inputs: OlmInputs, isLater: boolean): WayPast {
  const { namespace, name } = addon.metadata;
  const wanted = minorName(hop.to);
  const subscription = subscriptionOf(addon, inputs.subscriptions.items);
  if (!subscription) {
    const list = oc`-n ${namespace} get subscriptions.operators.coreos.com,clusterserviceversions`;
    return {
      remedy: [manual(`No subscription upgrades it. Install a version that supports ${wanted}, or remove it`, list)],
    };
  }
  const offered = packageOf(subscription, inputs.packageManifests.items);
  const way = offered && wayInCatalog(addon, subscription, offered, hop);
  const catalog = `Catalog ${excerpt(subscription.spec.source, 80)}`;
  const byThen = isLater ? ` The catalog of ${minorName(hop.from)} may have one.` : "";
  const none = offered
    ? ` ${catalog} has no channel that lifts that today.${byThen}`
    : subscription.spec.source && ` ${catalog} was not seen to list it, so its upgrades are unknown.`;
  const known = { way, offer: way ? ` ${describeWay(way, wanted)}` : none };

  const plan = inputs.installPlans.items.find(
    ({ metadata, status }) =>
      metadata.namespace === namespace &&
      metadata.name === subscription.status.installPlanRef.name &&
      status.phase === "RequiresApproval",
  );
  // A plan serves every subscription of its namespace, and may leave this add-on as it is.
  const successor = plan?.status.bundleLookups.find(({ replaces }) => replaces === name);
  if (!plan || (plan.status.bundleLookups.length > 0 && !successor))
    return { ...known, remedy: [byChannel(subscription, way, wanted)] };
  const upgrade = successor ? `Its upgrade to ${successor.identifier}` : "An upgrade";
  const more = stops(limitIn(successor?.properties), hop.to) ? `, though ${wanted} will need a further one` : "";
  const approve: Change = { object: ref("InstallPlan", plan), path: ["spec", "approved"], seen: false, wanted: true };
  return {
    ...known,
    remedy: [{ title: `${upgrade} awaits approval${more}`, risk: "manual", changes: [approve], stays: true }],
    plan,
  };
}

function describeWay({ channel, head, lifts, max, hasPath }: Way, wanted: string): string {
  const limit = {
    surely: `supports up to ${max}`,
    likely: "likely has no limit",
    perhaps: `does not show whether it supports ${wanted}`,
  }[lifts];
  const path = hasPath ? "" : " No direct upgrade to it shows, so other channels may have to come first.";
  return `Channel ${excerpt(channel, 80)} has ${excerpt(head, 100)}, which ${limit}.${path}`;
}

function byChannel(subscription: Subscription, way: Way | undefined, wanted: string): Proposal {
  const { metadata, spec } = subscription;
  const resource = "subscriptions.operators.coreos.com";
  const run = (verb: string): string[] => oc`-n ${metadata.namespace} ${verb} ${resource} ${metadata.name}`;
  if (way?.isOwnChannel) return manual("That is its own channel, so see what holds the upgrade back", run("describe"));
  if (!way?.hasPath || way.lifts === "perhaps")
    return manual(
      `Move it from channel ${spec.channel || "(default)"} to one with a version that supports ${wanted}`,
      run("edit"),
    );
  const object = ref("Subscription", subscription);
  const change: Change = {
    object,
    resource,
    path: ["spec", "channel"],
    seen: spec.channel || null,
    wanted: way.channel,
  };
  return { title: "Move it to that channel, and let it upgrade", risk: "manual", changes: [change], stays: true };
}

export function extensionLimits(
  { extensions, operators }: OlmInputs,
  hops: readonly Leg[],
): { findings: Found[]; gaps: Gap[] } {
  const [first, second] = hops.filter(isMinor);
  if (!first) return { findings: [], gaps: [] };
  const olm = findNamed(operators.items, "olm");
  const bundles = incompatibleBundlesIn(olm && conditionAt(olm, "Upgradeable", "False")?.message);
  const { severity, effect } = refusal(first);
  const findings = bundles.map(
    ({ bundle, extension: name }): Found => ({
      code: "addons/version-limit",
      severity,
      objects: [{ kind: "ClusterExtension", name }],
      message: `ClusterExtension ${excerpt(name)} runs ${excerpt(bundle)}, which does not support ${minorName(first.to)}. ${effect}`,
      remedy: [manual("Raise its version range or change its channel", oc`edit clusterextension ${name}`)],
      evidence: { hop: hops.indexOf(first) + 1, bundle },
    }),
  );
  if (extensions.items.length === 0) return { findings, gaps: [] };
  const later = {
    input: extensions.input,
    reason: `whether the ClusterExtensions allow anything past ${minorName(first.to)} shows only once the cluster is there`,
    remedy: "Run again once that hop is made.",
    decisive: false,
  };
  return { findings, gaps: [...(olm ? [] : needs(operators)), ...(second ? [later] : [])] };
}
