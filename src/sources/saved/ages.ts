// Parts of saved state that are much older than the rest. A kind that only they hold is judged as it was then.
import { duration } from "../../util/wording.ts";
import type { SavedState } from "./saved-state.ts";

interface Dated {
  path: string;
  time: number;
}

function gapBetween(earlier: readonly Dated[], later: readonly Dated[]): string | undefined {
  const [oldest] = earlier.toSorted((a, b) => a.time - b.time);
  const [newest] = later.toSorted((a, b) => b.time - a.time);
  const minutes = oldest && newest ? (newest.time - oldest.time) / 60_000 : 0;
  if (!oldest || !newest || minutes < 60) return undefined;
  const rest = oldest.path.startsWith(newest.path.replace(/\/?$/, "/")) ? `the rest of ${newest.path}` : newest.path;
  return `${oldest.path} was saved ${duration(minutes)} before ${rest}, and is taken to be still true.`;
}

export function describeAges(state: SavedState): string[] {
  const paths = [...state.clocks].map(([path, clock]) => ({ path, clock }));
  const files = state.looseFiles
    .filter(({ file }) => !state.dumpAround(file) && !state.roots.isStray(file))
    .map(({ file: { path }, clock, modified }) => ({ path, clock, modified }));
  const stated = [
    ...[...paths, ...files].flatMap(({ path, clock }) => (clock.savedAt() ? [{ path, time: clock.notBefore() }] : [])),
    ...state.dumps,
    ...state.captures.map(({ file, source }) => ({ path: file.path, time: source.observedAt() })),
  ];
  // Pods or kubelet stats that were added later do not say when they were saved, but do show that it was later.
  const shown = paths.map(({ path, clock }) => ({ path, time: clock.notBefore() }));
  // Most kinds hold no time of saving. Copying a file makes it look newer, so this counts last.
  const written = files.flatMap(({ path, modified }) => (modified ? [{ path, time: modified }] : []));
  const gap = gapBetween(stated, shown) ?? gapBetween(written, written);
  return gap ? [gap] : [];
}
