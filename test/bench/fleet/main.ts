// npm run bench:fleet: 40 contexts, one of them hanging, beside the other 39 alone. All lead to one real API server.

import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { Cluster } from "../../fixtures/cluster.ts";
import { fleetKubeconfig, startSilentServer } from "../../fixtures/fleet.ts";
import { startLive } from "../../fixtures/live.ts";
import { startFaultProxy } from "../../lab/fault-proxy.ts";
import { median } from "../median.ts";

const defaults = { contexts: 40, rounds: 3, deadline: 10 };
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: "string" }])),
});
const [contexts, rounds, deadline] = Object.entries(defaults).map(([name, usual]) => Number(values[name] ?? usual));
if (![contexts - 1, rounds, deadline].every((value) => value > 0))
  throw new Error("Every flag takes a positive number");

const live = await startLive();
try {
  await live.load(new Cluster({ now: Date.now() }));
  const silent = await startSilentServer();
  const midway = await startFaultProxy(live, (url) => (url === "/apis" ? undefined : "stall"));
  for (const server of [silent, midway]) live.onStop(server.stop);
  const healthy = Object.fromEntries(Array.from({ length: contexts - 1 }, (_, index) => [`prod-${index}`, {}]));
  const KUBECONFIG = fleetKubeconfig(live, {
    ...healthy,
    silent: { server: silent.url },
    midway: { server: midway.url },
  });

  // Last in line is the worst place, since nothing is left to do meanwhile.
  const cases = [
    { name: `${contexts - 1} healthy`, order: "prod-*", exit: 0 },
    { name: "and one silent, first", order: "silent,prod-*", exit: 3 },
    { name: "and one silent, last", order: "prod-*,silent", exit: 3 },
    { name: "and one that hangs after discovery, last", order: "prod-*,midway", exit: 3 },
  ].map((one) => ({ ...one, seconds: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { name, order, exit, seconds } of cases) {
      const flags = ["--contexts", order, "--skip", "payload", "--request-timeout", `${deadline}s`];
      const start = performance.now();
      const { code, clusters } = await live.judge(flags, { env: { KUBECONFIG } });
      seconds.push((performance.now() - start) / 1000);
      const ready = clusters.filter(({ verdict }) => verdict === "ready").length;
      if (code !== exit || ready !== contexts - 1) throw new Error(`${name}: exit ${code}, with ${ready} ready`);
    }
  }

  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, medians of ${rounds} alternating runs`);
  for (const { name, seconds } of cases) {
    const extra = median(seconds) - median(cases[0].seconds);
    const range = `${Math.min(...seconds).toFixed(1)} to ${Math.max(...seconds).toFixed(1)}`;
    const against = `, ${extra.toFixed(1)} s more: ${extra <= deadline ? "within" : "MISSES"} the deadline of ${deadline} s`;
    console.log(
      `${name.padEnd(42)} ${median(seconds).toFixed(1)} s (${range})${name === cases[0].name ? "" : against}`,
    );
    if (extra > deadline) process.exitCode = 1;
  }
  console.log(`load average ${loadavg()[0].toFixed(1)}`);
} finally {
  await live.stop();
}
