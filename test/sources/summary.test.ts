import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { kubeletStats } from "../../src/cluster/inputs/kubelet.ts";
import { parseSummary } from "../../src/sources/live/summary.ts";

const sample = "../shared/captures/samples/kubelet-stats-summary.json";
if (!existsSync(sample)) console.warn(`SKIPPED: the test of a real kubelet's summary needs ${sample}.`);

const skimmed = (text) => kubeletStats.parse(parseSummary(Buffer.from(text)));
const parsed = (text) => kubeletStats.parse(JSON.parse(text));

const name = fc.stringMatching(/^[a-z][a-z0-9.-]{0,12}$/);
const filesystem = fc.record({ usedBytes: fc.nat(), availableBytes: fc.nat() }, { requiredKeys: [] });
const lookAlike = fc.constantFrom("pods", "podRef", '"podRef": {"name": "x"}', '"pods":', "ephemeral-storage", "}");
const pod = fc.record(
  {
    podRef: fc.record({ name, namespace: name }),
    volume: fc.array(fc.record({ name: lookAlike, pvcRef: fc.record({ name }) })),
    "ephemeral-storage": filesystem,
  },
  { requiredKeys: ["podRef"] },
);
const summary = fc.record({
  node: fc.record({ nodeName: name, systemContainers: fc.array(fc.record({ name: lookAlike })), fs: filesystem }),
  pods: fc.option(fc.array(pod)),
});

it("skims a summary to what parsing it whole would keep", () => {
  fc.assert(
    fc.property(
      summary,
      fc.constantFrom(0, 1),
      fc.constantFrom("none", "top", "pod"),
      ({ node, pods }, indent, reversed) => {
        const ordered = (value, level) =>
          level === reversed ? Object.fromEntries(Object.entries(value).reverse()) : value;
        const text = JSON.stringify(
          ordered({ node, pods: pods?.map((one) => ordered(one, "pod")) ?? null }, "top"),
          null,
          indent,
        );
        expect(skimmed(text)).toEqual(parsed(text));
      },
    ),
  );
});

it.skipIf(!existsSync(sample))("skims a real kubelet's summary, and leaves the rest unparsed", () => {
  const text = readFileSync(sample, "utf8");
  expect(skimmed(text)).toEqual(parsed(text));
  expect(Object.keys(parseSummary(Buffer.from(text)).pods[0])).toEqual(["podRef", "ephemeral-storage"]);
});

it("takes nothing from a summary that stops among its pods, or from a web page", () => {
  const text = JSON.stringify({ node: { nodeName: "a" }, pods: [{ podRef: { name: "b" }, volume: [{}] }] });
  const bodies = ["<html>", ...Array.from(text, (_, length) => text.slice(0, length))];
  expect(bodies.filter((body) => parseSummary(Buffer.from(body)) !== undefined)).toEqual([]);
});
