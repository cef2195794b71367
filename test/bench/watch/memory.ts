// Reads the plugin's memory after a full collection. Its resident size alone mostly shows when the collector last ran.
import { once } from "node:events";

const probe = `process.on("SIGUSR2", () => { gc(); console.error(JSON.stringify(process.memoryUsage())); });`;

export const memoryProbeFlags = ["--expose-gc", "--import", `data:text/javascript,${encodeURIComponent(probe)}`];

export async function readMemory({ child }) {
  const answer = once(child.stderr, "data", { signal: AbortSignal.timeout(30_000) });
  child.kill("SIGUSR2");
  return JSON.parse(String(await answer));
}
