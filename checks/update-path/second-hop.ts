// What can be known of the second hop of --via while the cluster has yet to make the first.

import { upgradeableToAnnotation } from "../../src/cluster/inputs/cloud-credential.ts";
import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { ref, wants } from "../../src/engine/check.ts";
import { openGates } from "../../src/platform/release/admin-gates.ts";
import { type Target, targetName } from "../../src/platform/release/target.ts";
import { isStopover, minorName, minorsBetween, newest } from "../../src/platform/release/versions.ts";
import type { Gap } from "../../src/report/report.ts";
import { excerpt, shell } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import { acknowledge } from "./gates.ts";

type HopInputs = Pick<Inputs, "secondHopPayload" | "adminGates" | "adminAcks" | "cloudCredential">;

export function judgeSecondHop(
  version: ClusterVersion,
  inputs: HopInputs,
  first: Target,
  second: Target,
): { findings: Found[]; gaps: Gap[] } {
  const findings = [
    ...wrongHops(version, first, second),
    ...wrongRelease(version, inputs, first, second),
    ...gatesAhead(inputs, first),
    ...manualCredentials(inputs, first, second),
  ];
  const unnamed = [first, second].filter((hop) => !hop.version);
  const gaps: Gap[] = [
    ...unnamed.map((hop) => ({
      input: "release-metadata",
      reason: `the version of ${targetName(hop)} was not read, so the two hops may not fit together`,
      remedy: "Make the release readable from here; the payload check shows what was tried.",
      decisive: true,
    })),
    {
      input: "second hop",
      reason: `whether ${targetName(second)} is offered after ${targetName(first)}, with which risks and gates, shows only between the hops`,
      remedy: "Run again once the first hop is made.",
      decisive: false,
    },
    ...wants(inputs.cloudCredential),
  ];
  return { findings, gaps };
}

function wrongHops(version: ClusterVersion, { version: via }: Target, { version: to }: Target): Found[] {
  if (!via || !to || (isStopover(via) && minorsBetween(via, to) === 1)) return [];
  return [
    {
      code: "update-path/wrong-hops",
      severity: "blocker",
      objects: [ref("ClusterVersion", version)],
      message: `${via} is not the odd minor just before ${to}. Paused nodes may fall two minors behind only from one even minor to the next.`,
      remedy:
        "Name the even minor that is two ahead of the cluster, or leave --via out and update one minor at a time.",
      evidence: { via, to },
    },
  ];
}

function wrongRelease(
  version: ClusterVersion,
  { secondHopPayload }: HopInputs,
  first: Target,
  second: Target,
): Found[] {
  const metadata = secondHopPayload.items[0]?.metadata;
  if (!metadata) return [];
  const about = {
    qualifier: "hop-2",
    severity: "blocker",
    objects: [ref("ClusterVersion", version)],
  } satisfies Partial<Found>;
  if (metadata.version !== second.version) {
    const message = `${second.image} is release ${metadata.version}, not ${second.version}.`;
    const evidence = { hop: 2, named: second.version, found: metadata.version } as const;
    return [{ ...about, code: "update-path/wrong-image", message, remedy: "Correct --to or --to-image.", evidence }];
  }
  if (!first.version || metadata.previous.includes(first.version)) return [];
  const fitting = newest(
    version.status.availableUpdates.filter(
      (offer) => metadata.previous.includes(offer.version) && isStopover(offer.version),
    ),
  );
  return [
    {
      ...about,
      code: "update-path/not-a-predecessor",
      message: `Release ${metadata.version} does not list ${first.version} among the versions that may update to it, so the second hop would be unsupported.`,
      remedy: fitting
        ? shell`Go by way of a version that it lists: --via ${fitting.version}`
        : `Choose a newer target, one that lists ${first.version} under: oc adm release info IMAGE`,
      evidence: { hop: 2, previous: metadata.previous },
    },
  ];
}

function gatesAhead({ adminGates, adminAcks }: HopInputs, first: Target): Found[] {
  return openGates(adminGates.items[0]?.data ?? {}, adminAcks.items[0]?.data ?? {}, first.version)
    .filter(({ broken }) => !broken)
    .map(({ key, text }) => ({
      code: "update-path/gate-between-hops",
      qualifier: key,
      severity: "note",
      objects: [{ kind: "ConfigMap", namespace: "openshift-config", name: "admin-acks" }],
      message: `The second hop needs the acknowledgement of ${key}: ${excerpt(text)}.`,
      remedy: `Do what it asks, then: ${acknowledge(key)}`,
      evidence: { hop: 2, betweenHops: true, gate: key },
    }));
}

function manualCredentials({ cloudCredential }: HopInputs, first: Target, { version }: Target): Found[] {
  const [config] = cloudCredential.items;
  if (config?.spec.credentialsMode !== "Manual" || !version) return [];
  const preparedFor = config.metadata.annotations[upgradeableToAnnotation];
  if (minorsBetween(first.version, preparedFor) > 0) return [];
  return [
    {
      code: "update-path/gate-between-hops",
      severity: "note",
      objects: [ref("CloudCredential", config)],
      message: `Cloud credentials are managed by hand, and the second hop needs those of ${minorName(version)}.`,
      remedy: shell`Create them, then: oc annotate cloudcredential cluster --overwrite ${`${upgradeableToAnnotation}=${version}`}`,
      evidence: { hop: 2, betweenHops: true, preparedFor: preparedFor ?? null },
    },
  ];
}
