// A check declares each code that it can report, with the type of its evidence and its links to causes.
import type { Finding, ObjectRef } from "../report/report.ts";
import type { Links } from "./faults.ts";
import type { Remedy } from "./fixes.ts";

export interface Code<Evidence extends object = object> extends Links {
  /** Never set: it only carries the type. */
  readonly evidence?: Evidence;
}

export type Codes = Readonly<Record<string, Code>>;

/** In any evidence, `minutes` is how long the trouble has lasted. */
export type Timed = { minutes?: number | null };

export function code<Evidence extends object & Timed>(links: Links = {}): Code<Evidence> {
  return links;
}

type EvidenceOf<Declared extends Code> = NonNullable<Declared["evidence"]>;

/** A finding before the runner gives it an id. */
export type Observation<Declared extends Codes = Codes> = {
  [Id in keyof Declared & string]: Pick<Finding, "severity" | "message" | "reminder"> & {
    code: Id;
    objects: [ObjectRef, ...ObjectRef[]];
    remedy: Remedy;
    evidence: EvidenceOf<Declared[Id]>;
    /** Tells apart findings that share a code and a first object: a risk, a gate, a mount. */
    qualifier?: string;
    /** Each one that is given here replaces its code's. */
    links?: Links;
    /** What it stands in front of. These are reported once it is waived. */
    behind?: readonly Observation[];
  };
}[keyof Declared & string];

/** The first that was found, with the others behind it. */
export function firstOf<Found extends Observation>(...candidates: (Found | undefined)[]): Found | undefined {
  const [first, ...others] = candidates.filter((found) => found !== undefined);
  return first && others.length > 0 ? { ...first, behind: [...(first.behind ?? []), ...others] } : first;
}

/** A filter for the findings that have one of these codes, which gives their evidence its declared type back. */
export function withCode<Declared extends Codes, Id extends keyof Declared & string>(
  _declared: Declared,
  ...ids: Id[]
): <Found extends { code: string }>(finding: Found) => finding is Found & Observation<Pick<Declared, Id>> {
  return (finding): finding is typeof finding & Observation<Pick<Declared, Id>> => ids.includes(finding.code as Id);
}
