import { readFileSync } from "node:fs";
import path from "node:path";
import { Ajv } from "ajv";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { minuteRange } from "../../src/cli/flags/parsers.ts";
import { parseConfig } from "../../src/config/parse.ts";
import { root } from "../fixtures/plugin.ts";

const schemaFile = path.join(root, "docs/config.schema.json");
const waiver = (lines) => `waivers:\n  - code: nodes/cordoned\n    reason: RMA\n    expires: 2099-01-31\n${lines}`;

it("has a published schema that takes the manual's example as the plugin does", async () => {
  const schema = JSON.parse(readFileSync(schemaFile, "utf8"));
  const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync(path.join(root, "docs/reference/config.md"), "utf8"));
  const validate = new Ajv({ validateFormats: false }).compile(schema);
  expect([validate(parse(example)), validate.errors]).toEqual([true, null]);
  expect(validate({ guard: { pool: ["worker"] } })).toBe(false);
  expect(parseConfig(example, "f").config).toMatchObject({
    thresholds: { diskNeed: { master: { low: 15e9, high: 20e9 }, worker: { low: 12e9, high: 12e9 } } },
    guard: { timeout: 8 * 3_600_000, hazards: { "not-ready": { pauseAfter: 600_000 } } },
  });
});

it.each([
  ["0.1", { low: 0.1, high: 0.1 }],
  ["0.5-20", { low: 0.5, high: 20 }],
])("takes %s minutes a node, as the flag does", (text, range) => {
  expect(parseConfig(`thresholds: {nodeMinutes: ${text}}`, "f").config.thresholds.nodeMinutes).toEqual(range);
  expect(minuteRange(text)).toEqual(range);
  expect(() => minuteRange("0.0-5")).toThrow("Give minutes");
});

it.each([
  ["thresholds: {nodeMinutes: 0-5}", "f:1: thresholds.nodeMinutes must be minutes, such as 40 or 0.5"],
  ["# a note\n\nthreshold: {}", 'f:3: unknown key "threshold". Did you mean "thresholds"?'],
  ["checks:\r\n  skip: []\r\n  fail_on: never", 'f:3: unknown key "fail_on" in checks. Did you mean "failOn"?'],
  ["guard:\r  hazards:\r    notReady: {}", 'f:3: unknown key "notReady" in guard.hazards. Did you mean "not-ready"?'],
  [
    "guard:\n  hazards:\n    etcd: {pause: 1m}",
    'f:3: unknown key "pause" in guard.hazards.etcd. Did you mean "pauseAfter"?',
  ],
  ['{\n"checks": {\n"onyl": []}}', 'f:3: unknown key "onyl" in checks. Did you mean "only"?'],
  ["skip: [disk]", 'f:1: unknown key "skip". It belongs under checks.'],
  ["guard:\n  autoPause: true", "pass --auto-pause"],
  [
    waiver("    object: []").replace("expires", "expiry"),
    'f:4: unknown key "expiry" in waivers. Did you mean "expires"?',
  ],
  [
    waiver("").replace("cordoned", "cordond"),
    'f:2: there is no finding code "nodes/cordond". Did you mean "nodes/cordoned"?',
  ],
  [waiver("").replace("nodes/cordoned", "nodes/*"), "f:2: a waiver names one code, not a whole check."],
  [waiver("").replace("nodes/cordoned", "watch/blind"), "f:2: watch/blind is about the watch itself"],
  [waiver("").replace("    reason: RMA\n", ""), 'f:2: this item of waivers lacks "reason".'],
  [waiver("").replace("    expires: 2099-01-31\n", ""), 'f:2: this item of waivers lacks "expires".'],
  [waiver("").replace("2099-01-31", "01/02/2099"), "f:4: waivers.expires must be a date such as 2027-01-31"],
  [waiver("").replace("01-31", "02-30"), "f:4: waivers.expires must be a date"],
  [waiver("").replace("01-31", "01-31T10:00:00"), "a time with its zone"],
  // Each of these would widen the waiver, if it were taken as absent.
  [waiver("    objects:"), "f:5: waivers.objects is empty."],
  [waiver("    clusters: []"), "f:5: waivers.clusters is empty."],
  [waiver("    objects:\n      - {}"), "f:6: this item of waivers.objects must give a kind, a namespace or a name."],
  [waiver("    objects:\n      - kind: Node\n        name:"), "f:7: waivers.objects.name is empty."],
  [waiver("    clusters: [*-east]"), "f:5: a value that starts with * needs quotes."],
  ["checks:\n  skip:\n    - disk\n    - drain", 'f:4: there is no check "drain". Did you mean "drains"?'],
  ["checks:\n  skip: disk", "f:2: checks.skip must be a list"],
  ["checks:\n  failOn: warnings", 'f:2: checks.failOn must be one of blocker, warning, never. Did you mean "warning"?'],
  ["guard:\n  grace: 90", "f:2: guard.grace must be a duration with its unit"],
  ["guard:\n  pools: [master]", "f:2: that pool is never paused."],
  ["thresholds:\n  diskNeed: {master: 16-13}", "f:2: thresholds.diskNeed.master must give the lower figure first."],
  ["nodesReachSources: no", "f:1: nodesReachSources must be true or false."],
  ["formatVersion: 2\nnovelty: 1", "f:1: this release reads format 1, not 2."],
  ["waivers: []\nwaivers: []", "f:2: this key is given twice."],
  ["checks: {}\n---\nwaivers: []", "f:2: a second document starts here."],
  ["checks:\n\tskip: []", "f:2: this line is indented with a tab."],
  ["formatVersion:1\nchecks: {}", 'f:1: this line is not "key: value".'],
  ["\n", "f is empty."],
  ["- checks", "f:1: the file must be keys with values"],
  ["kind: Config\nusers: [{user: {token: hush}}]", "f is a kubeconfig. Give it with --kubeconfig."],
])("refuses %j", (text, message) => {
  expect(() => parseConfig(text, "f")).toThrow(message);
});

it("takes comments alone, empty sections, no-break spaces and anchors", () => {
  expect(parseConfig("# nothing yet\n", "f").config).toEqual({});
  expect(parseConfig("checks:\n\u00a0\u00a0skip:\u00a0[disk]", "f").config).toEqual({ checks: { skip: ["disk"] } });
  expect(parseConfig("waivers:\nguard:\n", "f").config).toEqual({ waivers: null, guard: null });
  const text = "waivers:\n- &a {code: disk/tight, reason: RMA, expires: 2099-01-31}\n- <<: *a\n  code: disk/no-room";
  const { config, locate } = parseConfig(text, "f");
  expect(config.waivers[1]).toEqual({ code: "disk/no-room", reason: "RMA", expires: "2099-01-31" });
  expect(locate(["waivers", 1])).toBe("f:3");
});
