// Work on several kubeconfig contexts side by side.
import pLimit from "p-limit";
import type { Connection } from "../../sources/live/connection.ts";
import { whileAnswering } from "../../sources/live/heartbeat.ts";
import { contextNames } from "../../sources/live/kubeconfig.ts";
import { UserError } from "../../util/errors.ts";
import { wildcardMatcher } from "../../util/wildcards.ts";
import { type ConnectionRequest, requestTimeoutOf } from "../input/read-cluster.ts";
import { type FleetTerminal, openFleetTerminal } from "../output/fleet-terminal.ts";

/** A pattern that matches nothing is an error, or a typo would drop a cluster from the gate. */
export function chooseContexts(login: ConnectionRequest, patterns: readonly string[]): string[] {
  const known = contextNames(login);
  const next = "See what it has with: oc config get-contexts";
  if (known.length === 0) throw new UserError(`The kubeconfig has no contexts. ${next}`);
  const chosen = patterns.flatMap((pattern) => {
    const matches = known.includes(pattern) ? [pattern] : known.filter(wildcardMatcher([pattern])).sort();
    if (matches.length > 0) return matches;
    throw new UserError(`--contexts: the kubeconfig has no context that matches "${pattern}". ${next}`);
  });
  return [...new Set(chosen)];
}

export async function eachContext<T>(
  contexts: readonly string[],
  concurrency: number,
  work: (context: string, terminal: FleetTerminal) => Promise<T>,
): Promise<T[]> {
  const terminal = await openFleetTerminal(contexts.length);
  const limit = pLimit(concurrency);
  const results = contexts.map((context) => limit(() => work(context, terminal).finally(() => terminal.advance())));
  return Promise.all(results).finally(() => terminal.close());
}

/** Fails as soon as the cluster stops answering, so that it does not hold a slot for every read's timeout. */
export async function withConnection<T>(
  terminal: FleetTerminal,
  login: ConnectionRequest,
  read: (connection: Connection) => Promise<T>,
): Promise<T> {
  const connection = await terminal.connect(login);
  return whileAnswering(connection, requestTimeoutOf(login), read(connection)).finally(() =>
    connection.agent.destroy(),
  );
}
