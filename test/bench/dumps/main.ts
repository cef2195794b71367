// npm run bench:dumps: three real dumps, packed and unpacked, and one of them with logs and with ten times the logs.
import { execFileSync, spawnSync } from "node:child_process";
import {
  createWriteStream,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import tarStream from "tar-stream";
import { median } from "../median.ts";

const root = path.resolve(import.meta.dirname, "../../..");
const entry = path.join(root, "dist/kubectl-upgrade_preflight.cjs");
const captures = path.join(root, "../shared/captures");
const rounds = Number(process.env.ROUNDS ?? 5);
const logMegabytes = Number(process.env.LOG_MB ?? 100);
const mostSeconds = 3;
/** Peak memory differs by a few percent between runs of one input. */
const mostGrowth = 1.1;
const exitCodes = { "must-gather-4.8": 3, "must-gather-4.18": 3, "insights-4.17": 2 };

if (!existsSync(captures)) {
  console.error(`This benchmark needs ${Object.keys(exitCodes).join(", ")} as .tar.gz files in ../shared/captures.`);
  process.exit(1);
}
const folder = mkdtempSync(path.join(tmpdir(), "bench-dumps-"));
const peak = path.join(folder, "peak.cjs");
writeFileSync(
  peak,
  `process.on("exit", () => require("node:fs").writeSync(2, String(process.resourceUsage().maxRSS)));`,
);

function measure(name, from) {
  const runs = Array.from({ length: rounds }, () => {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(process.execPath, ["-r", peak, entry, "--from", from], {
      env: {},
      encoding: "utf8",
    });
    if (status === 1) throw new Error(stderr);
    return { status, stdout, seconds: (performance.now() - start) / 1000, megabytes: Number(stderr) / 1024 };
  });
  const [seconds, megabytes] = ["seconds", "megabytes"].map((figure) => median(runs.map((run) => run[figure])));
  console.log(`| ${name} | ${runs[0].status} | ${seconds.toFixed(2)} s | ${megabytes.toFixed(0)} MiB |`);
  return { ...runs[0], seconds, megabytes };
}

const logLine = (index) =>
  `2024-10-24T14:00:00.${index}Z I1024 controller.go:${index % 997}] synced ${Math.imul(index, 2654435761) >>> 0} in ${index % 89} ms\n`;
const megabyteOfLog = Buffer.from(Array.from({ length: 16_000 }, (_, index) => logLine(index)).join("")).subarray(
  0,
  1e6,
);

/** The logs lie among the objects, as in a real must-gather. */
async function withLogs(unpacked, megabytes) {
  const files = readdirSync(unpacked, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const isPod = (file) => file.parentPath.includes("/pods/");
  const logBytes = Math.round((megabytes * 1e6) / files.filter(isPod).length);
  const archive = path.join(folder, `logs-${megabytes}.tar.gz`);
  const pack = tarStream.pack();
  const written = pipeline(pack, createGzip({ level: 1 }), createWriteStream(archive));
  const add = (name, content) => new Promise((resolve) => pack.entry({ name }, content, resolve));
  const log = Buffer.alloc(logBytes, megabyteOfLog);
  for (const file of files) {
    const inside = path.relative(unpacked, file.parentPath);
    await add(path.join(inside, file.name), readFileSync(path.join(file.parentPath, file.name)));
    if (isPod(file)) await add(path.join(inside, "main/main/logs/current.log"), log);
  }
  pack.finalize();
  await written;
  return archive;
}

const misses = [];
try {
  console.log("| Dump | Exit | Time | Peak memory |\n|---|---|---|---|");
  for (const [name, code] of Object.entries(exitCodes)) {
    const [archive, unpacked] = [path.join(captures, `${name}.tar.gz`), path.join(folder, name)];
    mkdirSync(unpacked);
    execFileSync("tar", ["xzf", archive, "-C", unpacked]);
    const results = [measure(`${name}, packed`, archive), measure(`${name}, unpacked`, unpacked)];
    if (results.some(({ status }) => status !== code)) misses.push(`${name} must exit ${code}`);
    if (results[0].stdout !== results[1].stdout) misses.push(`${name} must give one report, packed or not`);
    if (results.some(({ seconds }) => seconds >= mostSeconds)) misses.push(`${name} must take under ${mostSeconds} s`);
  }
  const logged = [];
  for (const megabytes of [logMegabytes, 10 * logMegabytes])
    logged.push(
      measure(
        `must-gather-4.18 with ${megabytes} MB of logs, packed`,
        await withLogs(path.join(folder, "must-gather-4.18"), megabytes),
      ),
    );
  if (logged[1].megabytes > logged[0].megabytes * mostGrowth)
    misses.push("ten times the logs must cost no more memory");
} finally {
  rmSync(folder, { recursive: true, force: true });
}
console.log(
  `\nMedians of ${rounds} runs on ${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}, load ${loadavg()[0].toFixed(1)}.`,
);
for (const miss of misses) console.log(`MISSED: ${miss}`);
process.exitCode = misses.length > 0 ? 1 : 0;
