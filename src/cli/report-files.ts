// The files of --report. Each is written whole or not at all.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import path from "node:path";
import { codeOf, messageOf, UserError } from "../errors.ts";

const causes: Readonly<Record<string, string>> = {
  ENOENT: "its folder does not exist",
  ENOTDIR: "its folder does not exist",
  EACCES: "permission denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
};

function cannotWrite(file: string, error: unknown): UserError {
  const cause = causes[codeOf(error)] ?? (codeOf(error) || messageOf(error));
  return new UserError(`Cannot write --report ${file}: ${cause}. Name another file.`);
}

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

function draftBeside(file: string): string {
  return path.join(path.dirname(file), `.upgrade-preflight-${randomUUID()}`);
}

/** Fails now, so that a long run does not end in a path that was never going to work. */
export function requireWritable(files: readonly string[], inputs: readonly string[]): void {
  const taken = new Map(
    inputs.filter((input) => fs.existsSync(input)).map((input) => [realPath(input), "is an input"]),
  );
  for (const file of files) {
    try {
      if (/[/\\]$/.test(file) || fs.statSync(file, { throwIfNoEntry: false })?.isDirectory())
        throw new Error("it is a folder");
      if (fs.existsSync(file)) fs.accessSync(file, fs.constants.W_OK);
      if (isStream(file)) continue;
      const target = realPath(file);
      if (taken.has(target)) throw new Error(`it ${taken.get(target)}`);
      taken.set(target, "is named twice");
      const draft = draftBeside(target);
      fs.writeFileSync(draft, "", { flag: "wx" });
      fs.rmSync(draft);
    } catch (error) {
      throw cannotWrite(file, error);
    }
  }
}

export function writeReportFile(file: string, content: string): void {
  try {
    if (isStream(file)) fs.appendFileSync(file, content);
    else replaceFile(realPath(file), content);
  } catch (error) {
    throw cannotWrite(file, error);
  }
}

/** Synchronous, so that a signal's handler cannot end the process between the draft and the rename. */
function replaceFile(file: string, content: string): void {
  const mode = fs.statSync(file, { throwIfNoEntry: false })?.mode;
  const draft = draftBeside(file);
  try {
    fs.writeFileSync(draft, content, { flag: "wx", mode, flush: true });
    if (mode !== undefined) fs.chmodSync(draft, mode);
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
