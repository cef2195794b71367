import { code, type Observation } from "../../src/engine/codes.ts";

type Limit = { maxOpenShiftVersion: string; installPlan: string | null };
type Lasting = { reason: string; minutes: number | null };

export const codes = {
  "addons/version-limit": code<Limit | { bundle: string }>({ shows: ["addon-limit"] }),
  "addons/invalid-limit": code<Pick<Limit, "installPlan">>({ shows: ["addon-limit"] }),
  "addons/upgrade-between-hops": code<Limit & { hop: 2; betweenHops: true }>({ betweenHops: true }),
  "addons/install-failed": code<Lasting & ({ phase: string } | { condition: string })>(),
  "addons/subscription-broken": code<Lasting & { condition: string }>(),
};
export type Found = Observation<typeof codes>;
