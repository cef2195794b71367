// Wall time from spawn to exit, against a bare Node. The commands take turns, so that a busy moment hits all alike.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import path from "node:path";
import { stringify } from "yaml";

const root = path.resolve(import.meta.dirname, "../../..");
const entry = path.join(root, "dist/kubectl-upgrade_preflight.cjs");
const binary = path.join(root, "dist/kubectl-upgrade_preflight");
const mostTimesNode = 2;

const example = ["--from", path.join(root, "plugin/example"), "--skip", "payload", "--fail-on", "never"];
const cases = [
  { name: "`--help`", args: ["--help"], prints: "Usage:" },
  { name: "Completing a flag", args: ["__complete", "--watch", "--auto"], prints: "--auto-pause" },
  { name: "Completing a finding code", args: ["__complete", "explain", "disk/"], prints: "disk/no-room" },
  { name: "Completing one of 40 contexts", args: ["__complete", "--context", ""], prints: "cluster-39" },
  { name: "For scale: judging the example", args: example, prints: "BLOCKED", isFree: true },
];

function fleetKubeconfig() {
  const names = Array.from({ length: 40 }, (_, index) => `cluster-${index}`);
  const cluster = { server: "https://127.0.0.1:1", "certificate-authority-data": "A".repeat(1500) };
  return stringify(
    {
      clusters: names.map((name) => ({ name, cluster })),
      users: names.map((name) => ({ name, user: { token: "none" } })),
      contexts: names.map((name) => ({ name, context: { cluster: name, user: name } })),
    },
    { aliasDuplicateObjects: false },
  );
}

export async function startUpRow(runs = 41): Promise<{ lines: string[]; met: boolean }> {
  execFileSync("npm", ["run", "--silent", "binary"], { cwd: root, stdio: ["ignore", "ignore", "inherit"] });
  const folder = mkdtempSync(path.join(tmpdir(), "bench-startup-"));
  const KUBECONFIG = path.join(folder, "config");
  writeFileSync(KUBECONFIG, fleetKubeconfig());

  function timer([command, ...args], prints) {
    const times = [];
    return {
      run() {
        const start = performance.now();
        // Nothing is inherited: NODE_EXTRA_CA_CERTS alone can double a bare Node's time, and flatter the ratio.
        const { status, stdout, stderr } = spawnSync(command, args, { env: { KUBECONFIG }, encoding: "utf8" });
        times.push(performance.now() - start);
        if (status !== 0 || !stdout.includes(prints)) throw new Error(`${args.join(" ")} failed: ${stderr}`);
      },
      median: () => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)],
    };
  }

  const bare = timer([process.execPath, "-e", "0"], "");
  const rows = cases.map(({ args, prints, ...row }) => {
    const viaNpm =
      args[0] === "__complete" ? [path.join(root, "plugin/complete.cjs"), ...args.slice(1)] : [entry, ...args];
    return { ...row, timers: [timer([process.execPath, ...viaNpm], prints), timer([binary, ...args], prints)] };
  });
  try {
    for (let round = 0; round < runs; round++)
      for (const each of [bare, ...rows.flatMap(({ timers }) => timers)]) each.run();
  } finally {
    rmSync(folder, { recursive: true });
  }

  const ratio = (each) => each.median() / bare.median();
  const cell = (each) => `${Math.round(each.median())} ms, ${ratio(each).toFixed(2)}×`;
  return {
    lines: [
      `Start-up, as medians of ${runs} runs on ${cpus()[0]?.model}, Node ${process.versions.node}.`,
      `\`node -e 0\` takes ${Math.round(bare.median())} ms; the target is at most ${mostTimesNode}× that.`,
      "",
      "| Work | Installed by npm | The binary |",
      "|---|---|---|",
      ...rows.map(({ name, timers }) => `| ${name} | ${timers.map(cell).join(" | ")} |`),
    ],
    met: rows.every(({ isFree, timers }) => isFree || timers.every((each) => ratio(each) <= mostTimesNode)),
  };
}
