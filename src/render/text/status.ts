// `status` on one screen, however many pools, nodes and findings there are.
import { minutesSince } from "../../cluster/meta.ts";
import { describeRef } from "../../engine/findings.ts";
import type { Finding } from "../../report/report.ts";
import type { FleetStatus, Status } from "../../report/status.ts";
import { updateStates } from "../../report/status.ts";
import { firstOfEach, groupBy } from "../../util/collections.ts";
import { commandLine, count, duration, excerpt, listOf, toTheMinute } from "../../util/wording.ts";
import { adviceOn } from "../shared/advice.ts";
import { subjectName, subjectOf } from "../shared/entries.ts";
import { range } from "../shared/rollout.ts";
import { writeAdvice } from "./findings.ts";
import { type Colour, Page, type Terminal } from "./page.ts";

/** One row is left for the prompt. */
const screenRows = 23;
const labelWidth = 11;

const colours: Record<Status["state"], Colour> = {
  stuck: "red",
  unknown: "magenta",
  paused: "yellow",
  progressing: "green",
  idle: "green",
};

/** How much is shown. */
type Layout = Record<"pools" | "rows" | "findings" | "fixes" | "quote", number> & { namesAll?: true };

/** Each is tried in turn, until one fits. */
const layouts: Layout[] = [
  { pools: 7, rows: 7, findings: 3, fixes: 2, quote: 900, namesAll: true },
  { pools: 5, rows: 5, findings: 2, fixes: 2, quote: 900, namesAll: true },
  { pools: 4, rows: 1, findings: 1, fixes: 2, quote: 900, namesAll: true },
  { pools: 5, rows: 5, findings: 2, fixes: 2, quote: 900 },
  { pools: 4, rows: 3, findings: 1, fixes: 2, quote: 900 },
  { pools: 3, rows: 3, findings: 1, fixes: 1, quote: 600 },
  { pools: 3, rows: 1, findings: 1, fixes: 1, quote: 400 },
  { pools: 1, rows: 1, findings: 1, fixes: 1, quote: 240 },
  { pools: 1, rows: 1, findings: 1, fixes: 0, quote: 240 },
];

/** `rerun` are the flags that address the same cluster or files. */
export function renderStatusText(status: Status, terminal: Terminal, rerun: readonly string[]): string {
  let page = new Page(terminal);
  for (const layout of layouts) {
    page = new Page(terminal);
    writeHeadline(page, status);
    writeProgress(page, status, layout, terminal.columns ?? 80, rerun.includes("--from"));
    writeHolding(page, status, layout);
    writeNext(page, status, layout, rerun);
    if (page.height() <= screenRows) break;
  }
  return page.toString();
}

function ageOf(time: string | null, { cluster }: Status): string {
  return duration(minutesSince(time ?? undefined, Date.parse(cluster.observedAt)));
}

function updateOf({ cluster, target }: Status): string {
  const version = cluster.version ?? "an unknown version";
  return target ? `${version} → ${target.version ?? "a release image"}` : version;
}

function paceOf(status: Status): string | undefined {
  const { state, lastProgressAt, pools, target } = status;
  if (state === "idle") return "no update is under way";
  if (state === "unknown") return undefined;
  if (state === "paused") {
    const left = pools.reduce((sum, { paused, total, updated }) => sum + (paused ? total - updated : 0), 0);
    return `${count(left, "node")} left in paused pools`;
  }
  if (lastProgressAt) return `last made ${ageOf(lastProgressAt, status)} ago`;
  return target?.chosenBy === "requested" ? "requested, and not accepted" : undefined;
}

function writeHeadline(page: Page, status: Status): void {
  const { state, cluster } = status;
  const label = `${state.toUpperCase()}  `;
  page.text(`${excerpt(cluster.name, 40)}  ${updateOf(status)}`, { label, labelColour: colours[state], hanging: true });
  page.blank();
}

