import { code, type Observation } from "../../src/engine/codes.ts";
import { eachComplaint } from "../../src/engine/subjects.ts";

type BetweenHops = { hop: number; betweenHops: true } & ({ gate: string } | { preparedFor: string | null });

export const codes = {
  "update-path/not-offered": code<{ channel: string; offered: string[] }>({ acceptedBy: "--allow-explicit-upgrade" }),
  "update-path/not-a-predecessor": code<{ hop?: 2; previous: string[] }>({ noWay: true }),
  "update-path/risk": code<{ risk: string; url: string; recommended: string | null }>({
    acceptedBy: "--allow-not-recommended",
  }),
  "update-path/rollback": code<{ from: string; to: string; previous: string | null }>({ noWay: true }),
  "update-path/too-far": code<{ from: string; to: string }>({ noWay: true }),
  "update-path/image-by-tag": code<{ image: string }>({ acceptedBy: "--force" }),
  "update-path/not-upgradeable": code<{ reason: string }>(),
  "update-path/operator-not-upgradeable": code<{ reason: string }>({
    symptomOf: ["pool-degraded", "addon-limit"],
    parts: eachComplaint("Upgradeable"),
  }),
  "update-path/minor-updates-held": code<{ reason: string }>(),
  "update-path/admin-ack-required": code<{ gate: string }>(),
  "update-path/admin-gates-broken": code<{ gate?: string }>(),
  "update-path/overrides": code<{ overrides: string[] }>(),
  "update-path/wrong-hops": code<{ via: string; to: string }>({ noWay: true }),
  "update-path/wrong-image": code<{ hop: 2; named: string | null; found: string }>({ noWay: true }),
  "update-path/gate-between-hops": code<BetweenHops>({ betweenHops: true }),
};
export type Found = Observation<typeof codes>;
