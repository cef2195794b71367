import { codes, stallCodes } from "../../../checks/drains/codes.ts";
import { drainsCheck } from "../../../checks/drains/index.ts";
import { clusterMarkOf } from "../../engine/cluster-mark.ts";
import { withCode } from "../../engine/codes.ts";
import { exitCodeOf } from "../../engine/exit-codes.ts";
import { type FixTerms, fixListOf, solve } from "../../engine/fix-list.ts";
import { renderFixScript, renderUndoScript, type ScriptSource } from "../../render/fix-scripts.ts";
import { renderFixesText } from "../../render/text/fixes.ts";
import { UserError } from "../../util/errors.ts";
import type { PlainFormat } from "../flags/parsers.ts";
import { print } from "../output/outputs.ts";
import { type Scripts, scriptFilesIn, writeScripts } from "../output/script-files.ts";
import { type JudgeRequest, readAndJudge } from "./judge.ts";

interface FixesRequest extends JudgeRequest {
  accept: FixTerms["accept"];
  dir?: string;
  overwrite: boolean;
  format: PlainFormat;
  all?: boolean;
}

export function fixTerms(accept: FixTerms["accept"]): FixTerms {
  // A certain stall is only a warning where it comes later, as in a paused pool.
  const mayStall = withCode(codes, "drains/may-stall", "drains/custom-finalizer", ...Object.values(stallCodes));
  return { accept, rehearsal: drainsCheck.id, mayStall };
}

export async function runFixes(request: FixesRequest): Promise<number> {
  const { dir, overwrite } = request;
  // Before the cluster is read, which can take minutes.
  if (dir) scriptFilesIn(dir, overwrite);
  const { judged, question } = await readAndJudge(request);
  const terms = fixTerms(request.accept);
  const solution = solve(judged, question, terms);
  const list = fixListOf(judged, solution, question, terms);
  let files: Scripts | undefined;
  if (dir) {
    const mark = clusterMarkOf(judged.view.inputs);
    if (!mark)
      throw new UserError(
        "No script was written: the ClusterVersion was not read, so a script could not tell this cluster from another. Run the preflight to see why, or leave out --dir.",
      );
    const fixes = solution.chosen.map(({ fix }) => fix);
    const source: ScriptSource = { list, fixes, mark, clusterFlags: question.clusterFlags };
    files = scriptFilesIn(dir, overwrite);
    writeScripts(files, { fix: renderFixScript(source), undo: renderUndoScript(source) });
  }
  await print(request.format, list, (terminal) => renderFixesText(list, { ...terminal, all: request.all }, files));
  return exitCodeOf(solution.after.report, request.exitPolicy);
}
