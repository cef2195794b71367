// What each damaged file puts in doubt.
import { UserError } from "../../util/errors.ts";
import { count, listOf } from "../../util/wording.ts";
import { BrokenBytes, MalformedKubelet, saveAgain, TableGiven, Unsupported } from "./damage.ts";
import { type Kind, kindsNamedBy } from "./kinds.ts";
import type { Fault, PlacedFile, SavedState } from "./saved-state.ts";

export function describeFault({ file, damage }: Fault): string {
  return `${file.path} ${damage instanceof TableGiven ? "is a table from plain oc get" : damage.message}`;
}

function nextStep({ damage }: Fault): string {
  if (damage instanceof TableGiven) return `Save the objects themselves: ${damage.message}`;
  if (damage instanceof Unsupported) return "Unpack it, and give the result instead.";
  return damage instanceof BrokenBytes ? "Copy or collect it again." : saveAgain;
}

export function refusalOf(fault: Fault): UserError {
  return new UserError(`${describeFault(fault)}. ${nextStep(fault)}`);
}

export class Faults {
  /** Less the debris that collectors leave in a dump. */
  readonly all: readonly Fault[];
  readonly #state: SavedState;
  readonly #broken: readonly Fault[];

  constructor(state: SavedState) {
    this.#state = state;
    const broken = state.faults.filter(({ damage }) => damage instanceof BrokenBytes);
    const matters = ({ file, kinds, damage }: Fault): boolean =>
      file.place.role !== "loose" ||
      kinds.length > 0 ||
      (this.isUsersOwn(file) &&
        !(damage instanceof TableGiven && state.roots.layoutBeside(file.route) && !file.named)) ||
      (!(damage instanceof TableGiven) && kindsNamedBy(file.route).length > 0);
    // The file that was being read when its archive broke is no news.
    const isInBroken = (fault: Fault): boolean =>
      broken.some(({ file }) => fault.file.route.startsWith(`${file.route}/`));
    this.#broken = broken.filter((fault) => !isInBroken(fault));
    const hasObjects = state.recognised + state.captures.length > 0;
    // Sorted, so that an archive and its unpacked folder name the same file first.
    this.all = state.faults
      .filter((fault) => matters(fault) && !isInBroken(fault) && !(fault.isAside && hasObjects))
      .sort((a, b) => Number(a.file.route > b.file.route) - Number(a.file.route < b.file.route));
  }

  /** It is no part of a dump, so nothing but its content says what it covers. */
  isUsersOwn(file: PlacedFile): boolean {
    const { roots } = this.#state;
    const { place } = file;
    if (place.role === "insights") return roots.layoutAt(place.root) !== "insights";
    return place.role === "loose" && !roots.isStray(file) && roots.layoutBeside(file.route) !== "gather-extra";
  }

  /** The fault of the archive or the compression that a file came through. */
  brokenAround({ route }: Pick<PlacedFile, "route">): Fault | undefined {
    return this.#broken.find(({ file }) => route === file.route || route.startsWith(`${file.route}/`));
  }

  /** The files that, by their place, their name or what was read of them, held this kind. */
  holding(kind: Kind): Fault[] {
    return this.all.filter(({ file, kinds, isContained }) => {
      if (isContained && kinds.length > 0) return kinds.includes(kind);
      return (
        kinds.includes(kind) || ("kinds" in file.place ? file.place.kinds : kindsNamedBy(file.route)).includes(kind)
      );
    });
  }

  /** The files of the user's whose lost part could have held anything. */
  get boundless(): Fault[] {
    return this.all.filter(
      ({ file, isContained }) =>
        !isContained && this.isUsersOwn(file) && kindsNamedBy(file.route).length === 0 && !isKubelets(file),
    );
  }

  /** State of that time makes up only for a file that is known to be older: a later one may have told of a fault. */
  isSuperseded({ file }: Fault, time: number): boolean {
    return (this.#state.savedAt(file) ?? time) < time;
  }

  get ofKubelets(): Fault[] {
    const named = this.all.filter(({ file, damage }) => isKubelets(file) || damage instanceof MalformedKubelet);
    return [...named, ...this.boundless];
  }

  /** For the report's header, which names the files even if no selected check reads them. */
  lines(): string[] {
    const byFile = new Map(this.all.toReversed().map((fault) => [fault.file.route, fault]));
    const faults = [...byFile.values()].reverse();
    const rest = faults.slice(shown).map(({ file }) => file.path);
    return [
      ...faults.slice(0, shown).map((fault) => `${describeFault(fault)}, so what it held is unknown.`),
      ...(rest.length > 0 ? [`${count(rest.length, "more file")} could not be read either: ${listOf(rest, 20)}.`] : []),
    ];
  }
}

const shown = 5;

function isKubelets({ route }: PlacedFile): boolean {
  return /\/kubelets?\.[^/]*$/i.test(route);
}
