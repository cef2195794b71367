import fc from "fast-check";
import { expect, it } from "vitest";
import { pods } from "../../src/cluster/inputs/pods.ts";
import { Siblings } from "../../src/sources/informers/shared-parts.ts";
import { Cluster } from "../fixtures/cluster.ts";

const replicas = () =>
  new Cluster().addApp("shop/web", ["worker-0", "worker-1", "worker-2"]).pods.map((pod) => pods.schema.parse(pod));

it("gives a new replica its sibling's parts, and lets go of a sibling that is gone", () => {
  const [first, second, third] = replicas();
  const siblings = new Siblings([first]);
  expect(siblings.adopt(second, undefined).spec.containers).toBe(first.spec.containers);
  siblings.forget(first);
  expect(siblings.adopt(third, undefined).spec.containers).not.toBe(first.spec.containers);
});

it("changes neither the object nor the one that it shares with", () => {
  const [pod] = replicas();
  // Few keys and values, so that the two are often alike.
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(undefined, "", 0),
      fc.array(tie("tree"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("0", "a", "constructor"), tie("tree"), { noNullPrototype: true }),
    ),
  }));
  fc.assert(
    fc.property(tree, tree, (earlier, later) => {
      const before = JSON.stringify([earlier, later]);
      const { spec } = new Siblings().adopt({ ...pod, spec: later }, { ...pod, spec: earlier });
      expect([JSON.stringify([earlier, later]), JSON.stringify([earlier, spec])]).toEqual([before, before]);
    }),
    { numRuns: 1000 },
  );
});
