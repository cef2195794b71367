// Notices when what is written to stdout does not arrive: a reader that has gone, or a disk that is full.
import { fstatSync, writeFileSync } from "node:fs";
import { codeOf } from "../../util/errors.ts";

let failure: Error | undefined;

export const stdoutLost = new Promise<Error>((resolve) => {
  process.stdout.on("error", (error) => {
    failure ??= error;
    resolve(error);
  });
});

// Node writes to a file once, and does not look at how much of that fitted.
if (fstatSync(1).isFile()) {
  process.stdout._write = (chunk: Buffer, _, done): void => {
    try {
      writeFileSync(1, chunk);
      done();
    } catch (error) {
      done(error as Error);
    }
  };
}

export function isClosedPipe(error: Error): boolean {
  return codeOf(error) === "EPIPE";
}

/** Waits for what has been written, and gives the first failure, if there was one. */
export async function flushStdout(): Promise<Error | undefined> {
  if (process.stdout.writableLength > 0) await new Promise((resolve) => process.stdout.write("", resolve));
  // A stream calls back first, and reports its error after.
  await new Promise((resolve) => setImmediate(resolve));
  return failure;
}
