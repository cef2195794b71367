import { UserError } from "../../util/errors.ts";

const MiB = 2 ** 20;
const GiB = 2 ** 30;

/** docs/reference/saved-state.md lists these. */
export const defaultLimits = {
  unpackedBytes: 100 * GiB,
  entries: 1_000_000,
  /** One object, or a list without its items. */
  documentBytes: 64 * MiB,
  nesting: 100,
  aliasBytes: 16 * MiB,
  /** A tar.gz counts as two. */
  packings: 8,
  /** A zip is read from its end, so one that is not a file on disk must be held in memory. */
  heldZipBytes: GiB,
};
export type Limits = typeof defaultLimits;

function amount(bytes: number): string {
  if (bytes >= GiB) return `${bytes / GiB} GiB`;
  return bytes >= MiB ? `${bytes / MiB} MiB` : `${bytes} bytes`;
}

const giveLess = "Give only the part that holds the cluster's YAML and JSON.";
const notFromOc = "Check that it is the right file, and save it again with oc get -o json.";

const refusals: Record<keyof Limits, (limit: number) => string> = {
  unpackedBytes: (limit) => `takes the unpacked size past the limit of ${amount(limit)}. ${giveLess}`,
  entries: (limit) => `takes the number of files past the limit of ${limit}. ${giveLess}`,
  documentBytes: (limit) => `holds a document larger than the limit of ${amount(limit)}. ${notFromOc}`,
  nesting: (limit) => `is nested deeper than the limit of ${limit} levels. ${notFromOc}`,
  aliasBytes: (limit) => `has YAML aliases that expand past the limit of ${amount(limit)}. ${notFromOc}`,
  packings: (limit) => `is packed more times over than the limit of ${limit}. Unpack the outer archives first.`,
  heldZipBytes: (limit) =>
    `is a zip past the limit of ${amount(limit)} for one that is piped or packed. Save it as a file, and give that instead.`,
};

/** Holds one run to the limits. Passing one stops the run. */
export class Meter {
  readonly limits: Limits;
  readonly #totals = { unpackedBytes: 0, entries: 0, aliasBytes: 0 };

  constructor(limits: Limits = defaultLimits) {
    this.limits = limits;
  }

  /** Refuses an amount that would not fit in what is left. */
  check(limit: keyof Limits, wanted: number, file: string): void {
    const totals: Partial<Limits> = this.#totals;
    if ((totals[limit] ?? 0) + wanted > this.limits[limit]) throw this.refusal(limit, file);
  }

  spend(limit: "unpackedBytes" | "entries" | "aliasBytes", used: number, file: string): void {
    this.check(limit, used, file);
    this.#totals[limit] += used;
  }

  refusal(limit: keyof Limits, file: string): UserError {
    return new UserError(`${file} ${refusals[limit](this.limits[limit])}`);
  }
}
