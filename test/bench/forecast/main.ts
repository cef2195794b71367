import { existsSync, mkdtempSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import installTools from "../../lab/setup.ts";
import { parseSeeds } from "../seeds.ts";
import { type FixedRollout, fixAndRoll, fixReport } from "./fixed-rollout.ts";
import { forecastFrom } from "./forecast.ts";
import { isRecorded, readRecording, recordingFiles, writeRecording } from "./recording.ts";
import { report } from "./report.ts";
import { performRollout, recordRollout, type Trial } from "./rollout.ts";
import { grade, measure, measures } from "./score.ts";
import { show } from "./show.ts";

const usage = `Compares the forecast of the drains check with real rollouts.

  --seeds LIST    such as 7,1000-1219; a live run's default is 1000-1219
  --labs N        rollouts at once (default 4)
  --record DIR    save the rollouts that DIR lacks, without running the plugin
  --replay DIR    score saved rollouts, with no lab
  --fix DIR       for each seed that stalled in DIR: run fix.sh, roll out, and run undo.sh
  --results DIR   with --fix: where each result is saved; seeds that it holds are not run again
  --most N        with --fix: only the first N stalled seeds
  --show FILE     print a saved rollout
  --state FILE    print a saved rollout's cluster as JSON, for the plugin's --from

Exits 1 if a target is missed or the lab fails.`;

const defaultSeeds = "1000-1219";
const text = { type: "string" } as const;
const { values: flags } = parseArgs({
  options: {
    seeds: text,
    labs: text,
    record: text,
    replay: text,
    show: text,
    state: text,
    fix: text,
    results: text,
    most: text,
    help: { type: "boolean" },
  },
});

function inParallel<T, R>(atOnce: number, items: T[], work: (item: T) => Promise<R>): Promise<R[]> {
  const limit = pLimit(atOnce);
  return Promise.all(items.map((item) => limit(work, item)));
}

/** A seed whose lab fails is reported and left out, and the others go on. */
async function eachSeed<T>(seeds: number[], roll: (seed: number) => Promise<T>, describe: (result: T) => string) {
  installTools();
  const start = performance.now();
  const results = await inParallel(Number(flags.labs ?? 4), seeds, async (seed) => {
    try {
      const result = await roll(seed);
      console.error(`seed ${seed}: ${describe(result)}`);
      return [result];
    } catch (error) {
      console.error(`seed ${seed}: THE LAB FAILED: ${error}`);
      process.exitCode = 1;
      return [];
    }
  });
  const [done, minutes] = [results.flat(), (performance.now() - start) / 60_000];
  console.log(
    `Performed ${done.length} of ${seeds.length} rollouts, ${(done.length / minutes).toFixed(1)} a minute.\n`,
  );
  return done;
}

function perform(seeds: number[]): Promise<Trial[]> {
  return eachSeed(seeds, performRollout, (trial) => `${trial.recording.outcome.result} (${grade(trial)})`);
}

async function record(folder: string, seeds: number[]): Promise<void> {
  const save = async (seed: number) => {
    const recording = await recordRollout(seed);
    writeRecording(folder, recording);
    return recording.outcome.result;
  };
  const missing = seeds.filter((seed) => !isRecorded(folder, seed));
  if (missing.length > 0) await eachSeed(missing, save, String);
  const saved = seeds.filter((seed) => isRecorded(folder, seed));
  console.log(`${folder} holds ${saved.length} of the ${seeds.length} seeds. Score them with --replay.`);
}

function replay(folder: string, seeds: number[] | undefined): Promise<Trial[]> {
  const recordings = recordingFiles(folder)
    .map(readRecording)
    .filter(({ seed }) => seeds?.includes(seed) ?? true);
  return inParallel(availableParallelism(), recordings, async (recording) => ({
    recording,
    forecast: await forecastFrom(recording.state),
  }));
}

async function proveFixes(folder: string, results: string): Promise<void> {
  const wanted = flags.seeds === undefined ? undefined : parseSeeds(flags.seeds);
  const seeds = recordingFiles(folder)
    .map((file) => readRecording(file))
    .filter(({ seed, outcome }) => outcome.result === "stalled" && (wanted?.includes(seed) ?? true))
    .map(({ seed }) => seed)
    .slice(0, Number(flags.most ?? Number.POSITIVE_INFINITY));
  const save = async (seed: number) => {
    const fixed = await fixAndRoll(seed);
    writeRecording(results, fixed);
    return `${fixed.list.fixes.length} fixes, ${fixed.list.verdictAfter}, ${fixed.outcome.result}`;
  };
  const missing = seeds.filter((seed) => !isRecorded(results, seed));
  if (missing.length > 0) await eachSeed(missing, save, String);
  const saved = (existsSync(results) ? recordingFiles(results) : []).map((file) => readRecording(file) as FixedRollout);
  const { text, isMet } = fixReport(saved.filter(({ seed }) => seeds.includes(seed)));
  console.log(text);
  if (!isMet) process.exitCode = 1;
}

if (flags.help) console.log(usage);
else if (flags.show) console.log(show(readRecording(flags.show)));
else if (flags.state) console.log(JSON.stringify(readRecording(flags.state).state));
else if (flags.fix) await proveFixes(flags.fix, flags.results ?? mkdtempSync(join(tmpdir(), "fixed-")));
else if (flags.record) await record(flags.record, parseSeeds(flags.seeds ?? defaultSeeds));
else {
  const seeds = flags.seeds === undefined ? undefined : parseSeeds(flags.seeds);
  const trials = await (flags.replay ? replay(flags.replay, seeds) : perform(seeds ?? parseSeeds(defaultSeeds)));
  console.log(report(trials));
  if (trials.length === 0 || measures.some((each) => !measure(each, trials).isMet)) process.exitCode = 1;
}
