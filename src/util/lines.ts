/**
 * Gives `take` each line that is not blank, and returns what follows the last line break. `readline` has no limit, and
 * would pass a line that was cut off for a whole one.
 */
export async function eachLine(text: AsyncIterable<string>, take: (line: string) => void): Promise<string> {
  let rest = "";
  for await (const chunk of text) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.trim() !== "") take(line);
    if (rest.length > longestLine) throw new Error(`a line is longer than ${longestLine / 1e6} MB`);
  }
  return rest;
}

/** A proof of 200 images takes under 1 MB, and the API server holds no object over 1.5 MB. */
const longestLine = 32e6;
