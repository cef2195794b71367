import type { InputId, Snapshot } from "../../cluster/snapshot.ts";
import type { TargetRequest } from "../../cluster/target-request.ts";
import { isNarrowing, type NamespaceChoice } from "../../platform/workloads/namespace-choice.ts";
import { gather, type Order } from "../../sources/gather.ts";
import type { Connection } from "../../sources/live/connection.ts";
import type { ConnectionFlags } from "../../sources/live/kubeconfig.ts";
import type { Source } from "../../sources/source.ts";
import { listOf } from "../../util/wording.ts";
import { startSpinner } from "../output/spinner.ts";
import { writeToStderr } from "../output/terminal.ts";
import { checkSource, registryAccess, type SourceRequest } from "./registry-access.ts";

export interface ConnectionRequest extends ConnectionFlags {
  requestTimeoutMs?: number;
}

export interface ReadRequest extends NamespaceChoice {
  connection: ConnectionRequest;
  source: SourceRequest;
  target: TargetRequest;
}

const defaultTimeoutMs = 30_000;
export const longestTimerMs = 2 ** 31 - 1;

/** kubectl's 0 means no deadline, but a preflight that never ends helps nobody. */
export function requestTimeoutOf({ requestTimeoutMs }: ConnectionRequest): number {
  return Math.min(requestTimeoutMs || defaultTimeoutMs, longestTimerMs);
}

/** Reads the live cluster or the saved state, with progress on a terminal's stderr. */
export function readCluster(request: ReadRequest, inputs: ReadonlySet<InputId>): Promise<Snapshot> {
  return readClusterWith(gather, request, inputs);
}

/** A fleet makes the connection itself, and shows its own progress. */
export async function readClusterWith<T>(
  read: (source: Source, order: Order) => Promise<T>,
  { connection: login, source, target, ...choice }: ReadRequest,
  inputs: ReadonlySet<InputId>,
  ofFleet?: Connection,
): Promise<T> {
  checkSource(source, inputs);
  const timeoutMs = requestTimeoutOf(login);
  // Before the spinner, since a credential plugin may need the terminal.
  const connection = ofFleet ?? (source.savedState ? undefined : await logIn(login));
  const spinner = ofFleet ? undefined : await startSpinner("Reading the cluster");
  const tell = (line: string): void => {
    spinner?.clear();
    writeToStderr("", line);
  };
  try {
    const registry = registryAccess(source, connection, timeoutMs, tell);
    const opened = await (connection ? openLive(connection, login, choice) : openSaved(source.savedState ?? []));
    return await read(opened, {
      inputs,
      target,
      registry,
      graph: { given: source.graphs, isLive: connection !== undefined, online: source.online, timeoutMs },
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
export async function logIn(login: ConnectionRequest): Promise<Connection> {
  const { resolveLogin } = await import("../../sources/live/kubeconfig.ts");
  const { connect } = await import("../../sources/live/connection.ts");
  return connect(resolveLogin(login), !login.disableCompression);
}

async function openLive(connection: Connection, login: ConnectionRequest, choice: NamespaceChoice): Promise<Source> {
  const { openMonitoredSource } = await import("../../sources/monitoring/monitored-source.ts");
  const { defaultThanosTimeoutMs } = await import("../../sources/monitoring/thanos.ts");
  const timeoutMs = requestTimeoutOf(login);
  const thanosTimeoutMs = login.requestTimeoutMs ? timeoutMs : defaultThanosTimeoutMs;
  const source = await openMonitoredSource(connection, timeoutMs, thanosTimeoutMs);
  if (!isNarrowing(choice)) return source;
  return (await import("../../sources/live/own-namespaces.ts")).withOwnNamespaces(source, choice);
}

async function openSaved(paths: readonly string[]): Promise<Source> {
  const { savedFiles } = await import("../../sources/saved/files.ts");
  const { openSavedSource } = await import("../../sources/saved/saved-source.ts");
  return openSavedSource(savedFiles(paths));
}
