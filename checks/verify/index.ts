import type { InputId } from "../../src/cluster/snapshot.ts";
import type { Check } from "../../src/engine/check.ts";
import { addonsCheck } from "./addons.ts";
import { alertsCheck } from "./alerts.ts";
import { budgetsCheck } from "./budgets.ts";
import type { Expectation } from "./define.ts";
import { healthChecksCheck } from "./health-checks.ts";
import { nodesCheck } from "./nodes.ts";
import { operatorsCheck } from "./operators.ts";
import { poolsCheck } from "./pools.ts";
import { servicesCheck } from "./services.ts";
import { versionCheck } from "./version.ts";
import { volumesCheck } from "./volumes.ts";
import { workloadsCheck } from "./workloads.ts";

/** A watch has judged these itself, and ends before anyone has had the time to unpause. */
const ofTheUpdate = [versionCheck, operatorsCheck, poolsCheck, healthChecksCheck];
const ofWhatWorked = [nodesCheck, workloadsCheck, servicesCheck, volumesCheck, addonsCheck, budgetsCheck, alertsCheck];

/** In the order of the report. */
export function verifyChecks(expectation: Expectation = {}): Check[] {
  return [...(expectation.regressionsOnly ? [] : ofTheUpdate), ...ofWhatWorked].map((check) =>
    check.expecting(expectation),
  );
}

/** All that these checks read, on either side of an update. */
export function verifyInputs(isChosen: (id: string) => boolean = () => true): Set<InputId> {
  return new Set([...ofTheUpdate, ...ofWhatWorked].flatMap(({ id, inputs }) => (isChosen(id) ? inputs : [])));
}
