// Who paused a pool, and why.
import { heldAnnotation, type Pool } from "../../cluster/inputs/pools.ts";
import { nameOf } from "../../cluster/meta.ts";
import {
  type Causes,
  describeCauses,
  pauseAnnotationOf,
  recordOf,
  wasLastSetByGuard,
} from "../../cluster/pause-record.ts";
import { duration, excerpt, listOf } from "../../util/wording.ts";
import { oc } from "../oc.ts";

export interface PauseExplanation extends Causes {
  /** `person` used the `pause` command, perhaps on top of a guard's pause. `other` is any pause that is not the tool's. */
  by: "guard" | "person" | "other";
  /** Null if nothing that this release can read records it. */
  since: string | null;
  sentence: string;
  resumeCommand: string[];
}

export function resumeCommand(pool: string): string[] {
  return oc`upgrade-preflight resume ${pool}`;
}

/** For a pause that is not the tool's. */
export function unpauseCommand(pool: string): string[] {
  return oc`patch machineconfigpool ${pool} --type merge -p ${JSON.stringify({ spec: { paused: false } })}`;
}

/** Undefined if the pool is not paused. */
export function explainPause(pool: Pool): PauseExplanation | undefined {
  if (!pool.spec.paused) return undefined;
  const name = nameOf(pool);
  const annotation = pauseAnnotationOf(pool);
  // `oc get` leaves the managed fields out, so in saved state the annotation alone has to tell.
  if (!annotation || (pool.metadata.managedFields.length > 0 && !wasLastSetByGuard(pool))) {
    return {
      by: "other",
      since: null,
      causes: [],
      sentence: `The ${name} pool is paused.`,
      resumeCommand: unpauseCommand(name),
    };
  }
  const { time, causes = [], window, soak, people } = recordOf(pool) ?? {};
  const all = { causes, window, soak, people };
  const pause = { ...all, since: time ?? null, resumeCommand: resumeCommand(name) };
  if (annotation !== heldAnnotation) {
    const why = time ? `${at(time)}, for ${describeGuardCauses(all)}` : "";
    return { ...pause, by: "guard", sentence: `The guard paused the ${name} pool${why}, and it is still paused.` };
  }
  const reasons = people?.flatMap(({ reason }) => (reason ? `"${excerpt(reason)}"` : [])) ?? [];
  const why = reasons.length > 0 ? `: ${listOf(reasons)}` : "";
  const also = hasGuardCauses(all) ? ` The guard had paused it for ${describeGuardCauses(all)}.` : "";
  const sentence = `The ${name} pool was paused with the pause command${at(people?.[0]?.time)}${why}.${also}`;
  return { ...pause, by: "person", sentence };
}

/** How a pause for a window or a soak is meant to end, which is not by `resume`. */
export function plannedEndOf({ by, causes, window, soak }: PauseExplanation): string | undefined {
  if (by !== "guard" || causes.length > 0) return undefined;
  return window
    ? "A guard with a later --until goes on with it."
    : soak && "A guard with --auto-pause finishes the soak.";
}

function at(time: string | undefined): string {
  return time ? ` at ${toTheSecond(time)}` : "";
}

function toTheSecond(time: string): string {
  return excerpt(time, 40).replace(/\.\d+Z$/, "Z");
}

export function hasGuardCauses({ causes, window, soak }: Causes): boolean {
  return causes.length > 0 || window !== undefined || soak !== undefined;
}

/** To follow "for". */
export function describeGuardCauses({ causes, window, soak }: Causes): string {
  const planned = [
    ...(window ? [`the maintenance window ending at ${toTheSecond(window.until)}`] : []),
    ...(soak ? [`a ${duration(soak.seconds / 60)} soak of ${listOf(soak.nodes.map(({ name }) => name))}`] : []),
  ];
  return [...(causes.length > 0 || planned.length === 0 ? [describeCauses(causes)] : []), ...planned].join(", and ");
}
