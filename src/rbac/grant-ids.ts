// Apart from the grants themselves, so that --help loads no schema.

/** The grants that go beyond `read`. */
export const extraGrantIds = [
  "node-proxy",
  "monitoring",
  "pull-secret",
  "machine-configs",
  "routes",
  "pause",
  "probe",
] as const;
/** Too wide for `all`: it is printed only when it is named. */
export const namedGrantIds = ["workload-secrets"] as const;
export const grantIds = [...extraGrantIds, ...namedGrantIds];
export type ExtraGrantId = (typeof grantIds)[number];
