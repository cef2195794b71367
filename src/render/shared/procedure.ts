// The commands of a change request, from the capture before the update to the proof after it.
import { findingsOf } from "../../engine/findings.ts";
import type { Report } from "../../report/report.ts";
import { commandLine, withoutFullStop } from "../../util/wording.ts";
import type { Action } from "./document.ts";
import type { Outlook } from "./outlook.ts";

export function procedureOf(report: Report, { fixed, flags }: Outlook): Action[] {
  const { cluster, verdict, targetStage, steps } = report;
  const plugin = (...args: string[]): string =>
    commandLine(["oc", "upgrade-preflight", ...args, ...flags.policy, ...flags.cluster]);
  // Those of a fleet's clusters must not overwrite each other.
  const name = cluster.name.replace(/[^\w.-]/g, "_");
  const [before, folder] = [`before-${name}.json.gz`, `fixes-${name}`];
  const fixes = fixed?.list.fixes ?? [];
  const accept = fixes.some(({ risk }) => risk === "downtime") ? ["--accept", "downtime"] : [];
  const isAhead = targetStage === "planned";

  // Before the fixes, so that verify notices one that was not undone.
  const capture: Action = {
    text: "Save what works now, to compare with afterwards.",
    commands: [plugin("capture", before, ...flags.target)],
  };
  const fix: Action = {
    text: "Make the fixes. This writes those that need no person as a script: read it, then run it.",
    commands: [plugin("fixes", "--dir", folder, ...accept, ...flags.target), `sh ${folder}/fix.sh`],
  };
  const judge: Action = {
    text: isAhead ? "Judge the cluster again, and go on only if it is READY." : "Judge the cluster again.",
    commands: [plugin(...flags.target)],
  };
  const watch: Action = {
    text: "Watch the update to its end. Add --auto-pause to have a pool paused before harm spreads.",
    commands: [plugin("--watch", ...(isAhead ? flags.target : []))],
  };
  const undo: Action = { text: "When the update is over, undo the fixes.", commands: [`sh ${folder}/undo.sh`] };
  const verify: Action = isAhead
    ? { text: "Verify that all that worked before works now.", commands: [plugin("verify", "--before", before)] }
    : { text: "Verify the cluster. Add --before FILE if it was captured before.", commands: [plugin("verify")] };

  const hasBegun = targetStage !== null && !isAhead;
  const oneHop = isAhead ? [startOf(report), watch] : hasBegun ? [watch] : [];
  const update = steps.length > 0 ? [...(hasBegun && isHeld(report) ? [watch] : []), ...hopsOf(report)] : oneHop;
  return [
    isAhead && capture,
    fixes.length > 0 && fix,
    ...(isAhead ? remindersIn(report) : []),
    (isAhead || verdict !== "ready") && judge,
    ...update,
    fixes.some((one) => one.undo.length > 0) && undo,
    update.length > 0 && verify,
  ].filter((action) => action !== false);
}

/** Such as the etcd backup. */
function remindersIn({ checks }: Report): Action[] {
  return findingsOf(checks, "note")
    .filter(({ reminder }) => reminder)
    .map(({ message, remedy, fixes: [fix] = [] }) => ({
      text: `${message} ${fix ? `${withoutFullStop(fix.title)}.` : remedy}`,
      commands: fix?.commands.map(commandLine) ?? [],
    }));
}

function startOf({ verdict, upgradeCommand, cluster }: Report): Action {
  if (verdict !== "ready") {
    const text = `Do not start the update while the verdict is ${verdict.toUpperCase()}. A READY report gives the command.`;
    return { text, commands: [], stops: true };
  }
  if (upgradeCommand) return { text: "Start the update.", commands: [commandLine(upgradeCommand)] };
  if (cluster.topology === "External") return { text: "Start the update from the management cluster.", commands: [] };
  const text =
    "Do not start the update on this report. It gives no command when an essential check was left out, another update is under way, or the cluster would refuse this one.";
  return { text, commands: [], stops: true };
}

/** A first step with no command is what must happen before any other. */
function isHeld({ verdict, steps }: Report): boolean {
  return verdict !== "ready" || steps[0]?.command === null;
}

/** The steps of an EUS-to-EUS update. */
function hopsOf(report: Report): Action[] {
  const { steps } = report;
  if (!isHeld(report))
    return steps.map(({ description, command }) => ({ text: description, commands: command ? [command] : [] }));
  return steps.map(({ description }, index) =>
    index === 0
      ? { text: `${description} That report gives the commands of the next steps.`, commands: [], stops: true }
      : { text: description, commands: [] },
  );
}
