import * as z from "zod";
import { flag, integer, list, measured, optional, struct, text, textMap } from "../fields.ts";
import type { Shortfall } from "../reading.ts";

const filesystem = struct({
  time: text,
  availableBytes: measured,
  capacityBytes: measured,
  usedBytes: measured,
  inodes: measured,
  inodesFree: measured,
  inodesUsed: measured,
});
export type FilesystemStats = z.output<typeof filesystem>;

/** The kubelet's `/stats/summary`. */
export const kubeletStats = z.object({
  node: z.object({ nodeName: text, fs: filesystem, runtime: struct({ imageFs: filesystem }) }),
  pods: list(
    z.object({
      podRef: struct({ namespace: text, name: text }),
      "ephemeral-storage": struct({ usedBytes: integer }),
    }),
  ),
});
export type KubeletStats = z.output<typeof kubeletStats>;

/** The kubelet's `/configz`. */
export const kubeletConfig = z.object({
  kubeletconfig: z.object({
    evictionHard: optional(textMap()),
    evictionSoft: textMap(),
    mergeDefaultEvictionSettings: flag,
    nodeStatusMaxImages: z.number().optional(),
  }),
});
export type KubeletConfig = z.output<typeof kubeletConfig>;

export interface Kubelet {
  node: string;
  stats?: KubeletStats;
  config?: KubeletConfig;
  /** Why either is missing. */
  shortfall?: Shortfall;
  /** The HTTP status that came instead, if one did. */
  refusedWith?: number;
}

export const kubeletInput = "nodes/proxy";
