// Splits a capture into its sections. Items stay bytes until a check asks for them.
import { codeOf, messageOf, UserError } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { end, type Header, header, type SectionHead, sectionHead } from "./format.ts";
import { formatVersion } from "./marker.ts";

export interface Section extends SectionHead {
  lines: Buffer[];
}

export interface CaptureFile {
  header: Header;
  /** None if there is a fault: without the end and gzip's checksum, nothing shows that what came before is right. */
  sections: Section[];
  /** Completes a sentence about the file. */
  fault?: string;
}

/** A proof of 200 images takes under 1 MB, and the API server holds no object over 1.5 MB. */
const longestLine = 32e6;
const mostSections = 10_000;
const cutOff = "is cut off";

export async function splitCapture(path: string, chunks: AsyncIterable<Buffer>): Promise<CaptureFile> {
  let first: Header | undefined;
  const sections: Section[] = [];
  let ended = false;
  let fault: string | undefined;

  function take(line: Buffer): void {
    const open = sections.at(-1);
    if (!first) first = headerIn(path, line);
    else if (open && open.lines.length < open.items) open.lines.push(line);
    else if (ended) throw new Error("there is more after its end");
    else {
      const value = parseJson(line);
      const head = sectionHead.safeParse(value).data;
      if (head && sections.length < mostSections) sections.push({ ...head, lines: [] });
      else if (end.safeParse(value).data?.sections === sections.length) ended = true;
      else throw new Error(`line ${sections.reduce((sum, { items }) => sum + items + 1, 2)} is out of place`);
    }
  }

  try {
    await eachLine(chunks, take);
    if (!ended) fault = cutOff;
  } catch (error) {
    if (error instanceof UserError) throw error;
    const isCut = [error, error instanceof Error && error.cause].some((one) => codeOf(one) === "Z_BUF_ERROR");
    fault = isCut ? cutOff : `is damaged (${messageOf(error)})`;
  }
  if (!first) throw new UserError(`The capture ${path} ${fault}. Copy it again, or take a new one.`);
  return { header: first, sections: fault ? [] : sections, fault };
}

function headerIn(path: string, line: Buffer): Header {
  const value = parseJson(line.toString().replace(/^\ufeff/, ""));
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

/** Empty lines are skipped. A last line without its line break is given only if it is whole. */
async function eachLine(chunks: AsyncIterable<Buffer>, take: (line: Buffer) => void): Promise<void> {
  let pieces: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    let start = 0;
    for (let stop = chunk.indexOf(10); stop >= 0; stop = chunk.indexOf(10, start)) {
      const piece = chunk.subarray(start, stop);
      const line = length > 0 ? Buffer.concat([...pieces, piece]) : piece;
      if (line.length > 1) take(line);
      pieces = [];
      length = 0;
      start = stop + 1;
    }
    pieces.push(chunk.subarray(start));
    length += chunk.length - start;
    if (length > longestLine) throw new Error(`a line is longer than ${longestLine / 1e6} MB`);
  }
  const last = Buffer.concat(pieces);
  if (parseJson(last) !== undefined) take(last);
}
