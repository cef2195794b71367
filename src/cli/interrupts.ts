let listener: ((exitCode: number) => void) | undefined;

/** For a command that has something to say when it is stopped. A second signal ends the process at once. */
export function takeOverInterrupts(): Promise<number> {
  return new Promise((resolve) => {
    listener = resolve;
  });
}

/** Whether a command has taken it. */
export function offerInterrupt(exitCode: number): boolean {
  const taker = listener;
  listener = undefined;
  taker?.(exitCode);
  return taker !== undefined;
}
