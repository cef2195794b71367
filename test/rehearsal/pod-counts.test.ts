import fc from "fast-check";
import { expect, it } from "vitest";
import { PodCounts } from "../../src/rehearsal/simulation/pod-counts.ts";

const hosts = Array.from({ length: 40 }, (_, index) => ({
  node: { object: { metadata: { labels: index % 7 ? { zone: `${index % 5}` } : {} } } },
}));
const step = fc.tuple(fc.constantFrom("add", "remove", "cordon", "ask"), fc.constantFrom(...hosts));

it("keeps counts that agree with a fresh count, as pods move and nodes stop counting", () => {
  fc.assert(
    fc.property(fc.array(step, { minLength: 100, maxLength: 300 }), (steps) => {
      const [counts, cordoned] = [new PodCounts(), new Set()];
      for (const host of hosts.slice(20)) counts.add(host, 1);
      for (const [action, host] of steps) {
        if (action === "add") counts.add(host, 1);
        if (action === "remove" && counts.byHost.has(host)) counts.add(host, -1);
        if (action === "cordon" && cordoned.size < 4) cordoned.add(host);
        if (action !== "ask") continue;
        const rule = { key: "zone uncordoned", version: cordoned.size, counts: (one) => !cordoned.has(one) };
        const fresh = new PodCounts();
        for (const [one, amount] of counts.byHost) fresh.add(one, amount);
        for (const asked of [rule, undefined])
          expect(counts.byDomain("zone", asked)).toEqual(fresh.byDomain("zone", asked));
      }
    }),
    { numRuns: 20 },
  );
});
