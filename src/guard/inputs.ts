import type { Check } from "../check/check.ts";
import type { InputId } from "../cluster/snapshot.ts";
import { rehearsalInputs } from "../rehearsal/scene.ts";

/** The guard needs these whichever checks are reported. */
const guardInputs: readonly InputId[] = [...rehearsalInputs, "clusterVersion", "infrastructure", "kubelets"];

/** What a watch keeps current in order to report these checks. */
export function watchedInputs(checks: readonly Check[]): Set<InputId> {
  return new Set([...guardInputs, ...checks.flatMap(({ unwatched, inputs }) => (unwatched ? [] : inputs))]);
}
