// Breaks prose into lines, and never inside a command that it holds.

/** After a colon a command runs to the end of its sentence. Within one it ends where the prose goes on. */
const commands = [
  /(?<=: )(?:oc|kubectl|curl|sh|for \w+ in \$\(oc) .*?(?=\. [A-Z[]|[;,] (?:or|and|then) |$)/,
  /(?<![\w/.-])(?:oc|kubectl) .*?(?=[.,;:)] |`| (?:again|and|as|does|first|for|if|in|is|or|so|then|to|with) |$)/,
];
/** An image whose digest was shortened cannot be copied anyway, so it may break after a slash. */
const partOfImage = /[^\s/]*\/(?=\S*@sha256:\w+…)/;
const unbreakable = new RegExp(
  String.raw` *(?:[(\x60]?(?:${commands.map(({ source }) => source).join("|")})\S*|${partOfImage.source}|\S+)`,
  "g",
);

/** The first line has `firstWidth` columns and the others `width`. A longer word or command gets a line to itself. */
export function wrap(text: string, firstWidth: number, width = firstWidth): string[] {
  if (text.length <= firstWidth) return [text];
  const lines: string[] = [];
  let line = "";
  for (const [piece] of text.matchAll(unbreakable)) {
    if (line === "" || line.length + piece.length <= (lines.length === 0 ? firstWidth : width)) line += piece;
    else {
      lines.push(line);
      line = piece.trimStart();
    }
  }
  return [...lines, line];
}
