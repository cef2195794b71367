// What saved files do not hold has one cause and one fix, so people are told of it once.
import { kubeletInput } from "../../cluster/inputs/kubelet.ts";
import type { Gap } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";

export interface MissingInputs {
  /** Those that leave a check unknown, as `oc get` calls them. What most checks need comes first. */
  needed: string[];
  /** Those that would only refine an answer. */
  wanted: string[];
  /** The gaps behind `needed`, each input once. */
  gaps: Gap[];
}

export const collectCommand = "oc upgrade-preflight collect-script > collect.sh && sh collect.sh";

function nameOf(input: string): string {
  // config.openshift.io has nodes too.
  return input === kubeletInput ? "kubelet stats" : (/^(nodes\.config|[^.]*)/.exec(input)?.[0] ?? "");
}

export function missingIn(gaps: readonly Gap[]): MissingInputs | undefined {
  const unsaved = gaps.filter((gap) => gap.unsaved);
  if (unsaved.length === 0) return undefined;
  const namesOf = (some: readonly Gap[]): string[] =>
    [...groupBy(some, ({ input }) => nameOf(input))].sort(([, a], [, b]) => b.length - a.length).map(([name]) => name);
  const decisive = unsaved.filter((gap) => gap.decisive);
  const needed = namesOf(decisive);
  return {
    needed,
    wanted: namesOf(unsaved).filter((name) => !needed.includes(name)),
    gaps: [...new Map(decisive.map((gap) => [gap.input, gap])).values()],
  };
}
