// What the checks of `verify` share. Each is made anew for a run, with the earlier state that it compares with.

import type { Reading } from "../../src/cluster/reading.ts";
import type { InputId, Inputs } from "../../src/cluster/snapshot.ts";
import { type Check, type Context, needs, type Outcome } from "../../src/engine/check.ts";
import type { Codes, Observation } from "../../src/engine/codes.ts";
import type { Inventory, InventoryInput } from "../../src/platform/inventory/inventory.ts";
import type { Gap, ObjectRef, Severity } from "../../src/report/report.ts";

export interface Expectation {
  before?: Inventory;
  /** What --to or --to-image says that the cluster should run. */
  release?: { version?: string; image?: string };
  /** For a watch, which answers only for what changed under its eyes. */
  regressionsOnly?: true;
}

export interface VerifyCheck extends Pick<Check, "id" | "inputs"> {
  expecting(expectation: Expectation): Check;
}

type Definition<Id extends InputId, Declared extends Codes, Given> = Omit<Check<Id>, "run" | "codes"> & {
  codes: Declared;
  run(inputs: Pick<Inputs, Id>, context: Context & Given): Outcome<Observation<NoInfer<Declared>> | undefined>;
};

export function defineVerifyCheck<Id extends InputId, Declared extends Codes>(
  check: Definition<Id, Declared, Expectation>,
): VerifyCheck {
  const expecting = (expectation: Expectation): Check => ({
    ...check,
    run: (inputs, context) => check.run(inputs, { ...context, ...expectation }),
  });
  return { ...check, expecting };
}

/** Without an earlier state it is skipped, and reads nothing. */
export function defineComparison<Id extends InputId, Declared extends Codes>(
  check: Definition<Id, Declared, Expectation & { before: Inventory }>,
): VerifyCheck {
  const expecting = ({ before, ...rest }: Expectation): Check =>
    before
      ? { ...check, run: (inputs, context) => check.run(inputs, { ...context, ...rest, before }) }
      : { ...check, inputs: [], run: () => ({ skipped: "not compared: it needs --before" }) };
  return { ...check, expecting };
}

/** The gap in an input that others can stand in for. A read that was refused or failed always counts. */
export function neededIf(isNeeded: boolean, reading: Reading<unknown>): Gap[] {
  return needs(reading).map((gap) => ({ ...gap, decisive: isNeeded || reading.shortfall?.failed === true }));
}

/** The same for the earlier state, which no later run can read again. */
export function neededBefore(before: Inventory, id: InventoryInput, isNeeded = true): Gap[] {
  return neededIf(isNeeded, before.read[id]).map(({ input, reason, decisive }) => ({
    input,
    reason: `before the update, ${reason}`,
    remedy: "Give --before a fuller state of that time. Before the next update: oc upgrade-preflight capture before.gz",
    decisive,
  }));
}

/** From `namespace/name`. */
export function refAt(kind: string, qualified: string): Required<ObjectRef> {
  const [namespace = "", name = ""] = qualified.split("/");
  return { kind, namespace, name };
}

/** `whole` if nothing was found and all was read. `troubles` follows a count. */
export function summaryOf(
  findings: readonly { severity: Severity }[],
  gaps: readonly Gap[],
  words: { whole: string; among: string; troubles: string },
): string {
  const alarms = findings.filter(({ severity }) => severity !== "note").length;
  if (alarms > 0) return `${alarms} of ${words.among} ${words.troubles}`;
  return gaps.some(({ decisive }) => decisive) ? "not all could be read" : words.whole;
}
