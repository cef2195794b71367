// Apart from the grants themselves, so that --help loads no schema.

/** The grants that go beyond `read`. */
export const extraGrantIds = ["node-proxy", "monitoring", "pull-secret", "machine-configs", "pause", "probe"] as const;
export type ExtraGrantId = (typeof extraGrantIds)[number];
