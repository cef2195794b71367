import { setTimeout as sleep } from "node:timers/promises";
import { checks } from "../../../checks/index.ts";
import { exitCodes } from "../../engine/exit-codes.ts";
import { leftOutChecks } from "../../engine/selection.ts";
import { Alarms } from "../../notify/alarms.ts";
import { renderSummary } from "../../render/text/watch-lines.ts";
import type { EventBody } from "../../report/events.ts";
import { Link } from "../../sources/informers/link.ts";
import { type Connection, connect } from "../../sources/live/connection.ts";
import { type Login, resolveLogin } from "../../sources/live/kubeconfig.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { duration } from "../../util/wording.ts";
import { Comparison } from "../../watch/comparison.ts";
import { Guard, type GuardOptions } from "../../watch/guard/guard.ts";
import { watchedInputs } from "../../watch/guard/inputs.ts";
import { type Outcome, withComparison } from "../../watch/guard/regressions.ts";
import { Summary } from "../../watch/guard/summary.ts";
import { Session } from "../../watch/session.ts";
import { type ConnectionRequest, longestTimerMs, requestTimeoutOf } from "../input/read-cluster.ts";
import { registryAccess } from "../input/registry-access.ts";
import { ignoreHangUps, takeOverInterrupts } from "../interrupts.ts";
import { isClosedTerminal, outputOutlastsTerminal } from "../output/hang-up.ts";
import { openWebhook } from "../output/notify.ts";
import { flushStdout, isClosedPipe, stdoutLost } from "../output/stdout.ts";
import { terminalOf } from "../output/terminal.ts";
import { openOutput } from "../output/watch-output.ts";
import { type JudgeRequest, questionOf } from "./judge.ts";

interface WatchRequest extends JudgeRequest {
  guard: Omit<GuardOptions, "question">;
  timeoutMs?: number;
  /** The comparison with the start decides the exit code too. */
  verify: boolean;
  format: "text" | "json";
  notify?: string;
}

/** One config file serves the preflight and the watch, so a check that only the first runs must not stop the second. */
export function watchedAmong(ids: readonly string[] = []): string[] | undefined {
  const watched = checks.filter(({ id, unwatched }) => ids.includes(id) && !unwatched).map(({ id }) => id);
  return watched.length > 0 ? watched : undefined;
}

export async function runWatch(request: WatchRequest): Promise<number> {
  if (outputOutlastsTerminal()) ignoreHangUps();
  const webhook = await openWebhook(request);
  const alarms =
    webhook && new Alarms((message) => webhook.post(message), request.connection.context, request.guard.graceMs);
  try {
    return await watch(request, alarms);
  } catch (error) {
    alarms?.fail(messageOf(error));
    throw error;
  }
}

async function watch(request: WatchRequest, alarms: Alarms | undefined): Promise<number> {
  const leftOut = leftOutChecks(checks, request.only, request.skip);
  if (request.guard.pauseOn.includes("etcd") && leftOut.has("quorum"))
    throw new UserError("--pause-on etcd needs the quorum check. Do not leave it out.");
  const unwatched = checks.find(({ id, unwatched }) => unwatched && request.only?.includes(id));
  if (unwatched) throw new UserError(`--watch does not run the ${unwatched.id} check. Leave it out of --only.`);
  const watched = checks.filter(({ unwatched }) => !unwatched);
  const asked = questionOf(request, watched, leftOut);
  const options = { ...request.guard, question: asked };

  const login = resolveLogin(request.connection);
  const connection = await connect(login, !request.connection.disableCompression);
  const link = new Link(connection, () => logInAgain(request.connection, login), requestTimeoutOf(request.connection));
  const guard = new Guard(options);
  const summary = new Summary();
  const output = openOutput(request.format, () => ({
    progress: guard.assessment?.progress,
    open: guard.findings.open(),
    actions: summary.actions,
    outage: guard.outage,
    now: link.now(),
  }));
  let isOver = false;
  function tell(body: EventBody): void {
    if (isOver) return;
    const event = { schemaVersion: 1, time: new Date(link.now()).toISOString(), ...body } as const;
    isOver = event.type === "finished";
    summary.record(event);
    output.show(event);
    alarms?.hear(event);
  }
  const inputs = watchedInputs(watched.filter(({ id }) => !leftOut.has(id)));
  const comparison = new Comparison(link, asked, inputs);
  const session = new Session(link, guard, {
    ...options,
    inputs,
    onStart: (source) => comparison.begin(source),
    identity: login.user,
    registry: registryAccess(request.source, connection, link.timeoutMs, () => {}),
    tell,
  });

  try {
    const outcome = await Promise.race([
      ended(session, comparison, request.verify),
      interrupted(),
      unread(),
      ...(request.timeoutMs ? [timedOut(request.timeoutMs)] : []),
    ]);
    // A closing terminal sends two, the shell's and the kernel's. The second must not cut the summary short.
    ignoreHangUps();
    await session.stop();
    const isCutShort = ["timed-out", "interrupted", "window-closed"].includes(outcome.result);
    const exitCode = isCutShort && guard.pauses.held().length > 0 ? exitCodes.pauseHeld : outcome.exitCode;
    const closing = summary.closing(guard, { ...outcome, exitCode }, asked.clusterFlags, link.now());
    tell(closing);
    if (await flushStdout()) process.stderr.write(renderSummary(closing, terminalOf(process.stderr)));
    return exitCode;
  } finally {
    output.close();
  }
}

async function ended(session: Session, comparison: Comparison, isBinding: boolean): Promise<Outcome> {
  const ending = await session.run();
  if (!ending) return new Promise(() => {});
  if (ending.result === "window-closed") return { ...ending, exitCode: exitCodes.timedOut };
  const outcome = { ...ending, exitCode: ending.result === "finished" ? exitCodes.ready : exitCodes.blocked };
  const hasRolled = ending.result === "finished" || ending.result === "unhealthy";
  return hasRolled ? withComparison(outcome, await comparison.conclude(), isBinding) : outcome;
}

async function interrupted(): Promise<Outcome> {
  return {
    result: "interrupted",
    exitCode: await takeOverInterrupts(),
    message: "The watch was stopped. The upgrade itself goes on.",
  };
}

/** A guard that nobody hears must not go on pausing. It ends as on a signal, and says on stderr what it holds. */
async function unread(): Promise<Outcome> {
  const error = await stdoutLost;
  const otherwise = isClosedPipe(error) ? exitCodes.pipeClosed : exitCodes.couldNotRun;
  return {
    result: "interrupted",
    exitCode: isClosedTerminal(error) ? exitCodes.hungUp : otherwise,
    message: "The watch has stopped, as its output can no longer be written. The upgrade itself goes on.",
  };
}

async function timedOut(afterMs: number): Promise<Outcome> {
  await sleep(Math.min(afterMs, longestTimerMs));
  return {
    result: "timed-out",
    exitCode: exitCodes.timedOut,
    message: `The watch timed out after ${duration(afterMs / 60_000)}. The upgrade itself goes on.`,
  };
}

/** `oc login` may have switched the kubeconfig to another cluster since; the watch stays with its own. */
function logInAgain(request: ConnectionRequest, first: Login): Promise<Connection> {
  const current = resolveLogin(request);
  const login =
    current.cluster.server === first.cluster.server ? current : resolveLogin({ ...request, context: first.context });
  if (login.cluster.server !== first.cluster.server) throw new Error("the kubeconfig no longer has this cluster");
  return connect(login, !request.disableCompression);
}
