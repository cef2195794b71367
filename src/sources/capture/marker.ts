// Apart from the rest, since every file given to --from is held against it.

export const formatName = "upgrade-preflight-capture";

/** Goes up only when an older reader would misread the file. New inputs and fields do not need that. */
export const formatVersion = 1;

/** `head` is the start of a file, after gunzip. */
export function isCapture(head: string): boolean {
  return new RegExp(`^\\{\\s*"format"\\s*:\\s*"${formatName}"`).test(head);
}
