import { holdingBudgets, lingeringPods, type Recording } from "./recording.ts";
import type { Trial } from "./rollout.ts";
import { agrees, baselines, grade, measure, measures, stalled } from "./score.ts";

const share = (count: number, of: number) => `${count} of ${of} (${of === 0 ? 0 : ((100 * count) / of).toFixed(1)}%)`;

/** A Markdown table that also reads well in a terminal. */
function table(header: string[], rows: (string | number)[][]): string {
  const cells = [header, ...rows].map((row) => row.map(String));
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  cells.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return cells
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}

const holders = (recording: Recording) => [...holdingBudgets(recording), ...lingeringPods(recording)];

export function report(trials: Trial[]): string {
  return [coverage(trials), disagreements(trials), split(trials), targets(trials)].filter(Boolean).join("\n\n");
}

function targets(trials: Trial[]): string {
  const rivals = Object.values(baselines).map((rule) =>
    trials.map(({ recording }) => ({ recording, forecast: rule(recording) })),
  );
  const rows = measures.map((each) => {
    const figures = [trials, ...rivals].map((scored) => measure(each, scored));
    return [
      each.name,
      each.target,
      figures[0]?.isMet ? "met" : "MISSED",
      ...figures.map(({ count, of }) => share(count, of)),
    ];
  });
  return table([`Over ${trials.length} rollouts`, "Target", "", "Forecast", ...Object.keys(baselines)], rows);
}

function split(trials: Trial[]): string {
  const stalls = trials.filter(({ recording }) => stalled(recording)).length;
  const finishes = trials.length - stalls;
  const caveats = [
    trials.length < 200 && "The targets are set for at least 200 rollouts.",
    Math.min(stalls, finishes) < trials.length / 3 && "The targets assume that a third stall and a third finish.",
  ];
  const sentence = `Stalled: ${share(stalls, trials.length)}. Finished: ${share(finishes, trials.length)}.`;
  return [sentence, ...caveats].filter(Boolean).join(" ");
}

function coverage(trials: Trial[]): string {
  const rulesOf = ({ recording }: Trial) => Object.values(recording.rules).flat();
  const heldBy = ({ recording }: Trial, rule: string) =>
    holders(recording).some((holder) =>
      ["", holder.split("/")[0] ?? ""].some((namespace) => recording.rules[namespace]?.includes(rule)),
    );
  const rows = [...new Set(trials.flatMap(rulesOf))].sort().map((rule) => {
    const having = trials.filter((trial) => rulesOf(trial).includes(rule));
    const count = (test: (trial: Trial) => boolean) => having.filter(test).length;
    return [
      rule,
      having.length,
      count(({ recording }) => !stalled(recording)),
      count((trial) => heldBy(trial, rule)),
      count((trial) => !agrees(trial)),
    ];
  });
  return table(["Rule", "Clusters", "Finished", "Stalled in its namespace", "Disagreements"], rows);
}

function disagreements(trials: Trial[]): string {
  const rows = trials
    .filter((trial) => !agrees(trial))
    .map((trial) => [
      trial.recording.seed,
      grade(trial),
      holders(trial.recording).join(" "),
      trial.forecast.unknown?.slice(0, 100) ?? trial.forecast.budgets.join(" "),
    ]);
  return rows.length === 0 ? "" : table(["Seed", "Disagreement", "Held by", "Forecast blames"], rows);
}
