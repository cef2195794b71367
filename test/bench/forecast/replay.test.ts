import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { reportOf } from "../../fixtures/report-of.ts";
import { readReport } from "./forecast.ts";
import { aboutDrains, snapshotOf } from "./in-process.ts";
import { readRecording, recordingFiles } from "./recording.ts";
import { type Grade, grade } from "./score.ts";
import { show } from "./show.ts";

const folder = join(import.meta.dirname, "recordings");

/** The seeds of the recordings, by how each is forecast. One that moves, even to a better grade, is moved by hand. */
const seedsByGrade: Partial<Record<Grade, number[]>> = {
  "stall named": [30, 47, 54, 80, 94, 112, 2080, 2089, 2094, 2096, 2112, 2121, 2137, 2188],
  "stall only warned of": [20, 44, 60, 73, 114, 128, 148, 2028, 2034, 2049, 2100, 2106, 2134, 2163, 2174, 2189],
  "finish warned of": [
    11, 34, 78, 79, 97, 98, 115, 130, 132, 149, 155, 2016, 2064, 2066, 2068, 2101, 2123, 2135, 2161, 2165,
  ],
  "finish blocked": [64],
};
const pinned = Object.entries(seedsByGrade).flatMap(([expected, seeds]) =>
  seeds.map((seed) => ({ seed, expected, file: join(folder, `seed-${seed}.json.gz`) })),
);

async function forecastFrom(state) {
  const report = reportOf(await snapshotOf(state), aboutDrains);
  return readReport({ code: 0, stdout: JSON.stringify(report), stderr: "" });
}

describe("the forecast, against recorded rollouts", () => {
  it("pins each recording once, and none that is not there", () => {
    expect(pinned.map(({ file }) => file).sort()).toEqual(recordingFiles(folder).sort());
  });

  it.each(pinned)("seed $seed: $expected", async ({ expected, file }) => {
    const recording = readRecording(file);
    const forecast = await forecastFrom(recording.state);
    expect(grade({ recording, forecast }), forecast.unknown ?? show(recording)).toBe(expected);
  });
});
