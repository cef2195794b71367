import { cpus } from "node:os";
import { median } from "../median.ts";

const busySeconds = () => cpus().reduce((sum, { times }) => sum + times.user + times.sys + times.irq, 0) / 1000;

async function timed(lab, argv, env) {
  const before = lab.auditEvents("preflight").length;
  const busyBefore = busySeconds();
  const result = await lab.run("time", ["--format", "%e %U %S %M", ...argv], { user: "preflight", env });
  const busy = busySeconds() - busyBefore;
  const [seconds, user, system, kibibytes] = result.stderr.trim().split("\n").at(-1).split(" ").map(Number);
  const requests = lab.auditEvents("preflight").slice(before);
  return {
    ...result,
    seconds,
    cpuSeconds: user + system,
    serverSeconds: busy - user - system,
    megabytes: (kibibytes * 1024) / 1e6,
    requests,
  };
}

/** Runs the contenders in turn, `runs` times, after one run of the first that warms the servers. Gives medians. */
export async function race(lab, contenders, runs, env) {
  await timed(lab, contenders[0].argv(), env);
  const samples = contenders.map(() => []);
  for (let run = 0; run < runs; run++) {
    let last;
    for (const [index, { name, argv, isDone }] of contenders.entries()) {
      last = await timed(lab, argv(last?.requests), env);
      if (!isDone(last))
        throw new Error(`${name} did not do the whole work:\n${last.stdout.slice(0, 9000)}${last.stderr}`);
      samples[index].push({ ...last, stdout: undefined, requests: last.requests.length });
    }
  }
  return contenders.map(({ name }, index) => {
    const all = (figure) => samples[index].map((sample) => sample[figure]);
    const figures = ["seconds", "cpuSeconds", "serverSeconds", "megabytes", "requests"].map((figure) => [
      figure,
      median(all(figure)),
    ]);
    return { name, range: [Math.min(...all("seconds")), Math.max(...all("seconds"))], ...Object.fromEntries(figures) };
  });
}

export function tableOf(results) {
  const rows = results.map(({ name, seconds, range, cpuSeconds, serverSeconds, megabytes, requests }) => {
    const time = `${seconds.toFixed(2)} s (${range.map((end) => end.toFixed(2)).join(" to ")})`;
    return `| ${name} | ${time} | ${cpuSeconds.toFixed(1)} s | ${serverSeconds.toFixed(1)} s | ${Math.round(megabytes)} MB | ${requests} |`;
  });
  return [
    "| Command | Time | CPU | Servers' CPU | Peak memory | API requests |",
    "|---|---|---|---|---|---|",
    ...rows,
    "",
  ];
}
