import page from "../../docs/checks/update-path.md";
import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import { conditionOf } from "../../src/cluster/meta.ts";
import { defineCheck, type Judgement, needs, ref, unknown, wants } from "../../src/engine/check.ts";
import { manual, type Proposal, type Remedy } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { channelToTry, endsBefore } from "../../src/platform/release/channels.ts";
import { parseImage } from "../../src/platform/release/image-reference.ts";
import { type Risk, risksOf, standsInTheWay } from "../../src/platform/release/risks.ts";
import { askForImage, offersUnknown, type Target, targetName } from "../../src/platform/release/target.ts";
import { hasOffers, isSameRelease } from "../../src/platform/release/update-state.ts";
import {
  behaves,
  isGiantHop,
  isOlder,
  minorName,
  newest,
  nextMinors,
  stopoversBetween,
  updateKind,
} from "../../src/platform/release/versions.ts";
import { count, excerpt } from "../../src/util/wording.ts";
import { codes, type Found } from "./codes.ts";
import { gateFindings } from "./gates.ts";
import { type Hop, onVersion } from "./hop.ts";
import { judgeSecondHop } from "./second-hop.ts";

export const updatePathCheck = defineCheck({
  id: "update-path",
  essential: true,
  page,
  inputs: [
    "clusterVersion",
    "operators",
    "adminGates",
    "adminAcks",
    "releaseMetadata",
    "secondHopPayload",
    "cloudCredential",
    "configurationPolicies",
  ],
  codes,
  run(inputs, context) {
    const { update, secondHop } = context;
    if ("upToDate" in update) return { skipped: update.upToDate };
    if ("unknown" in update) return unknown("no target is known", [{ ...update.unknown, decisive: true }]);
    const [version] = inputs.clusterVersion.items;
    if (!version) return unknown("ClusterVersion was not read", needs(inputs.clusterVersion));
    const hop = { ...inputs, version, target: update.target, context };
    const next = judgeNextHop(hop);
    if (!secondHop) return next;
    const later = judgeSecondHop(hop, secondHop);
    const tagged = byTag(version, secondHop).map((finding) => ({ ...finding, qualifier: "hop-2" }));
    return {
      ...next,
      summary: `${next.summary}; then ${targetName(secondHop)}`,
      findings: [...next.findings, ...tagged, ...later.findings],
      gaps: [...needs(inputs.clusterVersion), ...next.gaps, ...later.gaps],
    };
  },
});

function judgeNextHop(hop: Hop): Judgement<Found> {
  const { version, target, operators, adminGates, adminAcks } = hop;
  if (target.stage === "under-way") return verdict(`the cluster has accepted ${targetName(target)}`);
  const distance = [...rollback(version, target), ...tooFar(version, target)];
  const gates = gateFindings(hop);
  const gateGaps = target.kind === "patch" ? [] : [operators, adminGates, adminAcks].flatMap((input) => wants(input));
  if (!distance.some(({ severity }) => severity === "blocker")) {
    const offer = judgeOffer(hop);
    const findings = [...byTag(version, target), ...distance, ...offer.findings, ...gates];
    const closed = gates.filter(({ severity }) => severity === "blocker").length;
    const summary =
      closed > 0 ? `${offer.summary}, but ${count(closed, "gate is", "gates are")} closed` : offer.summary;
    return { ...offer, summary, findings, gaps: [...offer.gaps, ...gateGaps] };
  }
  const unjudged = {
    input: "update offers",
    reason: `whether ${targetName(target)} is on offer was not judged, as it is out of reach`,
    remedy: "Choose a target that oc adm upgrade lists.",
    decisive: true,
  };
  return {
    summary: `${targetName(target)} cannot be reached from ${version.status.desired.version}`,
    findings: [...byTag(version, target), ...distance, ...gates],
    gaps: gateGaps,
    behindBlockers: [unjudged],
  };
}

