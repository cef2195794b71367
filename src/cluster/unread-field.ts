// A capture from an earlier release lacks the fields that were added since. Their zero values would be lies.
import { UserError } from "../util/errors.ts";
import { type Reading, type Shortfall, unread } from "./reading.ts";
import type { Inputs } from "./snapshot.ts";

/** Thrown by the getter that stands where such a field would be. */
export class UnreadField extends UserError {
  readonly input: string;
  readonly shortfall: Shortfall;

  constructor(input: string, shortfall: Shortfall) {
    super(`${shortfall.reason}. ${shortfall.remedy}`);
    this.input = input;
    this.shortfall = shortfall;
  }
}

/** If `use` touches a field that was not read, it starts again with that input unread. Other users keep the input. */
export function aroundUnreadFields<T>(inputs: Inputs, use: (inputs: Inputs) => T): T {
  try {
    return use(inputs);
  } catch (error) {
    if (!(error instanceof UnreadField)) throw error;
    const lacking = Object.entries(inputs).filter(([, { input, items }]) => input === error.input && items.length > 0);
    if (lacking.length === 0) throw error;
    const dropped = lacking.map(([id]) => [id, unread(error.input, error.shortfall)]);
    return aroundUnreadFields({ ...inputs, ...Object.fromEntries(dropped) }, use);
  }
}

/** For an input that is worked out from others. */
export function orUnread<T>(input: string, reading: Promise<Reading<T>>): Promise<Reading<T>> {
  return reading.catch((error: unknown) => {
    if (error instanceof UnreadField) return unread<T>(input, error.shortfall);
    throw error;
  });
}
