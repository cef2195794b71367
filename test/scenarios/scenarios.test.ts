// Each folder is one situation: a state, and the reports that the built plugin gives for it.
// After a deliberate change, rewrite the reports and read the diff: npm run goldens
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import type { Cluster } from "../fixtures/cluster.ts";
import { watchdog } from "../fixtures/monitoring.ts";
import { piped, plugin, save, saveCluster } from "../fixtures/plugin.ts";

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

/** Leaves out the advisory checks that have nothing to say, so that a new check or input changes no other's golden. */
function withoutSilentChecks(text: string, json: string) {
  const uncounted = (report: string) => report.replace(/\d+(?=\sother\skinds)/, "N");
  const report = JSON.parse(uncounted(json));
  const silent = report.checks.filter(({ essential, findings, gaps }) => !essential && !findings[0] && !gaps[0]);
  const isSilent = (line: string) =>
    /^(✔ passed|- skipped): /.test(line) || silent.some(({ id }) => line.startsWith(`${id} `, 2));
  const checks = report.checks.filter((check) => !silent.includes(check));
  return {
    text: uncounted(text).replace(/^[✔-] .*\n(?:(?: {2}| {12,})\S.*\n)*/gm, (lines) => (isSilent(lines) ? "" : lines)),
    json: `${JSON.stringify({ ...report, checks }, null, 2)}\n`,
  };
}

const states = import.meta.glob<State>("./*/state.ts");

it.for(Object.keys(states).map((file) => path.basename(path.dirname(file))))("%s", async (name) => {
  const { cluster, exitCode, alerts = [], flags = [], checksPayload } = await states[`./${name}/state.ts`]();
  const cwd = path.dirname(saveCluster(cluster));
  save("alerts.json", { status: "success", data: { alerts: [watchdog, ...alerts] } }, cwd);

  // The paths are relative because reports quote them.
  const files = ["--from", "cluster.json", "--from", "alerts.json", "--report", "json=report.json"];
  const skip = checksPayload ? [] : ["--skip", "payload"];
  const { code, stdout, stderr } = await plugin([...files, ...skip, ...flags], { cwd, ...piped });

  expect(stderr).toBe("");
  const { text, json } = withoutSilentChecks(stdout, readFileSync(path.join(cwd, "report.json"), "utf8"));
  await expect.soft(text).toMatchFileSnapshot(`${name}/report.txt`);
  await expect.soft(json).toMatchFileSnapshot(`${name}/report.json`);
  expect(code).toBe(exitCode);
});
