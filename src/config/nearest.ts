import { distance } from "fastest-levenshtein";

/** The choice that a mistyped word is most like. Case, dashes and underscores are the usual slips, and cost nothing. */
export function nearest(word: string, choices: readonly string[]): string | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, "");
  const cost = (choice: string): number =>
    distance(bare(word), bare(choice)) / (bare(choice).includes(bare(word)) ? 4 : 1);
  return choices.toSorted((a, b) => cost(a) - cost(b))[0];
}
