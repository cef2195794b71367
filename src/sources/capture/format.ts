// The lines of a capture: a header, sections that each count their items, and an end. See docs/reference/capture.md.
import * as z from "zod";
import type { EtcdInfo } from "../../cluster/inputs/etcd-info.ts";
import { kubeletConfig, kubeletStats } from "../../cluster/inputs/kubelet.ts";
import { shortfall } from "../../cluster/reading.ts";

const words = z.array(z.string());

export const header = z.object({
  format: z.string(),
  version: z.int().positive(),
  writtenBy: z.string(),
  observedAt: z.iso.datetime(),
  /** What the flags named. */
  target: z.object({
    version: z.string().optional(),
    image: z.string().optional(),
    latest: z.boolean().optional(),
    via: z.string().optional(),
    pools: words.optional(),
  }),
  assumptions: words,
});
export type Header = z.output<typeof header>;

/** What was asked of the API server. */
export const request = z.object({
  group: z.string(),
  version: z.string(),
  plural: z.string(),
  name: z.string().optional(),
  namespaces: words.readonly().optional(),
  fieldSelector: z.string().optional(),
  labelSelector: z.string().optional(),
});
export type Request = z.output<typeof request>;

/** A section with none of `resource`, `feed` and `release` is known by its `input` alone. */
export const sectionHead = z.object({
  input: z.string(),
  resource: request.optional(),
  /** The path that Prometheus was asked, with its query. */
  feed: z.string().optional(),
  /** Not `whole` if only the release's own description was looked for. */
  release: z.object({ image: z.string(), whole: z.boolean(), nodesReachSources: z.boolean().optional() }).optional(),
  shortfall: shortfall.optional(),
  namespaces: words.readonly().optional(),
  assumedComplete: z.literal(true).optional(),
  absent: z.literal(true).optional(),
  fields: words,
  items: z.int().nonnegative(),
});
export type SectionHead = z.output<typeof sectionHead>;

export const end = z.object({ end: z.literal(true), sections: z.int() });

export const savedKubelet = z.object({
  node: z.string(),
  stats: kubeletStats.optional(),
  config: kubeletConfig.optional(),
  refusedWith: z.number().optional(),
  shortfall: shortfall.optional(),
});

export const savedEtcdInfo: z.ZodType<EtcdInfo> = z.object({
  members: z.array(z.object({ name: z.string(), state: z.enum(["is healthy", "is unhealthy", "has not started"]) })),
  alarms: z.array(z.object({ member: z.string(), alarm: z.string() })),
});
