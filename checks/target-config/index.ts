import page from "../../docs/checks/target-config.md";
import { nameOf } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, defineCheck, needs, wants, wantsField } from "../../src/engine/check.ts";
import { type HazardInputs, type Hop, hazardInputs } from "../../src/platform/release/hazards/hazard.ts";
import { manifestsWritten } from "../../src/platform/release/hazards/stored-versions.ts";
import { hazardsOf, rowsFor } from "../../src/platform/release/hazards/table.ts";
import type { Gap } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { count, listOf } from "../../src/util/wording.ts";
import { codes, type Found } from "./codes.ts";
import { findingOf } from "./words.ts";

export const targetConfigCheck = defineCheck({
  id: "target-config",
  essential: false,
  unwatched: true,
  page,
  inputs: [...hazardInputs, "shippedCrds", "secondHopPayload"],
  codes,
  run(inputs, context) {
    const hops = hopsOf(inputs, context);
    if (hops.length === 0) return { skipped: "there is no target" };
    const all = hops.flatMap((hop, index) =>
      hazardsOf(hop, inputs).map(({ row: { source }, hazard }): Found => {
        const found = findingOf(hazard, hop.to ?? "the target", { hop: index + 1, source });
        // There is still time to mend it between the hops.
        return index > 0 && found.severity === "blocker" ? { ...found, severity: "warning" } : found;
      }),
    );
    // Each is said once, at the first hop that meets it.
    const alike = groupBy(all, ({ code, objects, qualifier }) => JSON.stringify([code, objects[0], qualifier]));
    const findings = [...alike.values()].map(([first]) => first);
    const gaps = hops.flatMap((hop) => gapsOf(hop, inputs));
    const loud = findings.filter(({ severity }) => severity !== "note").length;
    const none = gaps.length > 0 ? "no known hazard in what was read" : "no known hazard";
    return { summary: loud > 0 ? `${count(loud, "setting")} in the update's way` : none, findings, gaps };
  },
});

function hopsOf(inputs: Pick<Inputs, "shippedCrds" | "secondHopPayload">, context: Context): Hop[] {
  const { update, secondHop, version, topology, controlPlaneOnly } = context;
  if (!update.target) return [];
  const cluster = { hosted: topology === "External", pausesWorkers: controlPlaneOnly };
  const first = { ...cluster, from: version, to: update.target.version, crds: inputs.shippedCrds.items[0] };
  if (!secondHop) return [first];
  return [first, { ...cluster, from: first.to, to: secondHop.version, crds: inputs.secondHopPayload.items[0]?.crds }];
}

function gapsOf(hop: Hop, inputs: HazardInputs): Gap[] {
  const read = new Set(rowsFor(hop).flatMap(({ reads }) => reads));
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
  return [...groupBy(gaps, ({ input }) => input).values()].map(([first]) => first);
}

function minorGap(input: string, reason: string, remedy: string): Gap {
  return { input, reason, remedy, decisive: false };
}
