// `npm start`: the plugin with the given arguments, or a tour on the example cluster without any.
import { spawnSync } from "node:child_process";
import path from "node:path";

const entry = path.resolve("dist/kubectl-upgrade_preflight.cjs");
const given = process.argv.slice(2);
const example = ["--from", path.resolve("plugin/example"), "--skip", "payload", "--fail-on", "never"];

if (given.length === 0) {
  console.log("This is an example: a made-up cluster, saved in plugin/example, with faults put in on purpose.");
  console.log("To judge your own cluster: npm start -- --to-latest   (all flags: npm start -- --help)\n");
}
// npm moves to the project's folder; paths in the arguments are meant from where it was typed.
const { status } = spawnSync(process.execPath, [entry, ...(given.length > 0 ? given : example)], {
  stdio: "inherit",
  cwd: process.env.INIT_CWD,
});
process.exitCode = status ?? 1;
