// Tells a cluster that hangs from a request that does. Left to its requests, each with a deadline and a second try,
// a hanging cluster would keep a fleet waiting for many deadlines.
import { clusterVersion } from "../../cluster/inputs/cluster-version.ts";
import { apiPath } from "../../cluster/resource.ts";
import { UserError } from "../../util/errors.ts";
import { DeadlineError, get, readAll } from "../net/http.ts";
import type { Connection } from "./connection.ts";
import { explainFailure } from "./discovery.ts";

/** Silence is counted in beats and not by the clock, so that time spent judging another cluster is no part of it. */
const beatsOfSilence = 4;

/** A little under one deadline, so that with connecting and reporting it still costs no more, even when last in line. */
const shareOfDeadline = 0.9;

/** The work's result, unless the API server falls silent first. */
export async function whileAnswering<T>(connection: Connection, timeoutMs: number, work: Promise<T>): Promise<T> {
  // An object from storage: a server whose etcd hangs still serves /version.
  const url = new URL(connection.server + apiPath(clusterVersion));
  const silenceMs = Math.round(timeoutMs * shareOfDeadline);
  let silentBeats = 0;
  const ask = (): void => {
    get(url, { ...connection, timeoutMs }, (body) => readAll(body, 10e6)).then(
      // A refusal is an answer too.
      () => {
        silentBeats = 0;
      },
      () => {},
    );
  };
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<never>((_, reject) => {
    timer = setInterval(() => {
      if (++silentBeats < beatsOfSilence) ask();
      else reject(new UserError(explainFailure(connection.server, new DeadlineError(silenceMs))));
    }, silenceMs / beatsOfSilence);
  });
  ask();
  try {
    return await Promise.race([work, silence]);
  } finally {
    clearInterval(timer);
  }
}
