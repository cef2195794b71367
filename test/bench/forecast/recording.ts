import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import type { Outcome } from "../../lab/stand-ins/outcome.ts";
import type { List } from "./state.ts";

/** One rollout: the cluster before it, and what really happened. It holds no forecast, so it outlives the plugin's rules. */
export interface Recording {
  seed: number;
  /** The rules that each namespace exercises. Those of the whole cluster are under "". */
  rules: Record<string, string[]>;
  state: List[];
  /** The budgets that refused a dry run of an eviction, in that state. */
  dryRun: string[];
  trace: string[];
  outcome: Outcome;
}

const suffix = ".json.gz";

const fileOf = (folder: string, seed: number) => join(folder, `seed-${seed}${suffix}`);

export const isRecorded = (folder: string, seed: number) => existsSync(fileOf(folder, seed));

export function writeRecording(folder: string, recording: Recording): void {
  mkdirSync(folder, { recursive: true });
  const file = fileOf(folder, recording.seed);
  // A replay may be reading the folder.
  writeFileSync(`${file}.part`, gzipSync(JSON.stringify(recording), { level: 9 }));
  renameSync(`${file}.part`, file);
}

export function readRecording(file: string): Recording {
  return JSON.parse(gunzipSync(readFileSync(file)).toString());
}

export function recordingFiles(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith(suffix))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .map((name) => join(folder, name));
}

/** The pods that held a stuck drain with no budget. */
export function lingeringPods({ outcome }: Recording): string[] {
  if (outcome.result === "finished") return [];
  return outcome.stuck.flatMap(({ lingering = [] }) => lingering.map(({ pod }) => pod));
}

/** The budgets that held a stuck drain. */
export function holdingBudgets({ outcome }: Recording): string[] {
  if (outcome.result === "finished") return [];
  return [...new Set(outcome.stuck.flatMap(({ refused }) => refused.flatMap(({ budgets }) => budgets)))];
}
