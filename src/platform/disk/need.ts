// What an update adds to a node's disk.

export interface Range {
  low: number;
  high: number;
}

export interface DiskNeeds {
  master: Range;
  worker: Range;
}

/** One more release plus its OS, estimated from real nodes' image lists; not measured across an update. */
export const estimatedNeeds: DiskNeeds = { master: { low: 13e9, high: 16e9 }, worker: { low: 9e9, high: 12e9 } };

/** The part of the need that is staged outside the image store. */
export const osImageBytes = 2.62e9;

/** A real kubelet's image store held about 20,000 inodes per GB. */
export const inodesPerByte = 20_000 / 1e9;
