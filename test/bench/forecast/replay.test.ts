import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { drainsCheck } from "../../../checks/drains/index.ts";
import { defaultSettings } from "../../../src/engine/settings.ts";
import { gather } from "../../../src/sources/gather.ts";
import { openSavedSource } from "../../../src/sources/saved/saved-source.ts";
import { reportOf } from "../../fixtures/report-of.ts";
import { readReport, spanningNamespaces } from "./forecast.ts";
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

/** What `--only drains --from` reports, without the cost of a process for each recording. */
async function forecastFrom(state) {
  const name = "state.json";
  const open = () => Readable.from([Buffer.from(JSON.stringify(state.map(spanningNamespaces)))]);
  const source = await openSavedSource([{ path: name, route: name, origin: name, named: true, open }]);
  const snapshot = await gather(source, { inputs: new Set(drainsCheck.inputs), target: {} });
  const question = {
    checks: [drainsCheck],
    leftOut: new Map(),
    target: {},
    settings: defaultSettings,
    clusterFlags: [],
  };
  return readReport({ code: 0, stdout: JSON.stringify(reportOf(snapshot, question)), stderr: "" });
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
