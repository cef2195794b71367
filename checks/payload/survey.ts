// The probe's result as the parts of this check share it, and the words for a group of images.

import { type ImageProof, type PayloadProbe, type PullAttempt, servedBy } from "../../src/cluster/inputs/payload.ts";
import type { Argv } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { parseImage } from "../../src/platform/release/image-reference.ts";
import type { Target } from "../../src/platform/release/target.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { listOf } from "../../src/util/wording.ts";
import type { Images } from "./codes.ts";

export interface Survey {
  probe: PayloadProbe;
  target: Target;
  /** Those that this machine's answers decide. */
  images: ImageProof[];
  total: number;
}

export function surveyOf(probe: PayloadProbe, target: Target): Survey {
  const { release, components = [], node } = probe;
  // A node's own pull outweighs this machine's failure to get the manifest.
  const judgedHere = release && (servedBy(release) || node?.outcome !== "pulled");
  return { probe, target, images: judgedHere ? [release, ...components] : components, total: components.length + 1 };
}

/** Something that was seen of one image. */
export interface Sighting<T> {
  proof: ImageProof;
  seen: T;
}

/** Its own sighting is the first, which speaks for all. */
export interface Group<T> extends Sighting<T> {
  all: T[];
  proofs: ImageProof[];
}

/** One cause is one finding, however many images it touches. */
export function groupsOf<T>(
  { images }: Survey,
  pick: (proof: ImageProof) => readonly T[],
  causeOf: (sighting: Sighting<T>) => unknown[],
): Group<T>[] {
  const sightings = images.flatMap((proof) => pick(proof).map((seen) => ({ proof, seen })));
  return [...groupBy(sightings, (sighting) => JSON.stringify(causeOf(sighting))).values()].map((members) => ({
    ...members[0],
    all: members.map(({ seen }) => seen),
    proofs: [...new Set(members.map(({ proof }) => proof))],
  }));
}

/** "the release image of 4.19.3", or "2 of 191 images (etcd and cli)". */
export function subject({ probe, target, total }: Survey, proofs: readonly ImageProof[]): string {
  if (proofs.length === 1 && proofs[0] === probe.release)
    return `the release image${target.version ? ` of ${target.version}` : ""}`;
  const names = proofs.map((proof) => proof.names.join("/"));
  return `${proofs.length} of ${total} images (${listOf(names, 3)})`;
}

export function imageEvidence({ total }: Survey, proofs: readonly ImageProof[]): Images {
  const images = Object.fromEntries(proofs.map(({ names, image }) => [names.join("/"), image]));
  return { affected: proofs.length, total, images };
}

/** What the lack of these images does to the update. */
export function effect({ probe, target }: Survey, proofs: readonly ImageProof[]): string {
  if (target.stage === "under-way") return "The update stalls wherever a node needs one.";
  if (!proofs.some((proof) => proof === probe.release))
    return "The update would start, and stall wherever a node needs one.";
  return target.stage === "requested"
    ? "The update is already requested, and starts as soon as this is fixed."
    : "The update would not start.";
}

export function repositoryOf(image: string): string {
  return parseImage(image)?.repository ?? image;
}

export function repositoryRef(image: string): ObjectRef {
  return { kind: "Repository", name: repositoryOf(image) };
}

export function place({ image, proxy }: PullAttempt, part: "repository" | "host" = "repository"): string {
  return `${parseImage(image)?.[part] ?? image}${proxy ? ` (through proxy ${proxy})` : ""}`;
}

/** The command that fills the repositories which the rules name: a mirror may keep components apart from releases. */
export function mirrorCommand({ probe, target }: Survey, lacking: ImageProof, endpoint: string): Argv {
  const first = (proof?: ImageProof): string => (proof === lacking ? endpoint : proof?.route.endpoints[0]) ?? endpoint;
  const releases = repositoryOf(first(probe.release));
  const usual = probe.usualComponents?.route.endpoints[0];
  const components = repositoryOf(lacking === probe.release ? (usual ?? first(probe.components?.[0])) : endpoint);
  const command = oc`adm release mirror --from ${probe.image} --to ${components}`;
  const tag = target.version ?? "VERSION";
  return releases === components ? command : [...command, "--to-release-image", `${releases}:${tag}`];
}
