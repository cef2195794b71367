import type { InputId, Snapshot } from "../../cluster/snapshot.ts";
import type { TargetRequest } from "../../cluster/target-request.ts";
import { faultInHops } from "../../platform/release/hops.ts";
import { gather, type Order } from "../../sources/gather.ts";
import type { Connection } from "../../sources/live/connection.ts";
import type { Source } from "../../sources/source.ts";
import { UserError } from "../../util/errors.ts";
import { listOf, printable } from "../../util/wording.ts";
import type { ClusterFlags } from "../flags/common.ts";
import { startSpinner } from "../output/spinner.ts";
import { checkRegistryFlags, registryAccess } from "./registry-access.ts";

const defaultTimeoutMs = 30_000;
export const longestTimerMs = 2 ** 31 - 1;

/** kubectl's 0 means no deadline, but a preflight that never ends helps nobody. */
export function requestTimeoutOf({ requestTimeout }: ClusterFlags): number {
  return Math.min(requestTimeout || defaultTimeoutMs, longestTimerMs);
}

export function targetRequest({ to, toImage, toLatest, via, pool }: ClusterFlags): TargetRequest {
  const request = { version: to, image: toImage, latest: toLatest, via, pools: pool };
  const fault = faultInHops(request);
  if (fault) throw new UserError(fault);
  return request;
}

/** Reads the live cluster or the saved state, with progress on a terminal's stderr. */
export function readCluster(flags: ClusterFlags, inputs: ReadonlySet<InputId>): Promise<Snapshot> {
  return readClusterWith(gather, flags, inputs);
}

/** A fleet makes the connection itself, and shows its own progress. */
export async function readClusterWith<T>(
  read: (source: Source, order: Order) => Promise<T>,
  flags: ClusterFlags,
  inputs: ReadonlySet<InputId>,
  ofFleet?: Connection,
): Promise<T> {
  checkRegistryFlags(flags, inputs.has("payload"));
  const timeoutMs = requestTimeoutOf(flags);
  // Before the spinner, since a credential plugin may need the terminal.
  const connection = ofFleet ?? (flags.from ? undefined : await logIn(flags));
  const spinner = ofFleet ? undefined : await startSpinner("Reading the cluster");
  const tell = (line: string): void => {
    spinner?.clear();
    process.stderr.write(`${printable(line)}\n`);
  };
  try {
    const registry = registryAccess(flags, connection, timeoutMs, tell);
    const source = await (connection ? openLive(connection, flags) : openSaved(flags.from ?? []));
    return await read(source, {
      inputs,
      target: targetRequest(flags),
      registry,
      onImages: (done, total) => {
        if (spinner) spinner.suffixText = `(${done} of ${total} images)`;
      },
      onProgress: (waitingFor) => {
        const resources = waitingFor.map((input) => input.replace(/\..*/, ""));
        if (spinner) spinner.text = `Reading ${listOf(resources, 3)}`;
      },
    });
  } finally {
    spinner?.stop();
  }
}

// A run reads either a cluster or files, and loads only the code for that.
async function logIn(flags: ClusterFlags): Promise<Connection> {
  const { resolveLogin } = await import("../../sources/live/kubeconfig.ts");
  const { connect } = await import("../../sources/live/connection.ts");
  return connect(resolveLogin(flags), !flags.disableCompression);
}

async function openLive(connection: Connection, flags: ClusterFlags): Promise<Source> {
  const { openMonitoredSource } = await import("../../sources/monitoring/monitored-source.ts");
  const { defaultThanosTimeoutMs } = await import("../../sources/monitoring/thanos.ts");
  const timeoutMs = requestTimeoutOf(flags);
  return openMonitoredSource(connection, timeoutMs, flags.requestTimeout ? timeoutMs : defaultThanosTimeoutMs);
}

async function openSaved(paths: readonly string[]): Promise<Source> {
  const { savedFiles } = await import("../../sources/saved/files.ts");
  const { openSavedSource } = await import("../../sources/saved/saved-source.ts");
  return openSavedSource(savedFiles(paths));
}
