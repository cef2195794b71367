// A file that takes its place only once it is whole.
import { randomBytes } from "node:crypto";
import { closeSync, createWriteStream, fsyncSync, lstatSync, openSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import type { Writable } from "node:stream";
import { beforeExit } from "../../exit-tasks.ts";

export interface DraftFile {
  stream: Writable;
  /** Call it after the stream has ended. */
  commit(): void;
}

/** Readable by its owner alone from the first byte. Unless committed, it is removed as the process exits. */
export function openDraft(file: string): DraftFile {
  // A rename would replace a link or a device, where the user meant to write through it.
  if (lstatSync(file, { throwIfNoEntry: false })?.isFile() === false || /[/\\]$/.test(file))
    throw new Error("it is not a regular file");
  const draft = path.join(path.dirname(file), `.upgrade-preflight-${randomBytes(6).toString("hex")}.tmp`);
  const fd = openSync(draft, "wx", 0o600);
  beforeExit(async () => {
    try {
      rmSync(draft, { force: true });
    } catch {
      // It is private, and the user has been told of whatever ended the run.
    }
  });
  return {
    stream: createWriteStream(draft, { fd, autoClose: false }),
    commit() {
      fsyncSync(fd);
      closeSync(fd);
      renameSync(draft, file);
    },
  };
}
