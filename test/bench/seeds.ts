/** From a list such as `7,1000-1219`. */
export function parseSeeds(list: string): number[] {
  return list.split(",").flatMap((range) => {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(range) ?? [];
    if (!first || Number(last) < Number(first)) throw new Error(`Cannot read the seeds "${range}"`);
    return Array.from({ length: Number(last) - Number(first) + 1 }, (_, offset) => Number(first) + offset);
  });
}
