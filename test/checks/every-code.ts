// Runs with every unit test file. A check's own file, test/checks/ID.test.ts, must produce each code that it declares,
// and so must the watch's.
import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, expect } from "vitest";
import { producedCodes } from "../fixtures/produced-codes.ts";

/**
 * The codes that another file answers for. A unit test must produce them. A lab test runs the plugin in another
 * process, where nothing is recorded, so it is held only to naming them.
 */
const elsewhere = {
  "test/checks/disk-metrics.test.ts": ["disk/boot-tight", "disk/sysroot-full"],
  "test/checks/quorum-etcd.test.ts": ["quorum/database-near-quota", "quorum/slow-disk", "quorum/take-backup"],
  "test/watch/guard/cleared.test.ts": ["watch/input-unread"],
  "test/watch/guard/other-rollout.test.ts": ["watch/other-rollout"],
  "test/watch/guard/schedule.test.ts": ["watch/soak-failing", "watch/window-overrun"],
  "test/watch/guard/hazards.test.ts": [
    "watch/blind",
    "watch/node-slipped-through",
    "watch/pause-holds-new-config",
    "watch/pause-needs-a-person",
  ],
};

async function declaredFor(name) {
  if (name === "test/watch/guard/findings.test.ts") return (await import("../../src/watch/guard/codes.ts")).codes;
  if (name === "test/checks/verify.test.ts")
    return Object.assign(
      {},
      ...(await import("../../checks/verify/index.ts")).verifyChecks().map(({ codes }) => codes),
    );
  if (!name.startsWith("test/checks/")) return undefined;
  const { checks } = await import("../../checks/index.ts");
  return checks.find(({ id }) => id === path.basename(name, ".test.ts"))?.codes;
}

const testsIn = (task) => task.tasks?.flatMap(testsIn) ?? [task];
let file;
// Files share their modules.
producedCodes.clear();

afterEach(({ task }) => {
  file = task.file;
});

afterAll(async () => {
  // With -t, or after a failure, the rest of the codes had no chance.
  if (!file || testsIn(file).some(({ result }) => result?.state !== "pass")) return;
  const declared = Object.keys((await declaredFor(file.name)) ?? {});
  const delegated = Object.values(elsewhere).flat();
  const owed = [...declared.filter((code) => !delegated.includes(code)), ...(elsewhere[file.name] ?? [])];
  const unnamed = Object.entries(elsewhere).flatMap(([other, codes]) =>
    codes.filter((code) => declared.includes(code) && !readFileSync(other, "utf8").includes(path.basename(code))),
  );
  const missing = [...owed.filter((code) => !producedCodes.has(code)), ...unnamed];
  expect(missing, "codes that no test produces").toEqual([]);
});
