// The two files of `fixes --dir`.
import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { UserError } from "../../util/errors.ts";
import { cannotWrite, openDraft } from "./draft-file.ts";

export type Scripts = Record<"fix" | "undo", string>;

/** Their paths, once it is known that they may be written. */
export function scriptFilesIn(dir: string, overwrite: boolean): Scripts {
  const files = { fix: path.join(dir, "fix.sh"), undo: path.join(dir, "undo.sh") };
  let isTaken: boolean;
  try {
    mkdirSync(dir, { recursive: true });
    openDraft(files.undo).discard();
    isTaken = lstatSync(files.undo, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    throw cannotWrite(`to --dir ${dir}`, error);
  }
  if (isTaken && !overwrite)
    throw new UserError(
      `${files.undo} exists, and may be the only way back from earlier fixes. Name another --dir, or add --overwrite.`,
    );
  return files;
}

/** undo.sh comes first, so that there is never a fix.sh without its way back. */
export function writeScripts(files: Scripts, texts: Scripts): void {
  for (const name of ["undo", "fix"] as const) {
    try {
      const draft = openDraft(files[name], 0o755);
      writeFileSync(draft.fd, texts[name]);
      draft.commit();
    } catch (error) {
      throw cannotWrite(files[name], error);
    }
  }
}
