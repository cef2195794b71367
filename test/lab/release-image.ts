import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";

export interface ReleaseOptions {
  version: string;
  /** The versions that may update to this one. */
  previous?: readonly string[];
  /** Component name to pull spec. The default ones name a host that cannot exist, and are not pushed. */
  components?: Record<string, string>;
}

export interface Image {
  manifest: Buffer;
  mediaType: string;
  digest: string;
  blobs: Buffer[];
}

export const digestOf = (content: Buffer | string) => `sha256:${createHash("sha256").update(content).digest("hex")}`;

// Nothing in an image depends on the clock or the registry, so equal options give equal digests.
const created = "2025-01-01T00:00:00Z";

export function buildRelease({
  version,
  previous = [],
  components = defaultComponents(version),
}: ReleaseOptions): Image {
  const references = {
    kind: "ImageStream",
    apiVersion: "image.openshift.io/v1",
    metadata: { name: version, creationTimestamp: created },
    spec: {
      tags: Object.entries(components).map(([name, image]) => ({ name, from: { kind: "DockerImage", name: image } })),
    },
  };
  const base = { "etc/lab-release": "A stand-in for the cluster-version operator's image.\n" };
  const release = {
    "release-manifests/image-references": JSON.stringify(references),
    "release-manifests/release-metadata": JSON.stringify({ kind: "cincinnati-metadata-v0", version, previous }),
  };
  return buildImage([base, release], {
    "io.openshift.release": version,
    "io.openshift.release.base-image-digest": buildImage([base]).digest,
  });
}

function defaultComponents(version: string): Record<string, string> {
  const names = ["cluster-version-operator", "etcd", "machine-config-operator", "rhel-coreos"];
  return Object.fromEntries(
    names.map((name) => [name, `release.invalid/openshift/release@${digestOf(name + version)}`]),
  );
}

/** Each layer maps paths to their content. */
export function buildImage(layers: readonly Record<string, string>[], labels: Record<string, string> = {}): Image {
  const archives = layers.map(tar);
  const compressed = archives.map((archive) => gzipSync(archive));
  const config = json({
    architecture: "amd64",
    os: "linux",
    created,
    config: { Labels: labels },
    rootfs: { type: "layers", diff_ids: archives.map(digestOf) },
    history: archives.map(() => ({ created })),
  });
  const describe = (mediaType: string, blob: Buffer) => ({ mediaType, size: blob.length, digest: digestOf(blob) });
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

function tar(files: Record<string, string>): Buffer {
  const entries = Object.entries(files).flatMap(([name, text]) => {
    const content = Buffer.from(text);
    return [ustarHeader(name, content.length), content, Buffer.alloc(-content.length & 511)];
  });
  return Buffer.concat([...entries, Buffer.alloc(1024)]);
}

function ustarHeader(name: string, size: number): Buffer {
  const octal = (value: number, width: number) => `${value.toString(8).padStart(width - 1, "0")}\0`;
  const [mode, owner, modified, blankChecksum, regularFile] = [
    octal(0o644, 8),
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
