// A file that takes its place only once it is whole.
import { randomUUID } from "node:crypto";
import { closeSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { codeOf, messageOf, UserError } from "../../util/errors.ts";

export interface DraftFile {
  fd: number;
  commit(): void;
  discard(): void;
}

/** Unless committed, it is removed as the process exits. */
export function openDraft(file: string, mode?: number): DraftFile {
  const draft = path.join(path.dirname(file), `.upgrade-preflight-${randomUUID()}.tmp`);
  const fd = openSync(draft, "wx", mode);
  function remove(): void {
    try {
      rmSync(draft, { force: true });
    } catch {
      // The user has been told of whatever ended the run.
    }
  }

  process.once("exit", remove);
  return {
    fd,
    commit() {
      fsyncSync(fd);
      closeSync(fd);
      renameSync(draft, file);
      process.off("exit", remove);
    },
    discard() {
      closeSync(fd);
      remove();
      process.off("exit", remove);
    },
  };
}

const causes: Readonly<Record<string, string>> = {
  ENOENT: "its folder does not exist",
  ENOTDIR: "its folder does not exist",
  EACCES: "permission denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
};

/** `what` names the file. The system's own message would name the draft. */
export function cannotWrite(what: string, error: unknown): UserError {
  const cause = causes[codeOf(error)] ?? (codeOf(error) || messageOf(error));
  return new UserError(`Cannot write ${what}: ${cause}. Name another file.`);
}
