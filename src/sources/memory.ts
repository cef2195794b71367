// Keeps the peak of a run on a large cluster near what it holds.
import { setFlagsFromString } from "node:v8";

/**
 * V8 lets its heap grow to four times what is alive, and each rehearsal leaves a model behind. Small clusters do
 * without this, since V8 refuses the code cache once a flag has changed.
 */
export function limitHeapGrowth(nodeCount: number): void {
  if (nodeCount >= 100) setFlagsFromString(`--heap-growing-percent=${nodeCount >= 1000 ? 25 : 50}`);
}

/** Larger than the pool that Node cuts small buffers from. */
const leastBytes = 128 * 1024;

/**
 * Frees a large buffer that nothing will read again, where Node can (from 21). Left to the collector, a large cluster's
 * pages pile up, and set off a full collection every 64 MB.
 */
export function discard({ buffer }: Buffer): void {
  const memory: ArrayBufferLike & { transfer?(length: number): unknown } = buffer;
  if (memory.byteLength >= leastBytes) memory.transfer?.(0);
}
