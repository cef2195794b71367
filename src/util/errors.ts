/** A failure that the user can fix. Its message is one line that names the cause and the next step. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  // A connection tried on several addresses fails with an empty message of its own.
  if (error instanceof AggregateError && error.errors.length > 0) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

export function describeFailure(error: unknown): string {
  return error instanceof UserError
    ? error.message
    : `Unexpected failure: ${messageOf(error)}. Please report it as a bug.`;
}

export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}
