// Completion as the shells ask for it, through the real clients.
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { checks } from "../../checks/index.ts";
import manifest from "../../package.json" with { type: "json" };
import { plugin, root, run, save, scratch } from "../fixtures/plugin.ts";
import { describeLab } from "./describe.ts";
import { tool } from "./tools.ts";

const [files, noFiles, noSpace] = [":0", ":4", ":6"];
const choicesIn = (stdout) => stdout.match(/^[^\t\n]+/gm);

/** `line` is split at spaces, so one that ends in a space asks for a new word. */
async function complete(line, options) {
  const { code, stdout, stderr } = await plugin(["__complete", ...line.split(" ")], options);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return choicesIn(stdout);
}

function kubeconfig(names, server = "https://127.0.0.1:1") {
  return save("config", {
    apiVersion: "v1",
    kind: "Config",
    "current-context": names[0],
    clusters: [{ name: "lab", cluster: { server } }],
    users: [{ name: "me", user: { token: "sesame" } }],
    contexts: names.map((name) => ({ name, context: { cluster: "lab", user: "me" } })),
  });
}

function completion() {
  it.each(["oc", "kubectl"])("works through %s, and asks no server", async (client) => {
    const bin = scratch();
    for (const [name, file] of Object.entries(manifest.bin)) symlinkSync(path.join(root, file), path.join(bin, name));
    let connections = 0;
    const server = createServer((socket) => socket.destroy() && connections++).listen(0, "127.0.0.1");
    onTestFinished(() => server.close());
    await once(server, "listening");
    const KUBECONFIG = kubeconfig(["prod-east", "prod-west", "test"], `https://127.0.0.1:${server.address().port}`);
    const env = { PATH: `${bin}:${process.env.PATH}`, HOME: bin, KUBECONFIG };
    const ask = async (...words) =>
      choicesIn((await run(tool(client), ["__complete", "upgrade-preflight", ...words], { env })).stdout);

    expect(await ask("pl")).toEqual(["plan", noFiles]);
    expect(await ask("--watch", "--auto")).toEqual(["--auto-pause", noFiles]);
    expect(await ask("--only", "disk,dr")).toEqual(["disk,drains", noFiles]);
    expect(await ask("--context", "prod")).toEqual(["prod-east", "prod-west", noFiles]);
    expect(await ask("--from", "")).toEqual([files]);
    expect(connections).toBe(0);
  });

  it("offers every flag and command that --help shows", async () => {
    const { stdout } = await plugin(["--help"]);
    const flags = stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm);
    expect((await complete("--")).slice(0, -1).sort()).toEqual(flags.sort());
    const commands = stdout
      .split("Commands:")[1]
      .split("\n\n")[0]
      .match(/(?<=^ {2})[a-z][a-z-]*/gm);
    expect(await complete("")).toEqual([...commands, noFiles]);
  });

  it("offers every check", async () => {
    expect((await complete("--skip ")).slice(0, -1).sort()).toEqual(checks.map(({ id }) => id).sort());
  });

  it.each([
    ["-o js", ["json"]],
    ["--fail-on=w", ["warning"]],
    ["--skip disk,d", ["disk,drains"]],
    ["explain wa", ["watch"]],
    ["explain drains/budget-allows-n", ["drains/budget-allows-none"]],
    ["explain disk ", []],
    ["explain --", ["--help"]],
    ["--to 4.19.3 plan --max", ["--max-unavailable"]],
    ["plan --to-l", ["--to-latest"]],
    ["--context plan --max", []],
    ["--probe-node --to-l", ["--to-latest"]],
    ["rbac --grant pause,pr", ["pause,probe"]],
    ["--pause-on etcd,", ["etcd,operators"]],
    ["--waive disk/no-r", ["disk/no-room"]],
    ["--token ", []],
    ["--no-such-flag=", []],
  ])("completes %j", async (line, choices) => {
    expect(await complete(line)).toEqual([...choices, noFiles]);
  });

  it("completes a report's format, and then its file", async () => {
    const cwd = scratch();
    mkdirSync(path.join(cwd, "out"));
    save("out/last.html", "", cwd);
    expect(await complete("--report ht", { cwd })).toEqual(["html=", noSpace]);
    expect(await complete("--report html=o", { cwd })).toEqual(["html=out/", noSpace]);
    expect(await complete("--report html=out/", { cwd })).toEqual(["html=out/last.html", noFiles]);
    expect(await complete("--report html=absent/", { cwd })).toEqual([noFiles]);
    expect(await complete("capture ")).toEqual([files]);
  });

  it.each([
    ["as the clients write it", "clusters:\n- name: x\ncontexts:\n- name: a\n# b\n\n- name: b\nusers:\n- name: y\n"],
    ["from Windows", "contexts:\r\n  - name: a\r\n  - name: b"],
    ["with an anchor", "current-context: &first a\ncontexts:\n- name: *first\n- name: b\n"],
  ])("reads the contexts of YAML %s", async (_, yaml) => {
    expect(await complete("--context ", { env: { KUBECONFIG: save("config", yaml) } })).toEqual(["a", "b", noFiles]);
  });

  it("takes contexts from the files that the command would read, and bears a broken one", async () => {
    const KUBECONFIG = [kubeconfig(["a", "two\nlines"]), save("broken", "{"), kubeconfig(["a", "b"])].join(":");
    expect(await complete("--context ", { env: { KUBECONFIG } })).toEqual(["a", "b", noFiles]);
    expect(await complete("--contexts a,", { env: { KUBECONFIG } })).toEqual(["a,b", noFiles]);
    const named = `--kubeconfig=${kubeconfig(["c"])} --context `;
    expect(await complete(named, { env: { KUBECONFIG } })).toEqual(["c", noFiles]);
  });
}

describeLab("completion", completion, ["oc", "kubectl"]);
