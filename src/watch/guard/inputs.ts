import type { InputId } from "../../cluster/snapshot.ts";
import type { Check } from "../../engine/check.ts";
import { rehearsalInputs } from "../../rehearsal/model/model.ts";

/** The guard needs these whichever checks are reported. */
const guardInputs: readonly InputId[] = [...rehearsalInputs, "clusterVersion", "infrastructure", "kubelets"];

/** What a watch keeps current in order to report these checks. */
export function watchedInputs(checks: readonly Check[]): Set<InputId> {
  return new Set([...guardInputs, ...checks.flatMap(({ unwatched, inputs }) => (unwatched ? [] : inputs))]);
}
