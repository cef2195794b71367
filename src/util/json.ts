/** Undefined for anything but JSON. The parser's own error would quote the text, which may hold a credential. */
export function parseJson(text: Buffer | string): unknown {
  try {
    return JSON.parse(text.toString());
  } catch {
    return undefined;
  }
}
