import { describeRef } from "../../engine/findings.ts";
import { controlPlanePools } from "../../platform/nodes/pools.ts";
import type { Plan, Window } from "../../report/plan.ts";
import { commandLine, count, listOf } from "../../util/wording.ts";
import { range } from "../shared/rollout.ts";
import type { Page } from "./page.ts";

/** As --window and --until take it. */
function lengthOf(minutes: number): string {
  const seconds = Math.max(1, Math.round(minutes * 60));
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .map(([unit, amount]) => (amount ? `${amount}${unit}` : ""))
    .join("");
}

export function writeWindows(page: Page, plan: Plan, partial: boolean, clusterFlags: readonly string[]): void {
  const { windows, windowMinutes = 0, fewerWindows } = plan;
  if (!windows?.length) return;
  const length = lengthOf(windowMinutes);
  const overruns = windows.filter(({ fits }) => !fits).length;
  const provisos = [
    overruns > 0 && (windows.length === 1 ? "which is too short" : `${overruns} of them too short`),
    plan.verdict === "blocked" && "once the blockers are fixed",
    partial && "by what could be read",
  ];
  const answer = [`${count(windows.length, "window")} of ${length}`, ...provisos.filter(Boolean)].join(", ");
  page.text(`${answer}.`, { colour: "bold" });
  const unfinished = plan.target?.chosenBy === "under-way" ? [] : (plan.cluster.unfinishedPools ?? []);
  if (unfinished.length > 0 && windows.some(({ controlPlane }) => controlPlane)) {
    const names = unfinished.map(({ name }) => `--pool ${name}`).join(" ");
    page.text(`That is a whole update. For what is left of the present one, give ${names} and no target.`);
  }
  // The guard pauses neither the control plane nor a hosted cluster's NodePools.
  const guarded = plan.pools.filter(({ name, upgradeType }) => !upgradeType && !controlPlanePools.includes(name));
  const isCut = windows.length > 1 && guarded.length > 0;
  if (fewerWindows) {
    const raised = Object.entries(fewerWindows.maxUnavailable).map(([pool, value]) => `${value} in the ${pool} pool`);
    const saved = count(windows.length - fewerWindows.windows, "window");
    page.text(`A maxUnavailable of ${listOf(raised)} would save ${saved}, with no further stall or outage.`);
  } else if (isCut && !partial) page.text("No larger maxUnavailable safely saves a window.");
  page.blank();
  for (const [index, window] of windows.entries()) writeWindow(page, window, index + 1, plan);
  if (isCut) {
    page.text("To stop in time, run this at the opening of each window:");
    const guard = ["oc", "upgrade-preflight", ...clusterFlags, "--watch", "--auto-pause", "--until", length];
    page.command("", commandLine(guard), 2);
    const hasSecondHop = windows.slice(1).some(({ controlPlane }) => controlPlane);
    if (hasSecondHop || guarded.some(({ paused }) => paused))
      page.text("It resumes only its own pauses. Resume any other pool when its turn comes.");
  }
  page.blank();
}

function writeWindow(page: Page, window: Window, number: number, { pools }: Plan): void {
  const { controlPlane, nodes, fits, interrupted } = window;
  const parts = [controlPlane && "the control plane", nodes.length > 0 && count(nodes.length, "node")];
  page.text(`${parts.filter(Boolean).join(", ")}; ${range(window)}`, {
    label: `Window ${number}: `,
    labelColour: "bold",
  });
  if (!fits) {
    const why = controlPlane
      ? "The control plane alone does not fit, and cannot be paused."
      : "One round of nodes alone does not fit, so the guard may not start it.";
    page.text(`${why} Allow ${lengthOf(window.highMinutes)}.`, { indent: 2, colour: "yellow" });
  }
  const own = new Set(nodes);
  for (const { name, order } of pools) {
    const names = order.map(({ node }) => node).filter((node) => own.has(node));
    if (names.length > 0) page.text(names.join(", "), { indent: 2, label: `${name}: ` });
  }
  const applications = interrupted.map(describeRef);
  if (applications.length > 0) page.text(applications.join(", "), { indent: 2, label: "Interrupted: " });
}
