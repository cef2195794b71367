import { expect, it } from "vitest";
import { configSchema } from "../../src/config/schema.ts";
import { plugin } from "../fixtures/plugin.ts";

it.concurrent.each([
  ["--until 2020-01-01T05:00Z", "--until is in the past"],
  ["--soak 30", "with its unit"],
])("--watch %s is refused in one line", async (line, cause) => {
  const { code, stderr } = await plugin(["--watch", ...line.split(" ")]);
  expect([code, stderr.trim().split("\n")]).toEqual([1, [expect.stringContaining(cause)]]);
});

it("takes a window and a soak from the config file, but no leave to write", () => {
  const read = (guard) => configSchema.safeParse({ guard }).data?.guard;
  expect(read({ until: "05:00", soak: "30m" })).toEqual({ until: "05:00", soak: 1_800_000 });
  for (const guard of [{ until: "dawn" }, { until: 300 }, { soak: 30 }, { autoPause: true }])
    expect(read(guard)).toBeUndefined();
});
