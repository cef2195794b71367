// Splits a capture into its sections. Items stay text until a check asks for them.
import { codeOf, messageOf, UserError } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { eachLine } from "../../util/lines.ts";
import { BytesCutOff } from "../saved/damage.ts";
import { streamText } from "../text-file.ts";
import { end, type Header, header, type SectionHead, sectionHead } from "./format.ts";
import { formatVersion } from "./marker.ts";
import { PackedLines } from "./packed-lines.ts";

export interface Section extends SectionHead {
  lines: PackedLines;
}

export interface CaptureFile {
  header: Header;
  /** None if there is a fault: without the end and gzip's checksum, nothing shows that what came before is right. */
  sections: Section[];
  /** Completes a sentence about the file. */
  fault?: string;
}

const mostSections = 10_000;
const cutOff = "is cut off";

export async function splitCapture(path: string, chunks: AsyncIterable<Buffer>): Promise<CaptureFile> {
  let first: Header | undefined;
  const sections: Section[] = [];
  let ended = false;
  let fault: string | undefined;

  function take(line: string): void {
    const open = sections.at(-1);
    if (!first) first = headerIn(path, line);
    else if (open && open.lines.length < open.items) open.lines.push(line);
    else if (ended) throw new Error("there is more after its end");
    else {
      const value = parseJson(line);
      const head = sectionHead.safeParse(value).data;
      if (head && sections.length < mostSections) sections.push({ ...head, lines: new PackedLines() });
      else if (end.safeParse(value).data?.sections === sections.length) ended = true;
      else throw new Error(`line ${sections.reduce((sum, { items }) => sum + items + 1, 2)} is out of place`);
    }
  }

  try {
    const last = await eachLine(streamText(chunks), take);
    // Without its line break, it counts only if it is whole.
    if (parseJson(last) !== undefined) take(last);
    if (!ended) fault = cutOff;
  } catch (error) {
    if (error instanceof UserError) throw error;
    const isCut = error instanceof BytesCutOff || codeOf(error) === "Z_BUF_ERROR";
    fault = isCut ? cutOff : `is damaged (${messageOf(error)})`;
  }
  if (!first) throw new UserError(`The capture ${path} ${fault}. Copy it again, or take a new one.`);
  return { header: first, sections: fault ? [] : sections, fault };
}

function headerIn(path: string, line: string): Header {
  const value = parseJson(line);
  // Nothing else is known of a later version's header.
  const version = header.pick({ version: true }).safeParse(value).data?.version ?? 0;
  if (version > formatVersion) {
    throw new UserError(
      `${path} is a capture of format ${version}, and this release reads up to format ${formatVersion}. Judge it with a newer upgrade-preflight.`,
    );
  }
  const parsed = header.safeParse(value).data;
  if (!parsed) throw new Error("its first line is not a header");
  return parsed;
}
