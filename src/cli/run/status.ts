import { exitCodes } from "../../engine/exit-codes.ts";
import { renderFleetStatusText, renderStatusText } from "../../render/text/status.ts";
import { type FleetStatus, type Status, updateStates } from "../../report/status.ts";
import type { Connection } from "../../sources/live/connection.ts";
import { withoutCredentials } from "../../util/credentials.ts";
import { describeFailure } from "../../util/errors.ts";
import type { FleetChoice } from "../flags/fleet.ts";
import type { PlainFormat } from "../flags/parsers.ts";
import { readClusterWith } from "../input/read-cluster.ts";
import { readStatus } from "../input/read-status.ts";
import { print } from "../output/outputs.ts";
import { clusterFlags, type JudgeRequest, questionOf } from "./judge.ts";

interface StatusRequest extends JudgeRequest {
  format: PlainFormat;
}

function exitCodeOf({ state }: Pick<Status, "state">): number {
  if (state === "stuck") return exitCodes.blocked;
  return state === "unknown" ? exitCodes.incomplete : exitCodes.ready;
}

function statusFor(request: StatusRequest, ofFleet?: Connection): Promise<Status> {
  const { settings, clusterFlags } = questionOf(request, [], new Map());
  const question = { settings, clusterFlags, isLive: !request.source.savedState };
  return readClusterWith((source, order) => readStatus(source, order, question), request, new Set(), ofFleet);
}

export async function runStatus(request: StatusRequest): Promise<number> {
  const status = await statusFor(request);
  const rerun = request.source.savedState?.flatMap((path) => ["--from", path]) ?? clusterFlags(request.connection);
  await print(request.format, status, (terminal) => renderStatusText(status, terminal, rerun));
  return exitCodeOf(status);
}

export async function runFleetStatus(request: StatusRequest & FleetChoice): Promise<number> {
  const { chooseContexts, eachContext, withConnection } = await import("./contexts.ts");
  const contexts = chooseContexts(request.connection, request.contexts);
  const clusters = await eachContext(contexts, request.concurrency, async (context, terminal) => {
    const own = { ...request, connection: { ...request.connection, context } };
    try {
      const status = await withConnection(terminal, own.connection, (connection) => statusFor(own, connection));
      return { context, state: status.state, error: null, status };
    } catch (error) {
      return { context, state: "unknown", error: withoutCredentials(describeFailure(error)), status: null } as const;
    }
  });
  const state = updateStates.find((worst) => clusters.some((cluster) => cluster.state === worst)) ?? "idle";
  const fleet: FleetStatus = { schemaVersion: 1, state, clusters };
  await print(request.format, fleet, (terminal) => renderFleetStatusText(fleet, terminal));
  return exitCodeOf(fleet);
}
