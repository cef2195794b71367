// Each folder is one situation: a state, and the reports that the built plugin gives for it.
// After a deliberate change, rewrite the reports and read the diff: npm test -- test/scenarios -u
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import type { Cluster } from "../fixtures/cluster.ts";
import { watchdog } from "../fixtures/monitoring.ts";
import { plugin, save, saveCluster } from "../fixtures/plugin.ts";

/** What a `state.ts` exports. */
interface State {
  cluster: Cluster;
  exitCode: number;
  /** Those that fire beside the watchdog. */
  alerts?: object[];
  flags?: string[];
  /** Without a registry the payload check never passes, so it is skipped unless this is set. */
  checksPayload?: boolean;
}

const states = import.meta.glob<State>("./*/state.ts");

it.for(Object.keys(states).map((file) => path.basename(path.dirname(file))))("%s", async (name) => {
  const { cluster, exitCode, alerts = [], flags = [], checksPayload } = await states[`./${name}/state.ts`]();
  const cwd = path.dirname(saveCluster(cluster));
  save("alerts.json", { status: "success", data: { alerts: [watchdog, ...alerts] } }, cwd);

  // The paths are relative because reports quote them.
  const files = ["--from", "cluster.json", "--from", "alerts.json", "--report", "json=report.json"];
  const skip = checksPayload ? [] : ["--skip", "payload"];
  const { code, stdout, stderr } = await plugin([...files, ...skip, ...flags], { cwd });

  expect(stderr).toBe("");
  await expect.soft(stdout).toMatchFileSnapshot(`${name}/report.txt`);
  await expect.soft(readFileSync(path.join(cwd, "report.json"), "utf8")).toMatchFileSnapshot(`${name}/report.json`);
  expect(code).toBe(exitCode);
});
