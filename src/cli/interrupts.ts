import { exitCodes } from "../engine/exit-codes.ts";

let listener: ((exitCode: number) => void) | undefined;
let ignoresHangUp = false;

/** For a command that has something to say when it is stopped. A second signal ends the process at once. */
export function takeOverInterrupts(): Promise<number> {
  return new Promise((resolve) => {
    listener = resolve;
  });
}

export function ignoreHangUps(): void {
  ignoresHangUp = true;
}

/** Whether it has been dealt with. */
export function offerInterrupt(exitCode: number): boolean {
  if (exitCode === exitCodes.hungUp && ignoresHangUp) return true;
  const taker = listener;
  listener = undefined;
  taker?.(exitCode);
  return taker !== undefined;
}
