import { closest } from "fastest-levenshtein";

/** Stands for lines that a page leaves out. */
const gap = "…";

/**
 * The parts of `output` that `shown` quotes, with a gap wherever lines are left out. A part that is no longer there is
 * taken anew, between the lines that are most like its first and its last. An empty excerpt gets all of the output.
 */
export function excerptOf(output: string[], shown: string[]): string[] {
  if (shown.length === 0) return output;
  const parts = shown.join("\n").split(new RegExp(`(?:^|\n)${gap}(?:\n|$)`));
  const excerpt: string[] = [];
  let next = 0;
  for (const part of parts.filter(Boolean)) {
    if (next === output.length) break;
    const [start, end] = rangeOf(part.split("\n"), output, next);
    excerpt.push(...(start > next ? [gap] : []), ...output.slice(start, end));
    next = end;
  }
  return next < output.length ? [...excerpt, gap] : excerpt;
}

function rangeOf(part: string[], output: string[], from: number): [number, number] {
  const exact = output.findIndex((_, at) => at >= from && part.every((line, index) => output[at + index] === line));
  if (exact >= 0) return [exact, exact + part.length];
  const nearest = (line: string, after: number): number => output.indexOf(closest(line, output.slice(after)), after);
  const start = nearest(part[0], from);
  return [start, nearest(part[part.length - 1], start) + 1];
}
