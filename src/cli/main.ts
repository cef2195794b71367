import { exitCodes } from "../engine/exit-codes.ts";
import { withoutCredentials } from "../util/credentials.ts";
import { describeFailure, UserError } from "../util/errors.ts";
import { runExitTasks } from "../util/exit-tasks.ts";
import { withoutSecretArguments } from "./flags/kubectl.ts";
import { offerInterrupt } from "./interrupts.ts";
import { isClosedTerminal, releaseClosedTerminals } from "./output/hang-up.ts";
import { flushStdout, isClosedPipe } from "./output/stdout.ts";
import { writeToStderr } from "./output/terminal.ts";
import { runProgram } from "./program.ts";

function fail(error: unknown): number {
  const message = withoutCredentials(withoutSecretArguments(describeFailure(error), process.argv));
  writeToStderr("error: ", message);
  return exitCodes.couldNotRun;
}

/** Requests that lost a race may still be open, so the process does not wait for its event loop to drain. */
async function exit(code: number): Promise<void> {
  await runExitTasks();
  const lost = await flushStdout();
  // A reader that has seen enough, such as `head`, does not change the verdict.
  const isUnwritten = lost && !isClosedPipe(lost) && !isClosedTerminal(lost);
  if (isUnwritten) fail(new UserError(`Cannot write the report: ${lost.message}. Send it somewhere else.`));
  const final = isUnwritten && code !== exitCodes.pauseHeld ? exitCodes.couldNotRun : code;
  process.stderr.write("", () => process.exit(final));
}

/** Nothing more is reported once the user has asked to stop. */
function interrupt(code: number): void {
  if (offerInterrupt(code)) return;
  process.stdout.cork();
  runExitTasks().then(() => process.exit(code));
}

process.on("uncaughtException", (error) => exit(fail(error)));
process.on("SIGINT", () => interrupt(exitCodes.interrupted));
process.on("SIGHUP", () => interrupt(exitCodes.hungUp));
process.on("SIGTERM", () => interrupt(exitCodes.terminated));
process.on("exit", releaseClosedTerminals);
process.stderr.on("error", () => {});

runProgram(process.argv.slice(2)).catch(fail).then(exit);
