import { budgetsAtZero } from "./baselines.ts";
import type { Forecast } from "./forecast.ts";
import { holdingBudgets, lingeringPods, type Recording } from "./recording.ts";
import type { Trial } from "./rollout.ts";

export type Grade =
  | "stall named"
  | "stall blocked, wrong budget"
  | "stall only warned of"
  | "stall missed"
  | "finish passed"
  | "finish warned of"
  | "finish blocked"
  | "unknown";

export const stalled = ({ outcome }: Recording) => outcome.result === "stalled";

export function grade({ recording, forecast }: Trial): Grade {
  if (forecast.unknown) return "unknown";
  if (!stalled(recording)) {
    if (forecast.blocked) return "finish blocked";
    return forecast.mayStall ? "finish warned of" : "finish passed";
  }
  if (holdingBudgets(recording).some((budget) => forecast.budgets.includes(budget))) return "stall named";
  const namesHolder = (pods: string[] = []) => lingeringPods(recording).some((pod) => pods.includes(pod));
  if (namesHolder(forecast.pods?.blocked)) return "stall named";
  if (forecast.blocked) return "stall blocked, wrong budget";
  return forecast.mayStall || namesHolder(forecast.pods?.warned) ? "stall only warned of" : "stall missed";
}

export const agrees = (trial: Trial) => ["stall named", "finish passed"].includes(grade(trial));

const blaming = (budgets: string[]): Forecast => ({ blocked: budgets.length > 0, budgets, mayStall: false });

/** The rules that other tools use, put as forecasts. */
export const baselines: Record<string, (recording: Recording) => Forecast> = {
  "Budget at zero": ({ state }) => blaming(budgetsAtZero(state)),
  "Dry run": ({ dryRun }) => blaming(dryRun),
};

export interface Measure {
  name: string;
  target: string;
  among(recording: Recording): boolean;
  counts: Grade[];
  isMet(share: number): boolean;
}

const finished = (recording: Recording) => !stalled(recording);

export const measures: Measure[] = [
  {
    name: 'Stalls with no blocker or "may stall" warning',
    target: "0",
    among: stalled,
    counts: ["stall missed", "unknown"],
    isMet: (share) => share === 0,
  },
  {
    name: "Stalls reported as blockers, naming the right budget or pod",
    target: "at least 90%",
    among: stalled,
    counts: ["stall named"],
    isMet: (share) => share >= 0.9,
  },
  {
    name: "Finishing rollouts blocked",
    target: "at most 2%",
    among: finished,
    counts: ["finish blocked"],
    isMet: (share) => share <= 0.02,
  },
  {
    name: 'Finishing rollouts with "may stall"',
    target: "at most 10%",
    among: finished,
    counts: ["finish warned of"],
    isMet: (share) => share <= 0.1,
  },
  {
    name: "Rollouts with no answer",
    target: "0",
    among: () => true,
    counts: ["unknown"],
    isMet: (share) => share === 0,
  },
];

export function measure({ among, counts, isMet }: Measure, trials: Trial[]) {
  const relevant = trials.filter(({ recording }) => among(recording));
  const count = relevant.filter((trial) => counts.includes(grade(trial))).length;
  return { count, of: relevant.length, isMet: relevant.length === 0 || isMet(count / relevant.length) };
}
