import { createHash } from "node:crypto";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import tar from "tar-stream";
import * as z from "zod";
import { list } from "../cluster/fields.ts";
import type { ReleaseMetadata } from "../cluster/payload.ts";
import { parseJson, readAll } from "../net/http.ts";
import type { Manifest, Repository } from "./repository.ts";

const metadataFile = "release-manifests/release-metadata";
const metadataSchema = z.object({ version: z.string().min(1), previous: list(z.string()) });

/** A release is the cluster-version operator's image plus one last layer, which holds its own description. */
export async function readReleaseMetadata(repository: Repository, manifest: Manifest): Promise<ReleaseMetadata> {
  // Every architecture of a release has the same version and predecessors.
  const [child] = manifest.manifests;
  const layer = (child ? await repository.manifest(child.digest) : manifest).layers.at(-1);
  const content =
    layer && (await repository.blob(layer.digest, (body) => fileInLayer(body, layer.digest, metadataFile)));
  const metadata = metadataSchema.safeParse(parseJson(content ?? "")).data;
  if (!metadata) throw new Error(`it has no valid ${metadataFile}, so it may not be a release image`);
  return metadata;
}

async function fileInLayer(layer: Readable, digest: string, name: string): Promise<Buffer | undefined> {
  const hash = createHash("sha256");
  async function* hashed(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      yield chunk;
    }
  }
  const entries = tar.extract();
  async function find(): Promise<Buffer | undefined> {
    let content: Buffer | undefined;
    for await (const entry of entries) {
      if (entry.header.name.replace(/^\.?\//, "") === name) content = await readAll(entry, 8e6);
      else entry.resume();
    }
    return content;
  }
  const [content] = await Promise.all([find(), pipeline(layer, hashed, createGunzip(), entries)]);
  if (`sha256:${hash.digest("hex")}` !== digest) throw new Error("its last layer does not match its digest");
  return content;
}
