import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";

/** Paths and their content. */
export type Files = Record<string, string | Buffer>;

export interface ReleaseOptions {
  version: string;
  /** The versions that may update to this one. */
  previous?: readonly string[];
  /** By tag. */
  components?: Record<string, Image>;
  /** Where its list says that the components are. The default is a host that cannot exist. */
  componentRepository?: string;
  /** Makes it, and its default components, manifest lists. */
  architectures?: readonly string[];
  /** More files for `release-manifests/`. */
  manifests?: Files;
  /** The layer under the release's own. */
  base?: Files;
}

export interface Image {
  manifest: Buffer;
  mediaType: string;
  digest: string;
  /** The config, then the layers. */
  blobs: Buffer[];
  /** Of a list, by architecture. */
  instances?: Record<string, Image>;
}

export interface Release extends Image {
  version: string;
  components: Record<string, Image>;
}

export const digestOf = (content: Buffer | string) => `sha256:${createHash("sha256").update(content).digest("hex")}`;

// Nothing in an image depends on the clock, so equal options give equal digests.
const created = "2025-01-01T00:00:00Z";

export function buildRelease({
  version,
  previous = [],
  architectures,
  components = defaultComponents(version, architectures),
  componentRepository = "release.invalid/openshift/release",
  manifests = {},
  base = { "etc/lab-release": "A stand-in for the cluster-version operator's image.\n" },
}: ReleaseOptions): Release {
  const tags = Object.entries(components).map(([name, { digest }]) => ({
    name,
    from: { kind: "DockerImage", name: `${componentRepository}@${digest}` },
  }));
  const metadata = { name: version, creationTimestamp: created };
  const files = Object.entries({
    "image-references": json({ kind: "ImageStream", apiVersion: "image.openshift.io/v1", metadata, spec: { tags } }),
    "release-metadata": json({ kind: "cincinnati-metadata-v0", version, previous }),
    ...manifests,
  });
  const layers = [base, Object.fromEntries(files.map(([name, content]) => [`release-manifests/${name}`, content]))];
  const labels = {
    "io.openshift.release": version,
    "io.openshift.release.base-image-digest": buildImage([base]).digest,
  };
  return { ...forEach(architectures, (architecture) => buildImage(layers, labels, architecture)), version, components };
}

/** Each has a layer of its own on a base that all share. */
function defaultComponents(version: string, architectures?: readonly string[]): Record<string, Image> {
  const component = (name: string) =>
    forEach(architectures, (architecture) =>
      buildImage([{ base: `${version} ${architecture}` }, { [name]: `${version} ${architecture}` }], {}, architecture),
    );
  const names = ["cluster-version-operator", "etcd", "machine-config-operator", "rhel-coreos"];
  return Object.fromEntries(names.map((name) => [name, component(name)]));
}

function forEach(architectures: readonly string[] | undefined, build: (architecture: string) => Image): Image {
  if (!architectures) return build("amd64");
  const instances = Object.fromEntries(architectures.map((architecture) => [architecture, build(architecture)]));
  const mediaType = "application/vnd.docker.distribution.manifest.list.v2+json";
  const manifests = Object.entries(instances).map(([architecture, image]) => ({
    ...describe(image.mediaType, image.manifest),
    platform: { architecture, os: "linux" },
  }));
  const manifest = json({ schemaVersion: 2, mediaType, manifests });
  return { manifest, mediaType, digest: digestOf(manifest), blobs: [], instances };
}

const describe = (mediaType: string, blob: Buffer) => ({ mediaType, size: blob.length, digest: digestOf(blob) });

export function buildImage(
  layers: readonly Files[],
  labels: Record<string, string> = {},
  architecture = "amd64",
  entrypoint?: string[],
): Image {
  const archives = layers.map(tar);
  const compressed = archives.map((archive) => gzipSync(archive));
  const config = json({
    architecture,
    os: "linux",
    created,
    config: { Labels: labels, Entrypoint: entrypoint },
    rootfs: { type: "layers", diff_ids: archives.map(digestOf) },
    history: archives.map(() => ({ created })),
  });
  const mediaType = "application/vnd.docker.distribution.manifest.v2+json";
  const manifest = json({
    schemaVersion: 2,
    mediaType,
    config: describe("application/vnd.docker.container.image.v1+json", config),
    layers: compressed.map((layer) => describe("application/vnd.docker.image.rootfs.diff.tar.gzip", layer)),
  });
  return { manifest, mediaType, digest: digestOf(manifest), blobs: [config, ...compressed] };
}

const json = (value: object) => Buffer.from(JSON.stringify(value));

function tar(files: Files): Buffer {
  const entries = Object.entries(files).flatMap(([name, text]) => {
    const content = Buffer.from(text);
    return [ustarHeader(name, content.length), content, Buffer.alloc(-content.length & 511)];
  });
  return Buffer.concat([...entries, Buffer.alloc(1024)]);
}

function ustarHeader(name: string, size: number): Buffer {
  const octal = (value: number, width: number) => `${value.toString(8).padStart(width - 1, "0")}\0`;
  const [mode, owner, modified, blankChecksum, regularFile] = [
    octal(0o755, 8),
    octal(0, 8),
    octal(0, 12),
    " ".repeat(8),
    "0",
  ];
  const header = Buffer.alloc(512);
  header.write(name, 0, 100);
  header.write(mode + owner + owner + octal(size, 12) + modified + blankChecksum + regularFile, 100);
  header.write("ustar\x0000", 257);
  const checksum = header.reduce((sum, byte) => sum + byte, 0);
  header.write(octal(checksum, 7), 148);
  return header;
}
