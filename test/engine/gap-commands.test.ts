import { expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { unread } from "../../src/cluster/reading.ts";
import { defaultSettings } from "../../src/engine/settings.ts";
import { shortfallOf } from "../../src/sources/live/live-source.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { snapshotOf } from "../fixtures/judge.ts";
import { reportOf } from "../fixtures/report-of.ts";

it("every command in a gap's remedy carries the run's context, whichever input is lost or empty", async () => {
  const snapshot = await snapshotOf(new Cluster());
  const [leftOut, clusterFlags] = [new Map([["payload", "--skip"]]), ["--context", "prod east"]];
  const question = { checks, leftOut, target: {}, settings: defaultSettings, clusterFlags };
  const reset = shortfallOf(Object.assign(new Error("reset"), { code: "ECONNRESET" }), "list it", "/api/v1/it");
  const commands = Object.entries(snapshot.inputs)
    .flatMap(([id, reading]) => [{ [id]: unread(reading.input, reset) }, { [id]: { ...reading, items: [] } }])
    .flatMap((changed) => reportOf({ ...snapshot, inputs: { ...snapshot.inputs, ...changed } }, question).checks)
    .flatMap(({ gaps }) => gaps.flatMap(({ remedy }) => /: (oc .*)/.exec(remedy)?.[1] ?? []));
  expect(commands).toContain("oc get --raw /api/v1/it --context 'prod east'");
  expect(commands).toContain("oc get nodes --context 'prod east'");
  expect(commands.filter((command) => command.split(" --context ").length !== 2)).toEqual([]);
});
