import { code, type Observation } from "../../src/engine/codes.ts";

/** It explains the pods that it already keeps from starting. */
const cause = { shows: ["pod-held-back"] } as const;

export const codes = {
  "admission/quota": code<{ resource: string; workloads: number }>(cause),
  "admission/limit-range": code<{ rule: string; resource: string; workloads: number }>(cause),
  "admission/scc-refuses": code<{ fields: string[]; workloads: number }>(cause),
  "admission/scc-changes": code<{ priority: number; displaces: string[]; grantedBy: string[]; workloads: number }>(),
  "admission/node-selector": code<{ labels: string[]; workloads: number }>(cause),
  "admission/surge": code<{ heldBy: string[]; needs: string }>(cause),
  "admission/no-node": code<{ replicas: number | null }>(cause),
};
export type Found = Observation<typeof codes>;
