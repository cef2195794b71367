import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { Host } from "./control-plane.ts";
import { type Tool, tool } from "./tools.ts";
import type { Workspace } from "./workspace.ts";

/** New user, mount, network and pid namespaces, whose root is an unprivileged user of the machine. */
export interface Sandbox extends Required<Host> {
  /** Makes tools runnable inside, where the checkout may be unreadable or hidden. Their folder is on PATH there. */
  stage(...names: Tool[]): void;
  /** Runs a shell script as the sandbox's root, and gives its output. */
  shell(script: string): string;
  /** Put before a command, this gives it the sandbox's network, but the caller's own files and rights. */
  networkPrefix: string[];
  /** Makes a server on this machine's loopback answer at the same port inside. */
  admit(port: number): Promise<void>;
}

const isRoot = process.getuid?.() === 0;
/** Above the ranges that `useradd` hands out, so these ids own nothing on the machine. */
const firstId = 1_900_000_000;
const otherNamespaces = ["--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];

function unprivileged(argv: string[]): [string, string[]] {
  const drop = isRoot ? [`--reuid=${firstId}`, `--regid=${firstId}`, "--clear-groups"] : [];
  return [tool("setpriv"), [...drop, "--", ...argv]];
}

function tryUnshare(flags: string[]): string | undefined {
  const argv = [tool("unshare"), "--map-root-user", ...flags, "true"];
  const { status, stderr } = spawnSync(...unprivileged(argv), { cwd: "/", encoding: "utf8" });
  return status === 0 ? undefined : stderr.trim() || "unshare failed";
}

/** Why this machine cannot make a sandbox, if it cannot. */
export function sandboxRefusal(): string | undefined {
  return tryUnshare(otherNamespaces);
}

export async function startSandbox(workspace: Workspace): Promise<Sandbox> {
  const { pid, close } = await holdNamespaces(workspace);
  const bin = workspace.path("bin");
  mkdirSync(bin);
  const env = { PATH: `${bin}:/usr/sbin:/usr/bin:/sbin:/bin` };
  const enter = [tool("nsenter"), `--target=${pid}`, "--net"];
  const asOwner = isRoot ? [] : ["--user", "--preserve-credentials"];
  const inside = [
    ...enter,
    ...(isRoot ? ["--user"] : asOwner),
    "--mount",
    `--pid=/proc/${pid}/ns/pid_for_children`,
    "--",
  ];
  const networkPrefix = [...enter, ...asOwner, "--"];

  const stage = (...names: Tool[]) => {
    for (const name of names) copyFileSync(tool(name), `${bin}/${name}`);
    // This also hands over the keys and configs that were written since the last call.
    if (isRoot) execFileSync("chown", ["-hRf", "--from=0", `${firstId}:${firstId}`, workspace.dir]);
  };
  return {
    stage,
    networkPrefix,
    shell: (script) =>
      execFileSync(tool("nsenter"), [...inside.slice(1), "sh", "-ec", script], {
        env,
        encoding: "utf8",
        stdio: "pipe",
      }),
    start(name, args) {
      stage(name);
      const daemon = workspace.start(name, [...inside, name, ...args], env);
      // The sandbox must end first: if `nsenter` did, its child would be left for the machine's init to reap.
      workspace.onStop(close);
      return daemon;
    },
    bridge(port) {
      const socket = workspace.path(`bridge-${port}.sock`);
      workspace.start("bridge", [...networkPrefix, ...relay({ path: socket }, { host: "127.0.0.1", port })]);
      return socket;
    },
    async admit(port) {
      const [socket, loopback] = [{ path: workspace.path(`admit-${port}.sock`) }, { host: "127.0.0.1", port }];
      workspace.start("admit-outside", relay(socket, loopback));
      workspace.start("admit-inside", [...networkPrefix, ...relay(loopback, socket)]);
      const hasStarted = (side: string) =>
        readFileSync(workspace.path(`admit-${side}.log`), "utf8").includes(`${port}`);
      await workspace.waitFor(`port ${port} in the sandbox`, () => hasStarted("inside") && hasStarted("outside"));
    },
  };
}

const relayScript = `
  const net = require("node:net");
  const [from, to] = process.argv.slice(1).map((address) => JSON.parse(address));
  net.createServer({ noDelay: true }, (near) => {
    const far = net.connect({ ...to, noDelay: true });
    require("node:stream").pipeline(near, far, near, () => {});
  }).listen(from, () => console.log("listening on", from));
`;

const relay = (from: object, to: object) => [
  process.execPath,
  "-e",
  relayScript,
  JSON.stringify(from),
  JSON.stringify(to),
];

/**
 * The sandbox's init only waits for its stdin to close. That happens at the latest when the test
 * process dies, and the kernel then ends everything in the pid namespace.
 */
async function holdNamespaces(workspace: Workspace): Promise<{ pid: number; close(): Promise<unknown> }> {
  // Root writes the maps itself. Another user gets 65,536 ids where /etc/subuid grants them, and else just one.
  const maps = isRoot ? [] : ["--map-root-user", ...(tryUnshare(["--map-auto"]) ? [] : ["--map-auto"])];
  const awaitMaps = ["sh", "-c", 'echo; read _ && exec "$@"', "sh"];
  const init = ["sh", "-c", "echo; read _"];
  const argv = [tool("unshare"), "--user", ...maps, ...awaitMaps, tool("unshare"), ...otherNamespaces, ...init];
  const holder = spawn(...unprivileged(argv), { cwd: "/" });
  const ended = once(holder, "exit");
  const close = () => {
    holder.stdin.destroy();
    return ended;
  };
  workspace.onStop(close);

  const errors = text(holder.stderr);
  const lines = createInterface(holder.stdout)[Symbol.asyncIterator]();
  const nextStep = async () => {
    if ((await lines.next()).done) throw new Error(`Cannot make the sandbox: ${await errors}`);
  };
  await nextStep();
  for (const map of isRoot ? ["uid_map", "gid_map"] : [])
    writeFileSync(`/proc/${holder.pid}/${map}`, `0 ${firstId} 65536\n`);
  holder.stdin.write("\n");
  await nextStep();
  return { pid: holder.pid ?? 0, close };
}
