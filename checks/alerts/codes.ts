import { code, type Observation } from "../../src/engine/codes.ts";

interface Firing {
  alert: string;
  alertSeverity: string | null;
  minutes: number | null;
  instances: number;
  mounts?: string[];
  description: string;
}

export const codes = {
  "alerts/critical": code<Firing>(),
  "alerts/update-risk": code<Firing>(),
  "alerts/application": code<Firing>(),
};
export type Found = Observation<typeof codes>;
