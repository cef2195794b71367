// The files of --report. Each is written whole or not at all.
import * as fs from "node:fs";
import path from "node:path";
import type { ReportFile } from "../flags/parsers.ts";
import { cannotWrite, openDraft } from "./draft-file.ts";

/** A pipe or a device must be written to, and never replaced. */
function isStream(file: string): boolean {
  const isDescriptor = /^\/dev\/(stdout|stderr|fd\/)/.test(path.resolve(file));
  return isDescriptor || fs.statSync(file, { throwIfNoEntry: false })?.isFile() === false;
}

/** Where a link leads, so that the link itself stays. */
function realPath(file: string): string {
  return fs.existsSync(file)
    ? fs.realpathSync(file)
    : path.join(fs.realpathSync(path.dirname(file)), path.basename(file));
}

/** Fails now, so that a long run does not end in a path that was never going to work. */
export function requireWritable({ files = [], inputFiles }: { files?: ReportFile[]; inputFiles: string[] }): void {
  const taken = new Map(
    inputFiles.filter((input) => fs.existsSync(input)).map((input) => [realPath(input), "is an input"]),
  );
  for (const { file } of files) {
    try {
      if (/[/\\]$/.test(file) || fs.statSync(file, { throwIfNoEntry: false })?.isDirectory())
        throw new Error("it is a folder");
      if (fs.existsSync(file)) fs.accessSync(file, fs.constants.W_OK);
      if (isStream(file)) continue;
      const target = realPath(file);
      if (taken.has(target)) throw new Error(`it ${taken.get(target)}`);
      taken.set(target, "is named twice");
      openDraft(target).discard();
    } catch (error) {
      throw cannotWrite(`--report ${file}`, error);
    }
  }
}

export function writeReportFile(file: string, content: string): void {
  try {
    if (isStream(file)) fs.appendFileSync(file, content);
    else replaceFile(realPath(file), content);
  } catch (error) {
    throw cannotWrite(`--report ${file}`, error);
  }
}

function replaceFile(file: string, content: string): void {
  const mode = fs.statSync(file, { throwIfNoEntry: false })?.mode;
  const draft = openDraft(file, mode);
  fs.writeFileSync(draft.fd, content);
  // The umask may have taken some of it.
  if (mode !== undefined) fs.fchmodSync(draft.fd, mode);
  draft.commit();
}
