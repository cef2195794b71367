import { parseArgs } from "node:util";
import { groupBy } from "../../../src/util/collections.ts";
import installTools from "../../lab/setup.ts";
import { parseSeeds } from "../seeds.ts";
import { agrees, runTrials, startAdmissionLab, type Trial } from "./trial.ts";

const { values: flags } = parseArgs({ options: { seeds: { type: "string", default: "1-200" } } });
const seeds = parseSeeds(flags.seeds);
const atOnce = 50;

installTools();
const lab = await startAdmissionLab();
const trials: Trial[] = [];
try {
  for (let first = 0; first < seeds.length; first += atOnce) {
    trials.push(...(await runTrials(lab, seeds.slice(first, first + atOnce))));
    console.error(`${trials.length} of ${seeds.length} seeds`);
  }
} finally {
  await lab.stop();
}

const rows = groupBy(trials, ({ forecast, inDoubt }) => (inDoubt ? "in doubt" : forecast));
console.table(
  [...rows].map(([forecast, own]) => ({ forecast, seeds: own.length, "as it happened": own.filter(agrees).length })),
);
const wrong = trials.filter((trial) => !trial.inDoubt && !agrees(trial));
for (const trial of wrong) console.log(JSON.stringify(trial));
process.exitCode = wrong.length > 0 ? 1 : 0;
