import type { Plan, Window } from "../../report/plan.ts";
import { commandLine, count, listOf } from "../../util/wording.ts";
import { range } from "../shared/rollout.ts";
import type { Page } from "./page.ts";

/** As --window and --until take it. */
function lengthOf(minutes: number): string {
  const [hours, rest] = [Math.floor(minutes / 60), Math.floor(minutes % 60)];
  return `${hours ? `${hours}h` : ""}${rest ? `${rest}m` : ""}`;
}

export function writeWindows(page: Page, plan: Plan, partial: boolean, clusterFlags: readonly string[]): void {
  const { windows, windowMinutes = 0, fewerWindows } = plan;
  if (!windows?.length) return;
  const length = lengthOf(windowMinutes);
  const provisos = [plan.verdict === "blocked" && "once the blockers are fixed", partial && "by what could be read"];
  const answer = [`${count(windows.length, "window")} of ${length}`, ...provisos.filter(Boolean)].join(", ");
  page.text(`${answer}.`, { colour: "bold" });
  if (fewerWindows) {
    const raised = Object.entries(fewerWindows.maxUnavailable).map(([pool, value]) => `${value} in the ${pool} pool`);
    const saved = count(windows.length - fewerWindows.windows, "window");
    page.text(`A maxUnavailable of ${listOf(raised)} would save ${saved}, with no further stall or outage.`);
  } else if (windows.length > 1 && !partial) page.text("No larger maxUnavailable safely saves a window.");
  page.blank();
  for (const [index, window] of windows.entries()) writeWindow(page, window, index + 1, plan);
  if (windows.length > 1) {
    page.text("To stop in time, run this at the opening of each window:");
    const guard = ["oc", "upgrade-preflight", ...clusterFlags, "--watch", "--auto-pause", "--until", length];
    page.command("", commandLine(guard), 2);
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
      : "One round of nodes alone does not fit.";
    page.text(`${why} Allow ${lengthOf(window.highMinutes)}.`, { indent: 2, colour: "yellow" });
  }
  const own = new Set(nodes);
  for (const { name, order } of pools) {
    const names = order.map(({ node }) => node).filter((node) => own.has(node));
    if (names.length > 0) page.text(names.join(", "), { indent: 2, label: `${name}: ` });
  }
  const applications = interrupted.map(({ kind, namespace, name }) => `${kind} ${namespace}/${name}`);
  if (applications.length > 0) page.text(applications.join(", "), { indent: 2, label: "Interrupted: " });
}
