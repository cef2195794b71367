// Each file in releases/ was written by that release, in test/lab/capture.test.ts, and is never changed afterwards.
import { createReadStream, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { createGunzip, gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { version } from "../../../package.json";
import { settingResources } from "../../../src/cluster/inputs/release-settings.ts";
import { resources } from "../../../src/cluster/snapshot.ts";
import { openCapture } from "../../../src/sources/capture/read.ts";
import { linesIn } from "../../fixtures/capture.ts";
import { resultIn } from "../../fixtures/judge.ts";
import { plugin } from "../../fixtures/plugin.ts";

const folder = path.join(import.meta.dirname, "releases");
const files = readdirSync(folder);

/** What release 0.1.0 said of its capture. No field or input that is added later may change it. */
const statuses = {
  pass: "cluster-version update-path payload quorum static-pods platform-pods workloads removed-apis webhooks machines",
  block: "nodes disk operators pools drains",
  skipped: "addons",
  unknown: "alerts",
};

it("has a capture of this release", () => expect(files).toContain(`${version}.gz`));

describe.each(files)("the capture %s", (name) => {
  const file = path.join(folder, name);

  it("opens whole", async () => {
    const source = await openCapture(name, createReadStream(file).pipe(createGunzip()));
    const sections = linesIn(gunzipSync(readFileSync(file)).toString()).filter(({ resource }) => resource);
    const known = [...Object.values(resources), ...settingResources];
    for (const { resource: saved, items, shortfall } of sections) {
      const resource = known.find(({ group, plural }) => group === saved.group && plural === saved.plural);
      const reading = await source.read({ ...saved, kind: resource.kind, schema: resource.schema });
      expect([saved.plural, reading.items.length, reading.shortfall]).toEqual([saved.plural, items, shortfall]);
    }
    expect(sections.length).toBeGreaterThan(50);
  });

  it("still gives each check its status, and its blockers, its proof and its plan", async () => {
    const [judged, plan] = await Promise.all([
      plugin(["--from", file, "-o", "json"]),
      plugin(["plan", "--from", file]),
    ]);
    expect([judged.code, judged.stderr, plan.code]).toEqual([2, "", 2]);
    const report = JSON.parse(judged.stdout);
    expect(report).toMatchObject({ cluster: { name: "prod-east", version: "4.18.9" }, target: { version: "4.18.10" } });
    for (const [status, ids] of Object.entries(statuses))
      for (const id of ids.split(" ")) expect([id, resultIn(report, id).status]).toEqual([id, status]);
    expect(resultIn(report, "drains").found).toContain("blocker budget-allows-none db");
    expect(resultIn(report, "disk")).toMatchObject({
      status: "block",
      findings: [{ objects: [{ name: "master-0" }] }],
    });
    expect(resultIn(report, "payload")).toMatchObject({ status: "pass", summary: expect.stringMatching(/^5 of 5/) });
    expect(report.checks.filter(({ essential, status }) => essential && status === "unknown")).toEqual([]);
  });
});
