// Command lines that scripts depend on, and what each command's help lists.
import { describe, expect, it } from "vitest";
import { plugin, root } from "../fixtures/plugin.ts";

const cwd = `${root}/plugin`;
const run = (line) => plugin(line.split(" "), { cwd });

/** With no kubeconfig, a command that has accepted its flags stops here. */
const noCluster = "No cluster is configured";

describe.concurrent("a command line", () => {
  it.each([
    ["--from example --only disk -ojson -v=6 --cache-dir=x --insecure-skip-tls-verify=false", 2, '"schemaVersion"'],
    ["--from example --fail-on=never plan --max-unavailable worker=2", 0, "worker"],
    ["plan --from=example -n shop --disk-need worker=1 -oyaml --fail-on never", 0, "schemaVersion: 1"],
    ["--context prod --to 4.19.3 explain disk --only drains -o json", 0, "disk"],
    ["--token sesame rbac --from example --grant=pause,read -o json", 0, "upgrade-preflight-pause"],
  ])("%s works", async (line, code, output) => {
    expect(await run(line)).toMatchObject({ code, stdout: expect.stringContaining(output) });
  });

  it.each([
    ["--to 4.19.3 --fail-on never resume worker --pool infra --online --probe-node", noCluster],
    ["--grace 1m --watch -n shop --auto-pause", noCluster],
    ["resume --from example", "--from does not go with resume"],
    ["--only disk plan", "--only does not go with plan"],
    ["plan --grace 1m", "--grace does not go with plan"],
    ["--notify http://127.0.0.1:1 explain", "--notify does not go with explain"],
    ["rbac --all-contexts", "--all-contexts does not go with rbac"],
    ["explain -o html", "-o html does not go with explain"],
    ["capture out.gz --report json=out.json", "or add --judge"],
    ["--watch --contexts prod", "--contexts does not go with --watch"],
    ["explain --config absent.yaml", "Cannot read --config"],
    ["resume --to 4", "Give a version"],
    ["resume --to 4.19.3 --to-latest", "cannot be used with"],
    ["--judge capture out.gz", "unknown option '--judge'"],
    ["resume --grant all", "unknown option '--grant'"],
    ["plan worker", "too many arguments"],
    ["-- --watch", "Unknown command"],
  ])("%s exits 1: %s", async (line, cause) => {
    expect(await run(line)).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });
  });
});

it.concurrent.each([
  ["--to-latest", ["--contexts", "--report", "--watch"], ["--auto-pause", "--judge"]],
  ["--watch", ["--auto-pause", "--to", "--notify"], ["--from", "--fail-on", "--report", "--contexts"]],
  ["plan", ["--max-unavailable", "--from", "--to"], ["--only", "--probe-node", "--notify", "--watch"]],
  ["capture", ["--judge", "--report", "--only"], ["--notify", "--contexts"]],
  ["resume", ["--context", "--output"], ["--to", "--from", "--config", "--pool"]],
  ["rbac", ["--grant", "--output"], ["--context", "--user"]],
])("after %s, help and completion have %j and not %j", async (word, present, absent) => {
  const listed = (await run(`${word} --help`)).stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm);
  expect(listed).toEqual(expect.arrayContaining(present));
  expect(listed.filter((flag) => absent.includes(flag))).toEqual([]);
  expect((await run(`__complete ${word} --`)).stdout.match(/^--[\w-]+/gm).sort()).toEqual(listed.sort());
});
