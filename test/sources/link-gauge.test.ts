import { expect, it } from "vitest";
import { LinkGauge } from "../../src/sources/live/link-gauge.ts";

const page = 3.5e6;

it.each([
  ["far away", 300, [], false],
  ["near, at 1 Gbit/s", 20, [28, 28, 28], true],
  ["near, with a server that once pauses", 20, [28, 250, 28], true],
  ["near, at 50 Mbit/s", 20, [560], false],
  ["near, and slow only at first", 20, [560, ...Array(20).fill(1)], false],
])("a link that is %s", (_, firstReplyMs, waits, isFast) => {
  const gauge = new LinkGauge();
  expect(gauge.isFast).toBe(false);
  gauge.noteFirstReply(firstReplyMs);
  for (const waitedMs of waits) gauge.noteUncompressed(page, waitedMs);
  expect(gauge.isFast).toBe(isFast);
});
