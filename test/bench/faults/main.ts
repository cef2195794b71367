// npm run bench:faults: seeded faults between the plugin and the lab's API server, registry and kubelets.
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { groupBy } from "../../../src/util/collections.ts";
import installTools from "../../lab/setup.ts";
import { parseSeeds } from "../seeds.ts";
import { advisory, blocked, healthy } from "./clusters.ts";
import { startSite } from "./site.ts";
import { deadlineMsFor, type Trial, trialsOn } from "./trial.ts";

const usage = `Runs the plugin under seeded faults. A seed picks both the cluster and the fault.

  --blocked LIST     seeds for clusters with one blocker, such as 7,10-19 (1-1000)
  --healthy LIST     seeds for clusters that are ready (1-400)
  --advisory LIST    seeds for clusters that only an advisory check blocks, and whose input is lost (1-300)
  --at-once N        runs side by side (6)
  --timeout SECONDS  the request deadline, in runs where a request hangs (3)
  --show             print the output of each run that breaks a promise

Naming any seeds leaves the other kinds out. Exits 1 if a promise is broken.`;

const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
const { values: flags } = parseArgs({
  options: { blocked: text, healthy: text, advisory: text, "at-once": text, timeout: text, show: flag, help: flag },
});
if (flags.help) {
  console.log(usage);
  process.exit(0);
}
const populations = { blocked, healthy, advisory };
const isNarrowed = Object.keys(populations).some((name) => flags[name]);
const seedLists = isNarrowed ? flags : { blocked: "1-1000", healthy: "1-400", advisory: "1-300" };
const timeoutSeconds = Number(flags.timeout ?? 3);
const limit = pLimit(Number(flags["at-once"] ?? 6));

function summarise(trials: Trial[]) {
  const exits = Object.fromEntries(
    [0, 1, 2, 3].map((n) => [`exit ${n}`, trials.filter(({ code }) => code === n).length]),
  );
  const slowest = Number((Math.max(...trials.map(({ tookMs }) => tookMs)) / 1000).toFixed(1));
  const broken = trials.filter(({ breaches }) => breaches.length > 0).length;
  return { runs: trials.length, ...exits, "slowest, s": slowest, broken };
}

installTools();
const startedAt = performance.now();
const site = await startSite();
try {
  for (const [name, subjects] of Object.entries(populations)) {
    if (!seedLists[name]) continue;
    const trials: Trial[] = [];
    for (const [subject, seeds] of groupBy(parseSeeds(seedLists[name]), (seed) => subjects[seed % subjects.length])) {
      const own = await trialsOn(site, subject, seeds, { limit, timeoutSeconds, isAdvisory: name === "advisory" });
      trials.push(...own);
      console.error(`${name}: ${trials.length} runs, through "${subject.name}"`);
      for (const { seed, description, code, breaches, output } of own.filter((trial) => trial.breaches.length > 0)) {
        console.log(`--${name} ${seed}: ${subject.name}, ${description}: exit ${code}: ${breaches.join("; ")}`);
        if (flags.show) console.log(output);
        process.exitCode = 1;
      }
    }
    const kinds = [...groupBy(trials, ({ kind }) => kind), ["all", trials]];
    console.log(`\n${name}`);
    console.table(Object.fromEntries(kinds.map(([kind, own]) => [kind, summarise(own)])));
  }
} finally {
  await site.stop();
}
const minutes = ((performance.now() - startedAt) / 60_000).toFixed(1);
console.log(`It took ${minutes} min. Each run's deadline was ${deadlineMsFor(timeoutSeconds) / 1000} s.`);
