// What the table's rows find on a series of hops. The preflight, --via and route all judge by this.

import { nameOf } from "../../src/cluster/meta.ts";
import { needs, wants, wantsField } from "../../src/engine/check.ts";
import type { Gate, Unseen } from "../../src/platform/release/hazards/gate.ts";
import type { Hazard, HazardInputs, Hop, Row } from "../../src/platform/release/hazards/hazard.ts";
import { hazardsOf, isRaised, rowsFor } from "../../src/platform/release/hazards/matching.ts";
import { manifestsWritten } from "../../src/platform/release/hazards/stored-versions.ts";
import { compareMinors, minorName } from "../../src/platform/release/versions.ts";
import type { Gap } from "../../src/report/report.ts";
import { firstOfEach } from "../../src/util/collections.ts";
import { listOf } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import { unseenWords } from "./gate-words.ts";
import { findingOf } from "./words.ts";

export interface Met {
  /** Of the hop, from 0. */
  index: number;
  row: Row;
  hazard: Hazard | Gate;
  found: Found;
}

export interface Foresight {
  /** Each once, at the first hop that meets it, and none that the cluster's own conditions already say. */
  met: Met[];
  /** For each hop, every row that found something, whoever says it. */
  rows: Row[][];
  gaps: Gap[];
}

export function foresee(hops: readonly Hop[], inputs: HazardInputs, { isUnderWay = false } = {}): Foresight {
  const met: Met[] = [];
  const unseen: { what: Unseen; hop: Hop }[] = [];
  const rows = hops.map((hop, index) => {
    // Only there does the cluster raise the gates today.
    const leavesPresentMinor = compareMinors(hop.from, hops[0]?.from) === 0;
    const all = hazardsOf(hop, inputs).filter(({ row }) => !(row.gate && index === 0 && isUnderWay));
    for (const { row, hazard } of all) {
      if (hazard.type === "unseen") {
        if (!(row.gate && leavesPresentMinor)) unseen.push({ what: hazard.what, hop });
      } else if (!isSaid(row, leavesPresentMinor, inputs)) {
        const found = findingOf(hazard, { hop, row, origin: { hop: index + 1, source: row.source }, inputs });
        // There is still time to fix it between the hops.
        const severity = index > 0 && found.severity === "blocker" ? "warning" : found.severity;
        met.push({ index, row, hazard, found: { ...found, severity } });
      }
    }
    return all.map(({ row }) => row);
  });
  const unread = hops.flatMap((hop) => gapsOf(hop, inputs));
  return {
    met: firstOfEach(met, ({ found }) => JSON.stringify([found.code, found.objects[0], found.qualifier])),
    rows,
    gaps: [
      ...firstOfEach(unread, ({ input, reason }) => `${input} ${reason}`),
      ...firstOfEach(unseen, ({ what }) => what).map(({ what, hop }) => {
        const [matter, remedy] = unseenWords[what];
        return minorGap(
          what,
          `the API does not show ${matter}, which the hop to ${minorName(hop.to)} depends on`,
          remedy,
        );
      }),
    ],
  };
}

/** update-path reports every key of admin-gates, and each operator's condition for the hop that it holds back. */
function isSaid(row: Row, leavesPresentMinor: boolean, inputs: HazardInputs): boolean {
  return row.gate !== undefined && (leavesPresentMinor || "ack" in row.gate) && isRaised(row, inputs);
}

function gapsOf(hop: Hop, inputs: HazardInputs): Gap[] {
  const rows = rowsFor(hop, inputs);
  const read = new Set(rows.flatMap(({ reads }) => reads));
  const { machineConfigs, sourceConfigs, crds } = inputs;
  const gaps = [...read].flatMap((id) => (id === "nodes" || id === "pools" ? needs(inputs[id]) : wants(inputs[id])));
  if (read.has("sourceConfigs")) {
    gaps.push(...wantsField(machineConfigs, "metadata.annotations"));
    if (sourceConfigs.items.some(({ spec }) => !spec))
      gaps.push(
        minorGap(
          sourceConfigs.input,
          "only the names of MachineConfigs were saved",
          "Run against the live cluster, or a capture of it.",
        ),
      );
  }
  if (rows.some(({ platforms }) => platforms))
    gaps.push(...wants(inputs.infrastructure), ...wantsField(inputs.infrastructure, "status.platformStatus"));
  if (read.has("volumes")) gaps.push(...wantsField(inputs.volumes, "spec.vsphereVolume"));
  if (rows.some(({ gate, reads }) => gate && reads.includes("crds")))
    gaps.push(...wantsField(crds, "metadata.annotations"));
  if (hop.crds) gaps.push(...wants(inputs.featureGate));
  const written = manifestsWritten(inputs, hop);
  const unseen = crds.items.filter((crd) => written.has(nameOf(crd)) && crd.status.storedVersions.length === 0);
  if (unseen.length > 0)
    gaps.push(
      minorGap(
        crds.input,
        `the target takes over ${listOf(unseen.map(nameOf), 3)}, whose stored versions were not read`,
        "Compare status.storedVersions with the target's manifests: oc adm release extract IMAGE",
      ),
    );
  if (!hop.to)
    gaps.push(
      minorGap(
        "release-metadata",
        "the target's version is not known, so the hazards of particular versions were not judged",
        "Make the release readable from here.",
      ),
    );
  return gaps;
}

function minorGap(input: string, reason: string, remedy: string): Gap {
  return { input, reason, remedy, decisive: false };
}
