// A closed pipe or terminal, a full disk and Ctrl-C.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { shell } from "../../src/util/wording.ts";
import { midUpgrade, underPressure } from "../fixtures/mid-upgrade.ts";
import { entry, unwrapped } from "../fixtures/plugin.ts";
import { sharedLabs } from "../fixtures/watched-lab.ts";
import { startFaultProxy } from "./fault-proxy.ts";
import { describeLab } from "./lab.ts";
import { tethered } from "./processes.ts";

const preflight = shell`${process.execPath} ${entry} --skip payload`;
const [hideCursor, showCursor] = ["\u001b[?25l", "\u001b[?25h"];

/** Starts a command, and gathers what it prints. */
function start(lab, argv) {
  const env = { PATH: process.env.PATH, TERM: "xterm", KUBECONFIG: lab.kubeconfig("preflight") };
  const child = spawn(...tethered(argv), { env });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].on("data", (chunk) => {
      printed[name] += chunk;
    });
  lab.onStop(() => child.kill("SIGKILL"));
  const ended = once(child, "close").then(([code]) => ({ code, ...printed }));
  const prints = (text) => lab.waitFor(`"${text}"`, () => printed.stdout.includes(text));
  return { child, ended, prints };
}

const inShell = (lab, script) => start(lab, ["env", `COLUMNS=${unwrapped.COLUMNS}`, "sh", "-c", script]);

/** `stty` shows afterwards whether the terminal still echoes and edits lines. */
function onTerminal(lab, command) {
  const script = `trap : INT; stty cols 100 rows 30; ${command}; echo "exit $?"; stty -a`;
  return start(lab, ["script", "-qec", script, "/dev/null"]);
}

function expectRestored(screen, exitCode) {
  expect(screen).toContain(`exit ${exitCode}\r\n`);
  expect(screen).toContain(hideCursor);
  expect(screen.lastIndexOf(showCursor)).toBeGreaterThan(screen.lastIndexOf(hideCursor));
  expect(screen).toMatch(/ icanon .* echo /);
}

describeLab("an ending from outside", () => {
  const labWith = sharedLabs(1);

  it("a closed pipe leaves the verdict alone, and a full disk is an error", async (context) => {
    const lab = await labWith(context, underPressure());
    const piped = inShell(lab, `exec ${preflight}`);
    piped.child.stdout.destroy();
    expect(await piped.ended).toMatchObject({ code: 2, stderr: "" });

    const report = `${preflight} --fail-on never -o json`;
    const file = shell`${path.join(lab.dir, "report.json")}`;
    // The second takes part of the report, as a disk that fills up does.
    for (const script of [`${report} > /dev/full`, `ulimit -f 1; ${report} > ${file}`]) {
      expect(await inShell(lab, script).ended).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/^error: Cannot write the report: (ENOSPC|EFBIG).*\n$/),
      });
    }
  });

  it("a watch that nobody hears ends, and says on stderr what it holds", async (context) => {
    const lab = await labWith(context, midUpgrade());
    const guard = `${preflight} --watch --auto-pause --grace`;
    expect(await inShell(lab, `exec ${guard} 1h > /dev/full`).ended).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/can no longer be written.*\nerror: Cannot write the report: ENOSPC/),
    });

    const quiet = inShell(lab, `exec ${guard} 1h`);
    quiet.child.stdout.destroy();
    expect((await quiet.ended).code).toBe(141);

    await lab.setCondition(lab.cluster.node("worker-0"), "DiskPressure", "True");
    const holding = inShell(lab, `exec ${guard} 1s`);
    await holding.prints("Paused the worker pool");
    holding.child.stdout.destroy();
    await lab.patch(lab.cluster.node("worker-2"), { spec: { unschedulable: true } });
    expect(await holding.ended).toMatchObject({
      code: 4,
      stderr: expect.stringContaining("To lift that: oc upgrade-preflight resume worker"),
    });
    expect(await lab.pauseHistory()).toEqual(["paused+note"]);
  });

  it("a closed terminal ends a watch that wrote to it, and not one that writes to a file", async (context) => {
    const lab = await labWith(context, midUpgrade());
    const guard = `${preflight} --watch --auto-pause --grace 1s --timeout 2m`;
    const read = (name) => (existsSync(path.join(lab.dir, name)) ? readFileSync(path.join(lab.dir, name), "utf8") : "");
    const logs = (name, text) => lab.waitFor(`"${text}" in ${name}`, () => read(name).includes(text));
    const exitOf = async (name) => Number(await lab.waitFor(`${name} to end`, () => read(`${name}.exit`)));
    /** The inner shell outlives the terminal to note the exit code. Gives what closes the terminal. */
    async function open(name, command, started) {
      const noted = `trap : HUP; ${command} & echo $! > ${name}.pid; until wait $!; code=$?; ! kill -0 $!; do :; done; echo $code > ${name}.exit`;
      const terminal = onTerminal(lab, shell`cd ${lab.dir}; sh -c ${noted}`);
      await (started ? logs(started, "Watching") : terminal.prints("prod-east"));
      return () => terminal.child.kill("SIGKILL") && terminal.ended;
    }

    const [screen, ...toFiles] = await Promise.all([
      open("screen", guard),
      open("nohup", `nohup ${guard}`, "nohup.out"),
      open("file", `${guard} > file.out`, "file.out"),
    ]);
    await Promise.all([screen, ...toFiles].map((close) => close()));
    expect(await exitOf("screen")).toBe(129);

    await lab.setCondition(lab.cluster.node("worker-0"), "DiskPressure", "True");
    for (const name of ["nohup", "file"]) {
      await logs(`${name}.out`, "the worker pool");
      process.kill(Number(read(`${name}.pid`)), "SIGTERM");
      expect(await exitOf(name)).toBe(4);
    }

    await (await open("holding", `${guard} 2> holding.err`))();
    expect(await exitOf("holding")).toBe(4);
    expect(read("holding.err")).toContain("oc upgrade-preflight resume worker");
  });

  it("Ctrl-C gives the terminal back, from the spinner and from the watch's screen", async (context) => {
    const lab = await labWith(context, midUpgrade());
    const proxy = await startFaultProxy(lab, (url) => (url.startsWith("/api/v1/pods") ? "stall" : undefined));
    lab.onStop(proxy.stop);
    const reading = onTerminal(lab, `${preflight} --server ${proxy.url}`);
    await reading.prints("Reading pods");
    reading.child.stdin.write("\u0003");
    const { stdout } = await reading.ended;
    expectRestored(stdout, 130);
    // The spinner's line is wiped, not left for the prompt to follow.
    expect(stdout.slice(stdout.lastIndexOf("Reading"))).toContain("\u001b[0K");

    const watching = onTerminal(lab, `${preflight} --watch`);
    await watching.prints("prod-east");
    watching.child.stdin.write("\u0003");
    const { stdout: screen } = await watching.ended;
    expectRestored(screen, 130);
    expect(screen.split("\u001b[?1049l")[1]).toContain("The watch was stopped");
  });
});