function judgeOffer(hop: Hop): Judgement<Found> {
  const { version, target, releaseMetadata: release } = hop;
  const name = targetName(target);
  const channel = version.spec.channel || "the channel";
  if (target.offer === "recommended") return verdict(`${name} is recommended in ${channel}`);
  if (target.offer === "conditional") return verdict(`${name} is offered in ${channel}, with known risks`, risks(hop));

  const byRelease = judgeByRelease(hop);
  if (!hasOffers(version)) return byRelease;
  const offered = newest(version.status.availableUpdates)?.version;
  const notOffered = onVersion(version, {
    code: "update-path/not-offered",
    // It is oc that refuses; a request that got past it is only warned about.
    severity: target.stage === "requested" ? "warning" : "blocker",
    message: `${channel} offers no update from ${version.status.desired.version} to ${name}${target.stage === "planned" ? ", so oc adm upgrade refuses it" : ""}.`,
    remedy: otherChoices(version, target, offered),
    evidence: { channel: version.spec.channel, offered: version.status.availableUpdates.map((offer) => offer.version) },
  });
  const reason = `with no offer, only ${name} itself can say which versions may update to it, and it was not read`;
  const unread = { input: release.input, reason, remedy: askForImage, decisive: true };
  return {
    summary: `${name} is not offered in ${channel}`,
    findings: [...notOffered, ...byRelease.findings],
    gaps: target.version ? [] : byRelease.gaps,
    behindBlockers: byRelease.gaps.length > 0 ? [unread] : [],
  };
}

function otherChoices(version: ClusterVersion, { version: to, kind }: Target, offered: string | undefined): Remedy {
  const choose = manual(`Choose one that is on offer${offered ? `, such as ${offered}` : ""}`, oc`adm upgrade`);
  if (!to || isOlder(to, version.status.desired.version)) return [choose];
  const channel = channelToTry(version, to);
  if (channel && (kind !== "patch" || version.status.desired.channels.includes(channel)))
    return [choose, switchChannel(version, channel)];
  return endsBefore(version.spec.channel, to) && kind !== "patch"
    ? [choose, manual(`Take a later patch first: this release is in no supported channel of ${minorName(to)} yet`)]
    : [choose, manual("Wait until the channel offers it")];
}

function judgeByRelease({ version, target, releaseMetadata: release }: Hop): Judgement<Found> {
  const [metadata] = release.items;
  const from = version.status.desired.version;
  if (!metadata) {
    const noOffers = { input: "update offers", ...offersUnknown(version), decisive: true };
    const summary = `cannot tell whether ${from} may update to ${targetName(target)}`;
    return unknown(summary, target.image ? needs(release) : [noOffers]);
  }
  const { previous, version: to } = metadata;
  if (previous.includes(from) || to === from || isOlder(to, from))
    return verdict(`release ${to} accepts an update from ${from}; known risks are not visible without offers`);
  const step = newest(
    previous.filter((older) => updateKind(from, older) === "patch").map((older) => ({ version: older })),
  );
  const findings = onVersion(version, {
    code: "update-path/not-a-predecessor",
    severity: "blocker",
    message: `Release ${to} does not list ${from} among the versions that may update to it. Nothing in the cluster stops this unsupported update.`,
    remedy:
      step && isOlder(from, step.version)
        ? `Update to ${step.version} first.`
        : [manual(`Choose a newer release, one that lists ${from} under`, oc`adm release info IMAGE`)],
    evidence: { previous },
  });
  return verdict(`release ${to} accepts no update from ${from}`, findings);
}

function verdict(summary: string, findings: Found[] = []): Judgement<Found> {
  return { summary, findings, gaps: [] };
}

const stances: Record<Risk["stance"], string> = {
  applies: "applies to this cluster",
  "may-apply": "may apply to this cluster",
  accepted: "is accepted in the ClusterVersion's acceptRisks",
  "does-not-apply": "does not apply here, by the cluster's own test",
};

