import { buildImage } from "../lab/release-image.ts";

/** The options for a release with about the images and manifests of a real one. */
export function fullSizeRelease(version) {
  // Two base layers that all share, and one of its own.
  const components = Array.from({ length: 189 }, (_, index) => [
    `part-${index}`,
    buildImage([{ os: "" }, { base: "" }, { own: `${version} ${index}` }]),
  ]);
  const manifests = Array.from({ length: 800 }, (_, index) => [
    `0000_50_${index}.yaml`,
    `kind: ConfigMap\n${`# line ${index}\n`.repeat(800)}`,
  ]);
  return { version, components: Object.fromEntries(components), manifests: Object.fromEntries(manifests) };
}
