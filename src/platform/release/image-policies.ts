// Which sigstore policies a node applies to an image, and whose name a signature must bear.

import type { ImagePolicy } from "../../cluster/inputs/signatures.ts";
import { type Metadata, nameOf } from "../../cluster/meta.ts";
import { formatImage, type ImageReference, parseImage } from "./image-reference.ts";
import { encloses } from "./mirrors.ts";

export interface Requirement {
  policy: ImagePolicy;
  fromTarget: boolean;
}

/** Whether the cluster-version operator would apply a release's manifest to this cluster. */
export function isApplied(
  { metadata: { annotations } }: { metadata: Pick<Metadata, "annotations"> },
  hosted: boolean,
  featureSet: string,
): boolean {
  const profile = hosted ? "ibm-cloud-managed" : "self-managed-high-availability";
  const featureSets = annotations["release.openshift.io/feature-set"]?.split(",");
  return (
    annotations[`include.release.openshift.io/${profile}`] === "true" &&
    !(hosted && annotations["exclude.release.openshift.io/internal-openshift-hosted"] === "true") &&
    (featureSets?.includes(featureSet || "Default") ?? true)
  );
}

/** Nodes pull under today's policies first, and under the target's once it has replaced those of the same name. */
export function requirementsFor(
  image: ImageReference,
  current: readonly ImagePolicy[],
  shipped: readonly ImagePolicy[],
): Requirement[] {
  const kept = current.filter((policy) => !shipped.map(nameOf).includes(nameOf(policy)));
  const now = governing(image, current);
  const terms = ({ spec }: ImagePolicy): string => JSON.stringify(spec.policy);
  const later = governing(image, [...kept, ...shipped]).filter((policy) => !now.map(terms).includes(terms(policy)));
  return [
    ...now.map((policy) => ({ policy, fromTarget: false })),
    ...later.map((policy) => ({ policy, fromTarget: true })),
  ];
}

/** Only the most specific scope counts, and every policy that names it must be met. A wildcard comes last. */
function governing(image: ImageReference, policies: readonly ImagePolicy[]): ImagePolicy[] {
  const rank = (scope: string): number => (scope.startsWith("*.") ? -1 / scope.length : scope.length);
  const [narrowest = ""] = policies
    .flatMap(({ spec }) => spec.scopes.filter((scope) => encloses(scope, image)))
    .sort((a, b) => rank(b) - rank(a));
  return policies.filter(({ spec }) => spec.scopes.includes(narrowest));
}

/** Judged on the image's original name, wherever it was pulled from. */
export function acceptsIdentity({ spec }: ImagePolicy, image: ImageReference, signedName: string): boolean {
  const { matchPolicy, exactRepository, remapIdentity } = spec.policy.signedIdentity;
  const signed = parseImage(signedName);
  const signedRepository = signed?.repository ?? signedName;
  if (matchPolicy === "ExactRepository") return signedRepository === exactRepository.repository;
  if (matchPolicy === "MatchRepository") return signedRepository === image.repository;

  const name = formatImage(image);
  const remaps = matchPolicy === "RemapIdentity" && encloses(remapIdentity.prefix, image);
  const wanted = remaps ? parseImage(remapIdentity.signedPrefix + name.slice(remapIdentity.prefix.length)) : image;
  // A bare repository, which is what older cosign signs, never satisfies the default rule.
  if (!signed || !wanted) return false;
  return wanted.digest ? signed.repository === wanted.repository : formatImage(signed) === formatImage(wanted);
}
