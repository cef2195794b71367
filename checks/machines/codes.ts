import { code, type Observation } from "../../src/engine/codes.ts";

type PendingCsrs = { node: string | null; signer: string; requests: number; minutes: number | null };

export const codes = {
  "machines/rendered-config-gone": code<{ config: string; nodes: number }>({ shows: ["rendered-config-gone"] }),
  "machines/health-check-may-replace": code<{ timeoutSeconds: number; machines: number | null }>(),
  "machines/failed": code<{ reason: string | null; node: string | null }>({ symptomOf: ["node-not-ready"] }),
  "machines/certificate-pending": code<PendingCsrs>(),
};
export type Found = Observation<typeof codes>;
