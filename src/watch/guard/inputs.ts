import type { InputId } from "../../cluster/snapshot.ts";
import type { Check } from "../../engine/check.ts";
import { imageInputs } from "../../platform/images/pulls.ts";
import { ownershipInputs } from "../../platform/ownership/owners.ts";
import { rehearsalInputs } from "../../rehearsal/model/model.ts";

/** The guard needs these whichever checks are reported. */
const guardInputs: readonly InputId[] = [...rehearsalInputs, "clusterVersion", "infrastructure", "kubelets"];

/** What a watch keeps current in order to report these checks. */
export function watchedInputs(checks: readonly Check[]): Set<InputId> {
  const all = new Set([...guardInputs, ...checks.flatMap(({ unwatched, inputs }) => (unwatched ? [] : inputs))]);
  // An older role may not watch these, and the rehearsal does without them.
  for (const id of [...imageInputs, ...ownershipInputs, "endpointSlices" as const]) all.delete(id);
  return all;
}
