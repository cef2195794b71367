import { code, type Observation } from "../../src/engine/codes.ts";

/** `liftedBy` is the catalog's channel whose head shows a limit high enough. */
type Limit = { hop: number; maxOpenShiftVersion: string; installPlan: string | null; liftedBy: string | null };
type Lasting = { reason: string; minutes: number | null };

export const codes = {
  "addons/version-limit": code<Limit | { hop: number; bundle: string }>({ shows: ["addon-limit"] }),
  "addons/invalid-limit": code<Pick<Limit, "hop" | "installPlan">>({ shows: ["addon-limit"] }),
  "addons/upgrade-between-hops": code<Limit & { betweenHops: true }>({ betweenHops: true }),
  "addons/catalog-pinned": code<{ hop: number; minor: string }>(),
  "addons/catalog-retired": code<{ hop: number }>(),
  "addons/install-failed": code<Lasting & ({ phase: string } | { condition: string })>(),
  "addons/subscription-broken": code<Lasting & { condition: string }>(),
};
export type Found = Observation<typeof codes>;
