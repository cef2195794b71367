import { setTimeout as sleep } from "node:timers/promises";
import { checks } from "../../../checks/index.ts";
import { exitCodes } from "../../engine/exit-codes.ts";
import { leftOutChecks } from "../../engine/selection.ts";
import { Alarms } from "../../notify/alarms.ts";
import { renderSummary } from "../../render/text/watch-lines.ts";
import type { EventBody, EventOf } from "../../report/events.ts";
import { Link } from "../../sources/informers/link.ts";
import { type Connection, connect } from "../../sources/live/connection.ts";
import { type Login, resolveLogin } from "../../sources/live/kubeconfig.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { duration } from "../../util/wording.ts";
import { Guard } from "../../watch/guard/guard.ts";
import type { OptionalHazard } from "../../watch/guard/hazards.ts";
import { watchedInputs } from "../../watch/guard/inputs.ts";
import type { HoldingTimes } from "../../watch/guard/policy.ts";
import { Summary } from "../../watch/guard/summary.ts";
import { Session } from "../../watch/session.ts";
import { longestTimerMs, requestTimeoutOf } from "../input/read-cluster.ts";
import { registryAccess } from "../input/registry-access.ts";
import { takeOverInterrupts } from "../interrupts.ts";
import { openWebhook } from "../output/notify.ts";
import { flushStdout, isClosedPipe, stdoutLost } from "../output/stdout.ts";
import { openOutput } from "../output/watch-output.ts";
import { type JudgeFlags, questionOf } from "./judge.ts";

/** Times are in milliseconds. */
export interface WatchFlags extends JudgeFlags {
  autoPause?: boolean;
  pauseOn?: OptionalHazard[];
  grace?: number;
  timeout?: number;
  guardedPools?: string[];
  holdingTimes?: HoldingTimes;
}

type Outcome = Pick<EventOf<"finished">, "result" | "message" | "exitCode">;

export async function runWatch(flags: WatchFlags): Promise<number> {
  const webhook = await openWebhook(flags);
  const alarms = webhook && new Alarms((message) => webhook.post(message), flags.context, flags.grace);
  try {
    return await watch(flags, alarms);
  } catch (error) {
    alarms?.fail(messageOf(error));
    throw error;
  }
}

async function watch(flags: WatchFlags, alarms: Alarms | undefined): Promise<number> {
  if (flags.output === "yaml") throw new UserError("--watch prints text or JSON lines. Use -o json.");
  const leftOut = leftOutChecks(checks, flags.only, flags.skip);
  if (flags.pauseOn?.includes("etcd") && leftOut.has("quorum"))
    throw new UserError("--pause-on etcd needs the quorum check. Do not leave it out.");
  const unwatched = checks.find(({ id, unwatched }) => unwatched && flags.only?.includes(id));
  if (unwatched) throw new UserError(`--watch does not run the ${unwatched.id} check. Leave it out of --only.`);
  const watched = checks.filter(({ unwatched }) => !unwatched);
  const asked = questionOf(flags, watched, leftOut);
  const options = {
    question: asked,
    autoPause: flags.autoPause === true,
    pauseOn: flags.pauseOn ?? [],
    graceMs: flags.grace,
    holdingTimes: flags.holdingTimes,
    guardedPools: flags.guardedPools,
  };

  const login = resolveLogin(flags);
  const connection = await connect(login, !flags.disableCompression);
  const link = new Link(connection, () => logInAgain(flags, login), requestTimeoutOf(flags));
  const guard = new Guard(options);
  const summary = new Summary();
  const output = openOutput(flags.output, () => ({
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
  const session = new Session(link, guard, {
    ...options,
    inputs: watchedInputs(watched.filter(({ id }) => !leftOut.has(id))),
    identity: login.user,
    registry: registryAccess(flags, connection, link.timeoutMs, () => {}),
    tell,
  });

  try {
    const outcome = await Promise.race([
      ended(session),
      interrupted(),
      unread(),
      ...(flags.timeout ? [timedOut(flags.timeout)] : []),
    ]);
    await session.stop();
    const isCutShort = outcome.result === "timed-out" || outcome.result === "interrupted";
    const exitCode = isCutShort && guard.pauses.held().length > 0 ? exitCodes.pauseHeld : outcome.exitCode;
    const closing = summary.closing(guard, { ...outcome, exitCode }, asked.clusterFlags, link.now());
    tell(closing);
    if (await flushStdout()) process.stderr.write(renderSummary(closing, { colour: false }));
    return exitCode;
  } finally {
    output.close();
  }
}

async function ended(session: Session): Promise<Outcome> {
  const ending = await session.run();
  if (!ending) return new Promise(() => {});
  return { ...ending, exitCode: ending.result === "finished" ? exitCodes.ready : exitCodes.blocked };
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
  return {
    result: "interrupted",
    exitCode: isClosedPipe(await stdoutLost) ? exitCodes.pipeClosed : exitCodes.couldNotRun,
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
function logInAgain(flags: WatchFlags, first: Login): Promise<Connection> {
  const current = resolveLogin(flags);
  const login =
    current.cluster.server === first.cluster.server ? current : resolveLogin({ ...flags, context: first.context });
  if (login.cluster.server !== first.cluster.server) throw new Error("the kubeconfig no longer has this cluster");
  return connect(login, !flags.disableCompression);
}