function risks({ version, target }: Hop): Found[] {
  const wanted = { version: target.version ?? "", image: target.image ?? "" };
  const update = version.status.conditionalUpdates.find(({ release }) => isSameRelease(wanted, release));
  if (!update) return [];
  const condition = conditionOf({ status: update }, "Recommended");
  const accepted = target.stage === "requested";
  return risksOf(version, update).flatMap((risk) => {
    const applies = standsInTheWay(risk);
    const stance = stances[risk.stance];
    return onVersion(version, {
      code: "update-path/risk",
      qualifier: risk.name,
      severity: !applies ? "note" : accepted ? "warning" : "blocker",
      message: `Known risk ${risk.name} of ${update.release.version} ${stance}: ${excerpt(risk.message)}.${risk.url && ` See ${risk.url}`}`,
      remedy: accepted
        ? [manual("The request has accepted it. To withdraw the request", oc`adm upgrade --clear`)]
        : [
            manual("Choose a recommended version"),
            manual(
              "Read the risk and accept it",
              oc`adm upgrade --to ${update.release.version} --allow-not-recommended`,
            ),
          ],
      evidence: { risk: risk.name, url: risk.url, recommended: condition?.status ?? null },
    });
  });
}

function rollback(version: ClusterVersion, target: Target): Found[] {
  const { desired, history } = version.status;
  if (!target.version || !isOlder(target.version, desired.version)) return [];
  const previous = history.find((entry) => entry.version !== desired.version || entry.image !== desired.image)?.version;
  const tolerated =
    behaves(desired.version, "rollsBack") &&
    previous === target.version &&
    updateKind(desired.version, previous) === "patch";
  return onVersion(version, {
    code: "update-path/rollback",
    severity: tolerated ? "warning" : "blocker",
    message: `${target.version} is older than ${desired.version}. ${tolerated ? "The cluster accepts a return to its previous patch, but rollbacks are not supported." : `A cluster can only go back to the patch that it had last, and only from 4.14.${previous === desired.version ? ` Here that was another image of ${previous}.` : ""}`}`,
    remedy: "Update forward, to a release that has the fix you need.",
    evidence: { from: desired.version, to: target.version, previous: previous ?? null },
  });
}

function tooFar(version: ClusterVersion, target: Target): Found[] {
  const from = version.status.desired.version;
  if (!target.version || !isGiantHop(from, target.version)) return [];
  return onVersion(version, {
    code: "update-path/too-far",
    severity: "blocker",
    message: `${target.version} is more than one minor release ahead of ${from}. ${behaves(from, "refusesGiantHops") ? "The cluster refuses that." : "This release would try it all the same, skipping the migrations in between."}`,
    remedy:
      stopoversBetween(from, target.version).length > 0
        ? [
            manual(
              "Update one minor at a time. To judge it as an EUS-to-EUS update",
              oc`upgrade-preflight --to ${target.version} --via auto`,
            ),
          ]
        : `Update one minor at a time, starting with ${nextMinors(from).join(" or ")}.`,
    evidence: { from, to: target.version },
  });
}

function byTag(version: ClusterVersion, { image, stage }: Target): Found[] {
  if (!image || stage !== "planned" || !parseImage(image)?.tag) return [];
  return onVersion(version, {
    code: "update-path/image-by-tag",
    severity: "blocker",
    message: `${image} is named by tag. oc adm upgrade refuses that, as the cluster can only verify a digest.`,
    remedy: [manual("Pass the digest that this prints", oc`adm release info ${image} -o pullspec`)],
    evidence: { image },
  });
}

function switchChannel(version: ClusterVersion, wanted: string): Proposal {
  const [object, seen] = [ref("ClusterVersion", version), version.spec.channel || null];
  return { title: "Switch channel", risk: "manual", changes: [{ object, path: ["spec", "channel"], seen, wanted }] };
}
