// Every check's fixes pass through here, so that none changes an object that would be set back.
import { findNamed, nameOf } from "../cluster/meta.ts";
import { covers } from "../cluster/reading.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import { cordonHold, pauseHold } from "../platform/ownership/holds.ts";
import { type Owner, Owners } from "../platform/ownership/owners.ts";
import { groupBy } from "../util/collections.ts";
import { ref } from "./check.ts";
import { asClause, type Change, manual, ocOn, type Proposal, type Remedy } from "./fixes.ts";

const fieldOf = ({ path }: Change): string => path.join(".");

export function whereOwned(inputs: Inputs): (remedy: Remedy) => Remedy {
  const owners = new Owners(inputs);
  const ownerOf = ({ changes = [] }: Proposal): Owner | undefined =>
    changes.map((change) => undoerOf(change, owners)).find(Boolean);

  return (remedy) => {
    if (typeof remedy === "string") return remedy;
    const fixes = remedy.map((fix) => withoutHeld(throughAutoscaler(fix, inputs), inputs));
    const byPlace = groupBy(fixes, (fix) => ownerOf(fix)?.place ?? fix);
    return [...byPlace.values()].map((alike) => {
      const owner = ownerOf(alike[0]);
      return owner ? inOwner(alike, owner) : alike[0];
    });
  };
}

/** A workload that is at zero against its source was stopped by hand, and starting it only restores that source. */
function undoerOf(change: Change, owners: Owners): Owner | undefined {
  const owner = owners.of(change.object);
  return fieldOf(change) === "spec.replicas" && change.seen === 0 && !owner?.command ? undefined : owner;
}

/** Of several changes to one object only the smallest is named, since none of them can be tried from here. */
function inOwner(fixes: readonly Proposal[], { place, command }: Owner): Proposal {
  const byObject = groupBy(fixes, ({ changes = [] }) => JSON.stringify(changes[0]?.object));
  const clauses = [...byObject.values()].map(([{ title, changes = [] }], index) => {
    const values = changes.map(
      ({ path, wanted }) =>
        `${wanted === null ? "no " : ""}${path.at(-1)}${wanted === null ? "" : `: ${JSON.stringify(wanted)}`}`,
    );
    return `${index === 0 ? title : asClause(title)} (${values.join(", ")})`;
  });
  const title = `${clauses.join(", or ")}. Do it in ${place}, since a direct change would be undone`;
  return command ? manual(title, command) : manual(title);
}

/** An autoscaler takes an added replica away again. It leaves alone a workload that is scaled to zero. */
function throughAutoscaler(fix: Proposal, { podAutoscalers }: Inputs): Proposal {
  const scaling = fix.changes?.find((change) => fieldOf(change) === "spec.replicas" && change.seen !== 0);
  if (typeof scaling?.wanted !== "number") return fix;
  const { object: workload, wanted } = scaling;
  const autoscaler = podAutoscalers.items.find(
    ({ metadata, spec: { scaleTargetRef: target } }) =>
      metadata.namespace === workload.namespace && target.kind === workload.kind && target.name === workload.name,
  );
  if (!autoscaler) {
    if (covers(podAutoscalers, workload.namespace)) return fix;
    return { ...fix, title: `${fix.title}, unless an autoscaler sets them`, risk: "manual" };
  }
  const object = ref("HorizontalPodAutoscaler", autoscaler);
  const raised = (["minReplicas", "maxReplicas"] as const)
    .map((field): Change => ({ object, path: ["spec", field], seen: autoscaler.spec[field] ?? null, wanted }))
    .filter(({ seen }) => Number(seen) < wanted);
  if (raised.length === 0)
    return manual(
      `Find out why HorizontalPodAutoscaler ${nameOf(autoscaler)} keeps fewer than its minReplicas`,
      ocOn("describe", object),
    );
  return {
    ...fix,
    title: `${fix.title}, through HorizontalPodAutoscaler ${nameOf(autoscaler)}`,
    changes: [...(fix.changes ?? []).filter((change) => change !== scaling), ...raised],
    effects: [scaling],
  };
}

/** Even a cordon or a pause that no controller holds was somebody's decision. */
function withoutHeld(fix: Proposal, { nodes, pools }: Inputs): Proposal {
  const lifts = (fix.changes ?? []).flatMap((change) => {
    const { object, wanted } = change;
    const lifted = wanted ? undefined : `${object.kind} ${fieldOf(change)}`;
    const node = lifted === "Node spec.unschedulable" && findNamed(nodes.items, object.name);
    const pool = lifted === "MachineConfigPool spec.paused" && findNamed(pools.items, object.name);
    if (node) return { change, hold: cordonHold(node) };
    return pool ? { change, hold: pauseHold(pool) } : [];
  });
  if (lifts.length === 0) return fix;
  const holds = lifts.flatMap(({ hold }) => hold ?? []);
  const [first] = holds;
  if (!first) return { ...fix, risk: "manual" };
  const changes = (fix.changes ?? []).filter((one) => !lifts.some(({ change, hold }) => hold && change === one));
  const rest = changes.length > 0 ? ["Lift the other cordons"] : [];
  const more = holds.length > 1 ? [`Controllers hold ${holds.length} of them`] : [];
  return { ...first, title: [...rest, ...more, first.title].join(". "), changes };
}
