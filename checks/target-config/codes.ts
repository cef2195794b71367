import { code, type Observation } from "../../src/engine/codes.ts";

/** `hop` is 2 for the second hop of --via. */
export type Origin = { hop: number; source: string };

export const codes = {
  "target-config/runc": code<Origin & { pools: string[] }>(),
  "target-config/old-cpu": code<Origin>(),
  "target-config/os-image-overridden": code<Origin & { machineConfigs: string[] }>(),
  "target-config/master-label": code<Origin & { label: string }>(),
  "target-config/stale-finalizer": code<Origin & { finalizer: string }>(),
  "target-config/short-image-names": code<Origin & { images: string[] }>(),
  "target-config/ipsec-paused-pool": code<Origin>(),
  "target-config/stored-version-dropped": code<Origin & { versions: string[] }>(),
  "target-config/old-stored-version": code<Origin & { versions: string[] }>(),
};
export type Found = Observation<typeof codes>;
