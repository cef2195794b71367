// Turns a stream of text into documents. A list is passed on item by item, so its size does not matter.
import { streamText } from "../../text-file.ts";
import { Damage } from "../damage.ts";
import type { Meter } from "../limits.ts";
import { JsonSplitter } from "./json.ts";
import { judgePreamble } from "./pasted.ts";
import type { DocumentSink } from "./splitter.ts";
import { YamlSplitter } from "./yaml.ts";

const jsonStart = /\{\s*(?:["}]|$)|\[\s*(?:[{\]]|$)/;
const yamlStart = /---|- |\{|(?!warning:|error:)["']?[a-z]\w*["']?:(?:\s|$)/;
const start = new RegExp(`^[ \\t]*(?:(${jsonStart.source})|${yamlStart.source})`, "m");

/** Throws `Damage` at the first fault, once the sink has had what came before it. */
export async function readDocuments(
  file: string,
  chunks: AsyncIterable<Buffer>,
  sink: DocumentSink,
  meter: Meter,
): Promise<void> {
  let splitter: JsonSplitter | YamlSplitter | undefined;
  let complaint: Damage | undefined;
  for await (const text of streamText(chunks)) {
    if (splitter) {
      splitter.write(text);
      continue;
    }
    if (text.slice(0, 512).includes("\0")) throw new Damage("is not text");
    const found = start.exec(text);
    const preamble = text.slice(0, found?.index);
    complaint = judgePreamble(preamble);
    if (!found) throw complaint ?? new Damage(text.trim() ? "holds no Kubernetes object" : "is empty");
    const line = preamble.split("\n").length;
    splitter = new (found[1] ? JsonSplitter : YamlSplitter)(file, sink, meter, line);
    splitter.write(text.slice(found.index));
  }
  if (!splitter) throw new Damage("is empty");
  splitter.end();
  if (complaint) throw complaint;
}
