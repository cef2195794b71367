// All that was found in the files, with where each part came from.

import type { Kubelet } from "../../cluster/inputs/kubelet.ts";
import type { KubeObject } from "../../cluster/meta.ts";
import { cached } from "../../util/collections.ts";
import type { CaptureSource } from "../capture/read.ts";
import type { Receipt } from "../collect/receipt.ts";
import { BrokenBytes, type Damage } from "./damage.ts";
import type { SavedFile } from "./files.ts";
import type { Kind } from "./kinds.ts";
import { type Extra, type Place, Roots } from "./layouts.ts";
import { SavedClock } from "./saved-clock.ts";

export interface PlacedFile extends Pick<SavedFile, "path" | "route" | "origin" | "named"> {
  place: Place;
}

/** The objects of one kind in one list, or the lone ones in one file. */
export interface Holding {
  file: PlacedFile;
  /** Only the API's own lists name their items' kind. An empty one of oc's is known by its file's name alone. */
  form: "objects" | "list" | "typed-list" | "empty-list";
  objects: KubeObject[];
  /** Of all its objects, even those that no input reads. */
  namespaces: Set<string>;
  /** The resourceVersion of a typed list. */
  version?: number;
}

export interface Fault {
  file: PlacedFile;
  damage: Damage;
  /** What it was seen to hold. */
  kinds: readonly Kind[];
  /** The rest of the file was read, so it holds nothing else. */
  isContained?: boolean;
  /** It was never meant to be read, and is worth naming only if there is nothing else. */
  isAside?: boolean;
}

export interface SavedExtra {
  file: PlacedFile;
  extra: Extra;
  value: unknown;
}

/** The folder that holds a `timestamp` file. One --from path may lead to dumps of different days. */
export interface DatedDump extends Pick<SavedFile, "path" | "route"> {
  time: number;
}

export class SavedState {
  readonly roots = new Roots();
  readonly kubelets: { file: PlacedFile; kubelet: Kubelet }[] = [];
  readonly faults: Fault[] = [];
  readonly receipts: { file: PlacedFile; receipt: Receipt }[] = [];
  readonly extras: SavedExtra[] = [];
  captures: { file: PlacedFile; source: CaptureSource }[] = [];
  /** By --from path. */
  readonly clocks = new Map<string, SavedClock>();
  /** Each that was saved by hand may be of another day. */
  readonly looseFiles: { file: PlacedFile; clock: SavedClock; modified?: number }[] = [];
  /** How many files each Insights archive has in `config/clusteroperator`, by its top folder. */
  readonly operatorRecords = new Map<string, number>();
  /** How many documents were of use, or at least Kubernetes objects. */
  recognised = 0;
  readonly #holdings = new Map<Kind, Holding[]>();
  readonly #dumps: DatedDump[] = [];

  holdingsOf(kind: Kind | undefined): readonly Holding[] {
    return (kind && this.#holdings.get(kind)) ?? [];
  }

  hold(kind: Kind, file: PlacedFile): Holding {
    const holding: Holding = { file, form: "objects", objects: [], namespaces: new Set() };
    cached(this.#holdings, kind, (): Holding[] => []).push(holding);
    return holding;
  }

  clockOf({ origin }: Pick<SavedFile, "origin">): SavedClock {
    return cached(this.clocks, origin, () => new SavedClock());
  }

  noteTimestampFile(file: PlacedFile, text: string): void {
    const own = new SavedClock();
    for (const clock of [own, this.clockOf(file)]) clock.noteTimestampFile(text);
    const time = own.savedAt();
    const folderOf = (name: string): string => name.replace(/[/\\]timestamp$/, "");
    if (time) this.#dumps.push({ path: folderOf(file.path), route: folderOf(file.route), time });
  }

  /** The outermost, since a must-gather's images are of one moment. */
  dumpAround({ route }: Pick<SavedFile, "route">): DatedDump | undefined {
    const around = this.#dumps.filter((dump) => `${route}/`.startsWith(`${dump.route}/`));
    return around.sort((a, b) => a.route.length - b.route.length)[0];
  }

  get dumps(): DatedDump[] {
    return this.#dumps.filter((dump) => this.dumpAround(dump) === dump);
  }

  savedAt(file: PlacedFile): number | undefined {
    return this.dumpAround(file)?.time ?? this.clockOf(file).savedAt();
  }

  /** Beside other files, a damaged capture is one more file that may have held anything. */
  dropDamagedCaptures(): void {
    for (const { file, source } of this.captures)
      if (source.fault) this.faults.push({ file, damage: new BrokenBytes(source.fault), kinds: [] });
    this.captures = this.captures.filter(({ source }) => !source.fault);
  }
}
