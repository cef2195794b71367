// Text as editors and shells save it: UTF-8, or what a byte-order mark says, as after a PowerShell redirect.
import { DecodeStream, decodeBuffer } from "encoding-sniffer";

/** A mark has three bytes at most. Given more, the library would look for HTML's ways to name an encoding too. */
const options = { defaultEncoding: "utf-8", maxBytes: 3 };

export function decodeText(bytes: Buffer): string {
  return decodeBuffer(bytes, options);
}

/** Not piped, since a pipe that breaks drops the text before the fault, and that says what the file held. */
export async function* streamText(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new DecodeStream(options);
  for await (const chunk of chunks) {
    decoder.write(chunk);
    const text: string | null = decoder.read();
    if (text) yield text;
  }
  yield* decoder.end();
}
