import { code, type Observation } from "../../src/engine/codes.ts";

/** `hop` counts from 1: it is 2 for the second hop of --via. */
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
  "target-config/acknowledgement": code<Origin & { gate: string }>(),
  "target-config/network-type": code<Origin & { networkType: string }>(),
  "target-config/cgroup-v1": code<Origin>(),
  "target-config/rhel-workers": code<Origin>(),
  "target-config/vsphere-volumes": code<Origin & { gate: string }>(),
  "target-config/vsphere-driver": code<Origin>(),
  "target-config/sha1-routes": code<Origin & { gate: string }>(),
  "target-config/gateway-api-crds": code<Origin>(),
  "target-config/monitoring-config": code<Origin & { keys: string[] }>(),
  "target-config/image-policy-name": code<Origin>(),
  "target-config/boot-image-skew": code<Origin & { bootImage: string }>(),
  "target-config/selinux-conflicts": code<Origin>(),
  "target-config/haproxy-version": code<Origin>(),
  "target-config/manual-credentials": code<Origin & { preparedFor: string | null }>(),
  "target-config/gates-unknown": code<Origin & { lastKnown: string }>(),
};
export type Found = Observation<typeof codes>;
