// Opens each file that may be of use, through any compression and archives, and notes those that are damaged.
import { isCapture } from "../capture/marker.ts";
import { decodeText } from "../text-file.ts";
import { BytesCutOff, CutOff, Damage, TableGiven, Unsupported } from "./damage.ts";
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
  packings: Packing[];
  isArchive?: boolean;
  looksUseful?: boolean;
}

const documentName = /\.(?:ya?ml|json)(?:\.(?:gz|xz))?$/i;
const archiveName = /\.(?:tar|tgz|txz|zip|tar\.\w+)$/i;
/** How an object, a kubelet's reply or a list of alerts starts. */
const usefulStart = /^[ -]*'?(?:apiVersion|kind)'?:|"(?:apiVersion|kind|nodeName|alertname|alerts|groups)"\s*:/m;

export async function readFiles(
  files: AsyncIterable<SavedFile> | Iterable<SavedFile>,
  meter: Meter,
): Promise<SavedState> {
  const state = new SavedState();

  async function visit(file: SavedFile, outer: readonly Packing[]): Promise<void> {
    const place = placeOf(file);
    const { path, route, origin, named } = file;
    state.roots.note(route, place);
    await noteInsights(file, state);
    if (place.role === "unneeded") return;
    const placed = { path, route, origin, named, place };
    if (file.withheld) {
      const damage = new Damage(file.withheld);
      if (isExpected(placed) || file.isLink)
        state.faults.push({ file: placed, damage, kinds: [], isContained: !named });
      return;
    }
    const at: Visit = { file, placed, sorter: new Sorter(state, placed), packings: [...outer] };
    try {
      await read(at, file.open());
      if (place.role === "loose" && at.sorter.recognised > 0)
        state.looseFiles.push({ file: placed, clock: at.sorter.clock, modified: await file.modified?.() });
    } catch (damage) {
      if (!(damage instanceof Damage)) throw damage;
      const { kinds, recognised } = at.sorter;
      const isCutOff = damage instanceof CutOff || damage instanceof BytesCutOff;
      const wasOfUse = at.isArchive || kinds.size + recognised > 0 || (at.looksUseful && isCutOff);
      if (place.role !== "timestamp" && (wasOfUse || isExpected(placed)))
        state.faults.push({ file: placed, damage, kinds: [...kinds], isAside: !wasOfUse && isAside(at, damage) });
    }
  }

  async function read(at: Visit, source: AsyncIterable<Buffer>, isUnpacked = false): Promise<void> {
    const { file, packings } = at;
    const content = await peek(source);
    try {
      const packing = packingOf(content.head);
      if (!packing) return await readPlain(at, content);
      // The library unpacks one stream at a time, and would wait for ever.
      if (packing === "xz" && packings.includes("xz")) throw new Unsupported("is an xz file inside another");
      meter.check("packings", packings.push(packing), file.path);
      if (packing === "gzip" || packing === "xz")
        return await read(at, decompressed(packing, content.chunks, file.path, meter), true);
      if (packing !== "tar" && packing !== "zip") throw new Unsupported(`is packed with ${packing}, which is not read`);
      at.isArchive = true;
      const inside =
        packing === "tar"
          ? tarFiles(file, content.chunks, meter)
          : zipFiles(file, file.seekable && !isUnpacked ? undefined : content.chunks, meter);
      for await (const inner of inside) await visit(inner, packings);
    } finally {
      await content.chunks.return();
    }
  }

  async function readPlain(at: Visit, content: Content): Promise<void> {
    const { file, placed, sorter } = at;
    const { role } = placed.place;
    const head = decodeText(content.head.subarray(0, headBytes));
    if (role === "timestamp") return state.noteTimestampFile(placed, head);
    if (isCapture(head)) {
      const { openCapture } = await import("../capture/read.ts");
      const source = await openCapture(file.path, content.chunks);
      state.captures.push({ file: placed, source });
      return state.clockOf(file).noteCapture(source.observedAt());
    }
    at.looksUseful = role !== "loose" || usefulStart.test(head);
    // A small file may have been cut off before its first word.
    const mayBeCut = content.head.length < headBytes && isExpected(placed);
    if (!at.looksUseful && !mayBeCut && !isPromised(placed)) return;
    await readDocuments(file.path, content.chunks, sorter, meter);
    const mustHoldSome = file.named || role === "list" || role === "object" || !sorter.isStructured;
    if (mustHoldSome && sorter.recognised + sorter.kinds.size === 0) throw new Damage("holds no Kubernetes object");
  }

  for await (const file of files) {
    meter.spend("entries", 1, file.path);
    await visit(file, []);
  }
  return state;
}

/** The user, its place or its name says that it holds something that is read. */
function isPromised({ route, named, place }: PlacedFile): boolean {
  return named || place.role !== "loose" || kindsNamedBy(route).length > 0;
}

function isExpected(file: PlacedFile): boolean {
  return isPromised(file) || documentName.test(file.route) || archiveName.test(file.route);
}

/** What people keep beside the objects, such as a table or the output of `oc describe` in `nodes.txt`. */
function isAside({ placed, looksUseful }: Visit, damage: Damage): boolean {
  const { route, named, place } = placed;
  if (named || place.role !== "loose" || documentName.test(route)) return false;
  return damage instanceof TableGiven || (looksUseful === false && /\.(?:txt|out)$/i.test(route));
}

async function noteInsights(file: SavedFile, state: SavedState): Promise<void> {
  const root = /^(.*)\/config\/clusteroperator\//.exec(file.route)?.[1];
  if (root !== undefined) state.operatorRecords.set(root, (state.operatorRecords.get(root) ?? 0) + 1);
  if (file.route.endsWith("/config/version.json"))
    state.clockOf(file).noteInsights(file.route, await file.modified?.());
}
