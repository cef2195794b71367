// A release is the cluster-version operator's image plus one last layer, which describes it.
import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import jsYaml from "js-yaml";
import tar from "tar-stream";
import * as z from "zod";
import { list } from "../../cluster/fields.ts";
import type { ShippedCrd } from "../../cluster/inputs/crds.ts";
import type { ReleaseMetadata } from "../../cluster/inputs/payload.ts";
import { type ImagePolicy, imagePolicies } from "../../cluster/inputs/signatures.ts";
import { type ImageReference, parseImage } from "../../platform/release/image-reference.ts";
import { groupBy } from "../../util/collections.ts";
import { parseJson } from "../../util/json.ts";
import { excerpt } from "../../util/wording.ts";
import { readAll } from "../net/http.ts";
import { crdsIn } from "./crd-manifests.ts";
import type { Manifest, Repository } from "./repository.ts";

export const metadataFile = "release-manifests/release-metadata";
export const referencesFile = "release-manifests/image-references";
/** Begins a line in each manifest that holds a policy. */
export const policyMark = `kind: ${imagePolicies.kind}`;

const maxFileBytes = 8e6;

const metadataSchema = z.object({ version: z.string().regex(/^[\w.+-]+$/), previous: list(z.string()) });
const tag = z.object({ name: z.string().regex(/^[\w.-]+$/), from: z.object({ name: z.string() }) });
const referencesSchema = z.object({ spec: z.object({ tags: z.array(tag).min(1).max(5000) }) });

export interface Component {
  names: string[];
  image: ImageReference;
}

export interface ReleaseContents {
  metadata: ReleaseMetadata;
  /** Tags that share an image are one component. */
  components: Component[];
  policies: ImagePolicy[];
  /** Absent unless every manifest was read. */
  crds?: ShippedCrd[];
}

/** The image was read whole, and no cluster could update to it. */
export class NotARelease extends Error {}

export async function readRelease(repository: Repository, { layers }: Manifest): Promise<ReleaseContents> {
  const layer = layers.at(-1);
  if (!layer) throw new NotARelease("it has no layers");
  const { files, crds } = await repository.blob(layer.digest, (body) => readLayer(body, layer.digest));
  return { ...contentsOf(files), crds };
}

/** `files` are by path, with no leading slash. */
export function contentsOf(files: ReadonlyMap<string, string>): ReleaseContents {
  const metadata = metadataSchema.safeParse(parseJson(files.get(metadataFile) ?? "")).data;
  const references = referencesSchema.safeParse(parseJson(files.get(referencesFile) ?? "")).data;
  if (!metadata || !references) throw new NotARelease(`it has no valid ${metadata ? referencesFile : metadataFile}`);
  const components = [...groupBy(references.spec.tags, ({ from }) => from.name)].map(([name, tags]) => {
    const image = parseImage(name);
    if (!image) throw new Error(`its list names ${excerpt(name, 120)}, which is not a pull spec`);
    return { names: tags.map((found) => found.name), image };
  });
  return { metadata, components, policies: [...files].flatMap(([name, text]) => policiesIn(name, text)) };
}

function policiesIn(file: string, text: string): ImagePolicy[] {
  if (!holdsPolicy(text)) return [];
  try {
    return jsYaml
      .loadAll(text, null, { schema: jsYaml.CORE_SCHEMA })
      .filter((document) => z.object({ kind: z.literal(imagePolicies.kind) }).safeParse(document).success)
      .map((document) => imagePolicies.schema.parse(document));
  } catch {
    throw new Error(`its image policy in ${excerpt(file, 120)} cannot be parsed`);
  }
}

function holdsPolicy(content: string | Buffer): boolean {
  return content.indexOf(policyMark) === 0 || content.includes(`\n${policyMark}`);
}

async function readLayer(
  layer: Readable,
  digest: string,
): Promise<{ files: Map<string, string>; crds?: ShippedCrd[] }> {
  const hash = createHash("sha256");
  async function* hashed(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      yield chunk;
    }
  }
  const entries = tar.extract();
  const files = new Map<string, string>();
  const crdsByFile: (ShippedCrd[] | undefined)[] = [];
  async function collect(): Promise<void> {
    let keptBytes = 0;
    for await (const entry of entries) {
      const name = entry.header.name.replace(/^\.?\//, "");
      if (!name.startsWith("release-manifests/")) {
        entry.resume();
        continue;
      }
      const content = await readAll(Readable.from(entry), maxFileBytes);
      crdsByFile.push(crdsIn(name, content));
      if (name !== metadataFile && name !== referencesFile && !holdsPolicy(content)) continue;
      keptBytes += content.length;
      if (keptBytes > maxFileBytes) throw new Error(`its description is larger than ${maxFileBytes} bytes`);
      files.set(name, content.toString());
    }
  }
  // Each chunk is a trip to the thread pool, and by default there would be hundreds.
  await Promise.all([collect(), pipeline(layer, hashed, createGunzip({ chunkSize: 2 ** 20 }), entries)]);
  if (`sha256:${hash.digest("hex")}` !== digest) throw new Error("its last layer does not match its digest");
  return { files, crds: crdsByFile.every((found) => found !== undefined) ? crdsByFile.flat() : undefined };
}
