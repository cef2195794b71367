// A read that the API server failed to answer is chance, and the next run may see a blocker in it.
// So it is decisive for every check that reads that input, however little the check says that it needed it.

import { nameOf } from "../cluster/meta.ts";
import type { Shortfall } from "../cluster/reading.ts";
import type { InputId, Inputs } from "../cluster/snapshot.ts";
import { badCondition, isInFlight } from "../platform/nodes/nodes.ts";
import type { Gap } from "../report/report.ts";
import { withoutCredentials } from "../util/credentials.ts";
import { listOf } from "../util/wording.ts";
import type { Check } from "./check.ts";
import type { RawGap } from "./fixes.ts";

/** These reach every check through its context. */
const contextInputs: readonly InputId[] = ["clusterVersion", "infrastructure", "nodes"];

/** What `check` lost. An input of the context that none of the `chosen` checks reads itself counts for them all. */
export function lostReads(check: Check, chosen: readonly Check[], inputs: Inputs): RawGap[] {
  const unowned = contextInputs.filter((id) => !chosen.some((other) => other.inputs.includes(id)));
  return [...check.inputs, ...unowned]
    .flatMap((id) => shortfallsIn(id, inputs))
    .filter(({ transient }) => transient)
    .map(({ input, reason, remedy, endsInCommand }) => ({
      input,
      reason: withoutCredentials(reason),
      remedy,
      endsInCommand,
      decisive: true,
      transient: true,
    }));
}

/** Where the check has already said, in its own words, that it needed the input, that gap stands for the loss. */
export function withLostReads(gaps: readonly Gap[], lost: readonly Gap[]): Gap[] {
  const all = [...gaps];
  for (const loss of lost) {
    const ofInput = all.filter(({ input }) => input === loss.input);
    const own = ofInput.find(({ reason }) => reason === loss.reason) ?? ofInput.find(({ decisive }) => decisive);
    if (own) all[all.indexOf(own)] = { ...own, decisive: true, transient: true };
    else all.push(loss);
  }
  return all.sort((a, b) => Number(b.decisive) - Number(a.decisive));
}

function shortfallsIn(id: InputId, inputs: Inputs): (Shortfall & { input: string })[] {
  const { input, shortfall } = inputs[id];
  const own = shortfall ? [{ input, ...shortfall }] : [];
  if (id === "kubelets") return [...own, ...lostKubelets(inputs)];
  if (id === "payload" || id === "secondHopPayload")
    return [...own, ...inputs[id].items.flatMap(({ unreadSettings }) => unreadSettings)];
  return own;
}

/** The API server answers 5xx for a node that is rebooting or down too, and that is the cluster's state. */
function lostKubelets({ kubelets, nodes }: Inputs): (Shortfall & { input: string })[] {
  const up = new Set(nodes.items.filter((node) => !isInFlight(node) && !badCondition(node, "Ready")).map(nameOf));
  const lost = kubelets.items.filter(({ node, shortfall }) => shortfall?.transient && up.has(node));
  const shortfall = lost[0]?.shortfall;
  if (!shortfall) return [];
  const names = lost.map(({ node }) => node);
  return [{ input: kubelets.input, ...shortfall, reason: `${shortfall.reason}, for ${listOf(names, 3)}` }];
}
