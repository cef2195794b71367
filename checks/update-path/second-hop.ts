// What can be known of the second hop of an EUS-to-EUS update while the cluster has yet to make the first.

import type { Inputs } from "../../src/cluster/snapshot.ts";
import { wants } from "../../src/engine/check.ts";
import { manual } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { openGates } from "../../src/platform/release/admin-gates.ts";
import { manualCredentials } from "../../src/platform/release/hazards/gate-causes.ts";
import { type Target, targetName } from "../../src/platform/release/target.ts";
import {
  endsTwoHops,
  isNextMinor,
  isStopover,
  minorName,
  newest,
  nextMinors,
} from "../../src/platform/release/versions.ts";
import type { Gap } from "../../src/report/report.ts";
import { excerpt, listOf, shell } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import { type Hop, onVersion } from "./hop.ts";
import { acknowledge, acksRef, credentialsFor } from "./remedies.ts";

type FirstHop = Hop & Pick<Inputs, "secondHopPayload" | "cloudCredential">;

export function judgeSecondHop(hop: FirstHop, second: Target): { findings: Found[]; gaps: Gap[] } {
  const { target: first, cloudCredential } = hop;
  const findings = [wrongHops, wrongRelease, gatesAhead, credentialsAhead].flatMap((rule) => rule(hop, second));
  const unnamed = [first, second].filter(({ version }) => !version);
  const gaps: Gap[] = [
    ...unnamed.map((target) => ({
      input: "release-metadata",
      reason: `the version of ${targetName(target)} was not read, so the hops of the EUS-to-EUS update may not fit together`,
      remedy: "Make the release readable from here; the payload check shows what was tried.",
      decisive: true,
    })),
    {
      input: "second hop",
      reason: `whether ${targetName(second)} is offered after ${targetName(first)}, and with which risks, shows only between the hops`,
      remedy: "Ask the update graph with oc upgrade-preflight route, or run again once the first hop is made.",
      decisive: false,
    },
    ...wants(cloudCredential),
  ];
  return { findings, gaps };
}

function wrongHops({ version, target: { version: via } }: Hop, { version: to }: Target): Found[] {
  if (!via || !to || (isNextMinor(via, to) && endsTwoHops(to))) return [];
  return onVersion(version, {
    code: "update-path/wrong-hops",
    severity: "blocker",
    message: isNextMinor(via, to)
      ? `${minorName(to)} does not let paused nodes fall two minors behind.`
      : `${to} cannot follow ${via}: one update from there leads only to ${listOf(nextMinors(via))}.`,
    remedy:
      "Name a target that is two hops ahead, such as the next EUS release, or leave --via out and update one minor at a time.",
    evidence: { via, to },
  });
}

const aboutSecond = { qualifier: "hop-2", severity: "blocker" } as const;

function wrongRelease(hop: FirstHop, second: Target): Found[] {
  const metadata = hop.secondHopPayload.items[0]?.metadata;
  if (!metadata) return [];
  const behind = notAPredecessor(hop);
  if (metadata.version === second.version) return behind;
  return onVersion(hop.version, {
    ...aboutSecond,
    code: "update-path/wrong-image",
    message: `${second.image} is release ${metadata.version}, not ${second.version}.`,
    remedy: "Correct --to or --to-image.",
    evidence: { hop: 2, named: second.version, found: metadata.version },
    behind,
  });
}

function notAPredecessor({ version, secondHopPayload, target: first }: FirstHop): Found[] {
  const metadata = secondHopPayload.items[0]?.metadata;
  if (!metadata || !first.version || metadata.previous.includes(first.version)) return [];
  const listed = version.status.availableUpdates.filter((offer) => metadata.previous.includes(offer.version));
  const fitting = newest(listed.filter((offer) => isStopover(offer.version)));
  return onVersion(version, {
    ...aboutSecond,
    code: "update-path/not-a-predecessor",
    message: `Release ${metadata.version} does not list ${first.version} among the versions that may update to it, so the second hop would be unsupported.`,
    remedy: fitting
      ? shell`Go by way of a version that it lists: --via ${fitting.version}`
      : [manual(`Choose a newer target, one that lists ${first.version} under`, oc`adm release info IMAGE`)],
    evidence: { hop: 2, previous: metadata.previous },
  });
}

/** The acknowledgements that admin-gates already lists for a minor that the cluster has yet to reach. */
export function acksAhead(
  { adminGates, adminAcks }: Pick<Inputs, "adminGates" | "adminAcks">,
  leaving: string | null,
  hop: number,
): Found[] {
  return openGates(adminGates.items[0]?.data ?? {}, adminAcks.items[0]?.data ?? {}, leaving)
    .filter(({ broken }) => !broken)
    .map(({ key, text }) => ({
      code: "update-path/gate-between-hops",
      qualifier: key,
      severity: "note",
      objects: [acksRef],
      message: `Leaving ${minorName(leaving)} needs the acknowledgement of ${key}: ${excerpt(text)}.`,
      remedy: acknowledge(key, adminAcks.items[0]?.data),
      evidence: { hop, betweenHops: true, gate: key },
    }));
}

function gatesAhead(hop: Hop): Found[] {
  return acksAhead(hop, hop.target.version, 2);
}

function credentialsAhead(hop: FirstHop, { version }: Target): Found[] {
  if (!version || hop.context.topology === "External") return [];
  return manualCredentials(hop, { from: hop.target.version }).map(({ preparedFor }) => ({
    ...credentialsFor(version, preparedFor),
    code: "update-path/gate-between-hops",
    severity: "note",
    evidence: { hop: 2, betweenHops: true, preparedFor },
  }));
}