function writeProgress(page: Page, status: Status, layout: Layout, columns: number, isSaved: boolean): void {
  const { operators, remaining, state, cluster } = status;
  const table = (label: string, lines: readonly string[]): void => {
    for (const [index, line] of lines.entries())
      page.row([[(index === 0 ? label : "").padEnd(labelWidth), "dim"], [cut(line, columns - labelWidth)]]);
  };
  const asOf = isSaved && `as of ${toTheMinute(cluster.observedAt)} in the files`;
  const pace = [paceOf(status), asOf].filter(Boolean).join(", ");
  if (pace) table("Progress", [pace]);
  const awaited =
    operators.awaited.length > 0
      ? `; waiting for ${listOf(operators.awaited, operators.awaited.join().length > 32 ? 1 : 3)}`
      : "";
  if (operators.total > 0) table("Operators", [`${operators.updated} of ${operators.total} updated${awaited}`]);
  table("Pools", poolLines(status, layout.pools));
  table("In flight", nodeLines(status, layout.rows, columns - labelWidth));
  if (remaining) table("Time left", [`${range(remaining)}${state === "stuck" ? ", once it moves again" : ""}`]);
}

function cut(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, Math.max(1, width - 1))}…` : text;
}

/** With more than `rows`, the last row sums up the rest. */
function abridged<T>(items: readonly T[], rows: number): [shown: T[], rest: T[]] {
  const shown = items.length > rows ? rows - 1 : rows;
  return [items.slice(0, shown), items.slice(shown)];
}

function poolLines(status: Status, rows: number): string[] {
  const { pools, holding } = status;
  const blamed = holding.flatMap(({ objects }) => objects.filter(({ kind }) => kind === "MachineConfigPool"));
  const interest = ({ name, inFlight, paused, updated, total }: Status["pools"][number]): number =>
    [blamed.some((pool) => pool.name === name), inFlight.length > 0, paused, updated < total, true].indexOf(true);
  const [chosen, rest] = abridged(
    pools.toSorted((a, b) => interest(a) - interest(b)),
    rows,
  );
  const shown = pools.filter((pool) => chosen.includes(pool));
  const width = Math.min(24, Math.max(...shown.map(({ name }) => name.length)));
  const lines = shown.map(({ name, updated, total, pause }) => {
    const why = pause ? `; paused${pause.since ? ` for ${ageOf(pause.since, status)}` : ""}` : "";
    return `${cut(name, width).padEnd(width)}  ${updated} of ${total} updated${why}`;
  });
  if (rest.length === 0) return lines;
  const sum = (key: "updated" | "total"): number => rest.reduce((all, pool) => all + pool[key], 0);
  const paused = rest.filter((pool) => pool.paused).length;
  const which = count(rest.length, shown.length > 0 ? "other pool" : "pool");
  return [...lines, `${which}: ${sum("updated")} of ${sum("total")} updated${paused > 0 ? `; ${paused} paused` : ""}`];
}

function nodeLines(status: Status, rows: number, columns: number): string[] {
  const [shown, rest] = abridged(status.nodes, rows);
  const width = Math.min(columns - 22, Math.max(...shown.map(({ name }) => name.length)));
  const lines = shown.map(
    ({ name, step, since }) =>
      `${cut(name, width).padEnd(width)}  ${since ? `${step.padEnd(9)}  ${ageOf(since, status)}` : step}`,
  );
  const steps = [...groupBy(rest, ({ step }) => step)].map(([step, alike]) => `${alike.length} ${step}`);
  return rest.length > 0 ? [...lines, `${shown.length > 0 ? "and " : ""}${listOf(steps)}`] : lines;
}

/** One finding of each code, and no symptoms. */
function writeHolding(page: Page, { holding }: Status, { findings, fixes, quote, namesAll }: Layout): void {
  const causes = holding.filter(({ causedBy }, index) => index === 0 || causedBy.length === 0);
  const shown = firstOfEach(causes, ({ code }) => code).slice(0, findings);
  for (const finding of shown) {
    page.blank();
    page.text(`${excerpt(finding.message, quote)}. [${finding.code}]`, { label: "Cause: ", labelColour: "red" });
    const advice = adviceOn(finding).slice(0, fixes);
    writeAdvice(
      page,
      advice.map((one) => ({ ...one, text: one.commands.length > 0 ? one.text : `${excerpt(one.text, quote)}.` })),
      2,
    );
  }
  const described = (finding: Finding): string => describeRef(subjectOf(finding));
  const rest = causes.filter((finding) => !shown.map(described).includes(described(finding)));
  const others = [...groupBy(rest, (finding) => subjectOf(finding).kind)].flatMap(([kind, alike]) =>
    [...new Set(alike.map(subjectName))].map((name, index) => (index === 0 ? `${kind} ${name}` : name)),
  );
  if (others.length > 0)
    page.text(namesAll ? listOf(others, others.length) : namesOf(others), {
      label: "Also held by: ",
      labelColour: "bold",
    });
}

function namesOf(names: readonly string[]): string {
  return listOf(
    names.map((name) => cut(name, 52)),
    names.join().length > 52 ? 1 : 3,
  );
}

/** Only the plugin records why it paused. */
function writePauses(page: Page, { state, pools }: Status, { rows, quote }: Layout): void {
  const pauses = pools.flatMap(({ pause, updated, total }) =>
    pause && (updated < total || pause.by !== "other") ? pause : [],
  );
  for (const { by, message, resumeCommand } of pauses.slice(0, Math.min(2, state === "stuck" ? rows - 1 : rows))) {
    if (by !== "other") page.text(`${excerpt(message, quote / 2)}.`);
    if (state === "paused") page.command("To go on: ", commandLine(resumeCommand), 0);
  }
}

function writeGaps(page: Page, { state, gaps }: Status, { rows, quote }: Layout): void {
  const inputs = listOf([...new Set(gaps.map(({ input }) => input.replace(/\..*/, "")))]);
  if (state !== "unknown") {
    if (inputs)
      page.text(`${inputs}${state === "stuck" ? ", which may hold the cause" : ""}.`, { label: "Not all read: " });
    return;
  }
  for (const { reason, remedy } of gaps.slice(0, rows)) {
    page.text(`${excerpt(reason, quote / 2)}.`, { label: "Not known: ", labelColour: "magenta" });
    page.command("", remedy, 2);
  }
}

function writeNext(page: Page, status: Status, layout: Layout, rerun: readonly string[]): void {
  const { state, otherBlockers } = status;
  page.blank();
  writePauses(page, status, layout);
  writeGaps(page, status, layout);
  const [first, ...more] = otherBlockers;
  if (first && state !== "stuck") {
    const label = more.length > 0 ? `Also, of ${otherBlockers.length} blockers: ` : "Also: ";
    page.text(`${excerpt(first.message, layout.quote / 2)}.`, { label, labelColour: "yellow" });
  }
  if (state === "stuck" || otherBlockers.length > 0)
    page.command("All findings: ", commandLine(["oc", "upgrade-preflight", ...rerun]), 0);
  if (page.lines().at(-1) === "") page.lines().pop();
}

export function renderFleetStatusText({ state, clusters }: FleetStatus, terminal: Terminal): string {
  const page = new Page(terminal);
  const byState = updateStates.map((one) => [one, clusters.filter((cluster) => cluster.state === one)] as const);
  const tally = byState.flatMap(([one, own]) => (own.length > 0 ? `${own.length} ${one}` : []));
  page.text(listOf(tally), { label: `${state.toUpperCase()}  `, labelColour: colours[state] });
  page.blank();
  const width = Math.max(...clusters.map(({ context }) => context.length));
  const rows = byState.flatMap(([, own]) => own);
  for (const { context, state: own, status } of rows)
    page.row([
      [own.padEnd(13), colours[own]],
      [status ? context.padEnd(width) : context, "bold"],
      [status ? `  ${summaryOf(status)}` : ""],
    ]);
  const troubled = rows.filter((row) => row.state === "stuck" || row.state === "unknown");
  if (troubled.length > 0) page.blank();
  for (const { context, error, status } of troubled) {
    const why = error ?? status?.holding[0]?.message ?? status?.gaps[0]?.reason ?? "";
    page.text(`${excerpt(why, 300)}.`, { label: `${context}: `, labelColour: "bold" });
  }
  return page.toString();
}

function summaryOf(status: Status): string {
  const { state, operators, pools, remaining } = status;
  if (state === "idle" || state === "unknown") return updateOf(status);
  const sum = (key: "updated" | "total"): number => pools.reduce((all, pool) => all + pool[key], 0);
  const done =
    operators.updated < operators.total - 1 || pools.length === 0
      ? `${operators.updated}/${operators.total} operators`
      : `${sum("updated")}/${sum("total")} nodes`;
  const left = state === "progressing" && remaining ? `, ${range(remaining)}` : "";
  return `${updateOf(status)}, ${done}${left}`;
}
