// Opens each file that may be of use, through any compression and archives, and notes those that are damaged.
import { isCapture } from "../capture/marker.ts";
import { decodeText } from "../text-file.ts";
import { Damage } from "./damage.ts";
import type { SavedFile } from "./files.ts";
import { kindsNamedBy } from "./kinds.ts";
import { placeOf } from "./layouts.ts";
import type { Meter } from "./limits.ts";
import { tarFiles, zipFiles } from "./packing/archives.ts";
import { type Content, decompressed, headBytes, type Packing, packingOf, peek } from "./packing/content.ts";
import { type PlacedFile, SavedState } from "./saved-state.ts";
import { Sorter } from "./sorter.ts";
import { readDocuments } from "./text/documents.ts";

interface Visit {
  file: SavedFile;
  placed: PlacedFile;
  sorter: Sorter;
  /** What has been taken off so far, from the outside in. */
  packings: readonly Packing[];
}

const documentName = /\.(?:ya?ml|json)(?:\.(?:gz|xz))?$/i;
const archiveName = /\.(?:tar|tgz|txz|zip|tar\.\w+)$/i;
/** How an object, a kubelet's reply or a list of alerts starts. */
const usefulStart = /^["']?(?:apiVersion|kind)["']?:|"(?:apiVersion|kind|nodeName|alertname)"\s*:/m;

export async function readFiles(
  files: AsyncIterable<SavedFile> | Iterable<SavedFile>,
  meter: Meter,
): Promise<SavedState> {
  const state = new SavedState();

  async function visit(file: SavedFile, packings: readonly Packing[]): Promise<void> {
    const place = placeOf(file);
    const { path, route, origin, named } = file;
    state.roots.note(route, place);
    await noteInsights(file, state);
    if (place.role === "unneeded") return;
    const placed = { path, route, origin, named, place };
    const sorter = new Sorter(state, placed);
    try {
      if (!file.withheld) await read({ file, placed, sorter, packings }, file.open());
      else if (isExpected(placed)) {
        state.faults.push({ file: placed, damage: new Damage(file.withheld), kinds: [], isContained: !named });
      }
    } catch (error) {
      // An object can defeat a schema's own code, as with a key called toString.
      if (!(error instanceof Damage || error instanceof TypeError)) throw error;
      const damage = error instanceof Damage ? error : new Damage("has a malformed object");
      const matters = isExpected(placed) || sorter.kinds.size > 0 || sorter.recognised > 0 || holdsFiles.has(placed);
      if (matters && place.role !== "timestamp") state.faults.push({ file: placed, damage, kinds: [...sorter.kinds] });
    }
  }

  const holdsFiles = new WeakSet<PlacedFile>();

  async function read(at: Visit, source: AsyncIterable<Buffer>, isUnpacked = false): Promise<void> {
    const { file } = at;
    const content = await peek(source);
    try {
      const packing = packingOf(content.head);
      if (!packing) return await readPlain(at, content);
      const packings = [...at.packings, packing];
      meter.check("packings", packings.length, file.path);
      // The library unpacks one stream at a time, and would wait for ever.
      if (packing === "xz" && at.packings.includes("xz")) throw new Damage("is an xz file inside another");
      if (packing === "gzip" || packing === "xz")
        return await read({ ...at, packings }, decompressed(packing, content.chunks, file.path, meter), true);
      if (packing !== "tar" && packing !== "zip") throw new Damage(`is packed with ${packing}, which is not read`);
      holdsFiles.add(at.placed);
      const inside =
        packing === "tar"
          ? tarFiles(file, content.chunks, meter)
          : zipFiles(file, file.seekable && !isUnpacked ? undefined : content.chunks, meter);
      for await (const inner of inside) await visit(inner, packings);
    } finally {
      await content.chunks.return();
    }
  }

  async function readPlain({ file, placed, sorter }: Visit, content: Content): Promise<void> {
    const { role } = placed.place;
    if (role === "timestamp") return state.clockOf(file).noteTimestampFile(decodeText(content.head));
    if (isCapture(content.head)) {
      const { openCapture } = await import("../capture/read.ts");
      const source = await openCapture(file.path, content.chunks);
      state.captures.push({ file: placed, source });
      return state.clockOf(file).noteCapture(source.observedAt());
    }
    const isLarge = content.head.length >= headBytes;
    if (
      role === "loose" &&
      !file.named &&
      (isLarge || !isExpected(placed)) &&
      !usefulStart.test(decodeText(content.head))
    ) {
      if (!isExpected(placed) || !content.head.includes(0)) return;
    }
    await readDocuments(file.path, content, sorter, meter);
    const mustHoldSome = file.named || role !== "loose" || !sorter.isStructured;
    if (mustHoldSome && sorter.recognised === 0 && sorter.kinds.size === 0)
      throw new Damage("holds no Kubernetes object");
  }

  for await (const file of files) {
    meter.spend("entries", 1, file.path);
    await visit(file, []);
  }
  return state;
}

/** By its name or its place, it should hold something of use. */
function isExpected({ route, named, place }: PlacedFile): boolean {
  return (
    named ||
    place.role !== "loose" ||
    documentName.test(route) ||
    archiveName.test(route) ||
    kindsNamedBy(route).length > 0
  );
}

async function noteInsights(file: SavedFile, state: SavedState): Promise<void> {
  const root = /^(.*)\/config\/clusteroperator\//.exec(file.route)?.[1];
  if (root !== undefined) state.operatorRecords.set(root, (state.operatorRecords.get(root) ?? 0) + 1);
  if (file.route.endsWith("/config/version.json"))
    state.clockOf(file).noteInsights(file.route, await file.modified?.());
}
