import fc from "fast-check";
import { expect, it } from "vitest";
import { PodCounts } from "../../src/rehearsal/simulation/pod-counts.ts";
import { domainsOf, Topology } from "../../src/rehearsal/simulation/topology.ts";

const zoneOf = ({ node }) => node.object.metadata.labels.zone;
const hosts = Array.from({ length: 40 }, (_, index) => ({
  node: { index, object: { metadata: { labels: index % 7 ? { zone: `${index % 25}` } : {} } } },
}));
const step = fc.tuple(fc.constantFrom("add", "remove", "cordon", "ask"), fc.constantFrom(...hosts));

it("keeps counts that agree with a count by hand, as pods move and nodes stop and start counting", () => {
  fc.assert(
    fc.property(fc.array(step, { minLength: 100, maxLength: 300 }), fc.integer({ min: 20, max: 30 }), (steps, from) => {
      const [counts, cordoned, changed] = [new PodCounts(), new Set(), []];
      const rules = [() => true, (host) => !cordoned.has(host)];
      const asked = rules.map((rule) => [rule, new Topology(hosts, domainsOf(hosts, "zone"), { counts: rule })]);
      for (const host of hosts.slice(from)) counts.add(host, 1);
      for (const [action, host] of steps) {
        if (action === "add") counts.add(host, 1);
        if (action === "remove" && counts.byHost.has(host)) counts.add(host, -1);
        if (action === "cordon") {
          if (!cordoned.delete(host)) cordoned.add(host);
          changed.push(host);
        }
        if (action !== "ask") continue;
        for (const [rule, topology] of asked) {
          const counted = hosts.filter((one) => zoneOf(one) && rule(one));
          const podsBeside = (one) =>
            counted.reduce(
              (sum, other) => sum + (zoneOf(other) === zoneOf(one) ? (counts.byHost.get(other) ?? 0) : 0),
              0,
            );
          const domains = counts.byDomain(topology.catchUp(changed));
          expect(hosts.map((one) => domains.get(topology.domainOf(one)) ?? 0)).toEqual(hosts.map(podsBeside));
          expect([...domains.values()]).not.toContain(0);
          expect(topology.size).toBe(new Set(counted.map(zoneOf)).size);
        }
      }
    }),
    { numRuns: 20 },
  );
});
