import { code, type Observation } from "../../src/engine/codes.ts";

type Revisions = { currentRevision: number; targetRevision: number; latestRevision: number };
export type Figures = { minutes?: number | null; failures?: number; reason?: string };

const unsettled = code<{ operand: string; node: string } & Revisions & Figures>({
  shows: ["revision-unsettled", "operand-down"],
  symptomOf: ["node-not-ready", "static-pod-down"],
});

export const codes = {
  "static-pods/pod-missing": unsettled,
  "static-pods/revision-failed": unsettled,
  "static-pods/installer-failing": unsettled,
  "static-pods/revision-stuck": unsettled,
  "static-pods/rolling-out": unsettled,
};
export type Found = Observation<typeof codes>;
