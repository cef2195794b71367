import { code, type Observation } from "../../src/engine/codes.ts";

export type Lasting = { condition: string; status: string; reason: string; minutes: number | null };

export const codes = {
  "nodes/not-ready": code<Lasting>({
    shows: ["node-not-ready", "node-failing", "node-unavailable"],
    symptomOf: ["client-csr-pending"],
  }),
  "nodes/disk-pressure": code<Lasting>({
    shows: ["node-failing", "node-unavailable", "node-pressure", "disk-full"],
    symptomOf: ["past-eviction-threshold"],
  }),
  "nodes/pressure": code<Lasting>({ shows: ["node-pressure"] }),
  "nodes/cordoned": code<{ unschedulable: true }>({ shows: ["node-cordoned", "node-unavailable"] }),
  "nodes/degraded": code<{ state: string; reason: string; currentConfig: string; desiredConfig: string }>({
    shows: ["node-degraded", "node-unavailable"],
    symptomOf: ["rendered-config-gone"],
  }),
  "nodes/update-stuck": code<{ minutes: number | null; step: string }>({
    symptomOf: ["drain-stalled", "node-failing"],
  }),
  "nodes/kubelet-skew": code<{ kubeletVersions: string[]; oldestSupported: string }>(),
};
export type Found = Observation<typeof codes>;
