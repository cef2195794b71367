import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { tool } from "./tools.ts";

export type Env = Record<string, string | undefined>;

export interface RunResult {
  /** Null when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Daemon {
  /** Throws, with the end of the log, if the program ended without being asked to. */
  assertRunning(): void;
  stop(): Promise<void>;
}

/** The kernel ends the child when the test process dies, however it dies. `setpriv` execs, so the pid is the child's. */
export function tethered(argv: readonly string[]): [string, string[]] {
  return [tool("setpriv"), ["--pdeathsig", "KILL", "--", ...argv]];
}

/** Nothing but PATH is inherited: a developer's proxy or kubeconfig must not lead a test off this machine. */
function isolated(env: Env): Env {
  // Wide, so that a test can match a whole sentence of the plugin's.
  return { PATH: process.env.PATH, COLUMNS: "10000", ...env };
}

/** It is killed at `deadlineMs`. */
export function run(
  argv: readonly string[],
  options: { env?: Env; input?: string; deadlineMs?: number } = {},
): Promise<RunResult> {
  return new Promise((resolve, reject) => {
    const child = spawn(...tethered(argv), {
      env: isolated(options.env ?? {}),
      timeout: options.deadlineMs,
      killSignal: "SIGKILL",
    });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        output[stream] += text;
      });
    }
    child.on("error", reject).on("close", (code) => resolve({ code, ...output }));
    // A command may end without reading its input.
    child.stdin.on("error", () => {}).end(options.input);
  });
}

export function startDaemon(argv: readonly string[], logFile: string, env: Env = {}): Daemon {
  const log = openSync(logFile, "a");
  const child = spawn(...tethered(argv), { env: isolated(env), stdio: ["ignore", log, log] });
  closeSync(log);
  let state: "running" | "died" | "stopped" = "running";
  const ended = new Promise<void>((resolve) => {
    const onEnd = () => {
      if (state === "running") state = "died";
      resolve();
    };
    child.on("exit", onEnd).on("error", onEnd);
  });
  return {
    assertRunning() {
      if (state !== "died") return;
      throw new Error(`A lab process ended early. ${logFile} ends:\n${readFileSync(logFile, "utf8").slice(-3000)}`);
    },
    stop() {
      state = "stopped";
      // Its data is thrown away, so a graceful shutdown would only cost time.
      child.kill("SIGKILL");
      return ended;
    },
  };
}
