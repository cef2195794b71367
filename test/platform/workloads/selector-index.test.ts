import fc from "fast-check";
import { expect, it } from "vitest";
import { SelectorIndex } from "../../../src/platform/workloads/selector-index.ts";
import { selects } from "../../../src/platform/workloads/selectors.ts";

const [key, value] = [fc.constantFrom("a", "b", "c"), fc.constantFrom("x", "y", "")];
const labels = fc.dictionary(key, value);
const operator = fc.constantFrom("In", "NotIn", "Exists", "DoesNotExist");
const selector = fc.record({
  matchLabels: fc.dictionary(key, value, { maxKeys: 1 }),
  matchExpressions: fc.array(fc.record({ key, operator, values: fc.array(value, { maxLength: 3 }) }), { maxLength: 2 }),
});

it("finds each selector that matches, once", () => {
  fc.assert(
    fc.property(fc.array(selector), labels, (selectors, own) => {
      const index = new SelectorIndex();
      for (const [position, one] of selectors.entries()) index.add("shop", one, position);
      const matching = [...selectors.keys()].filter((position) => selects(selectors[position], own));
      expect(index.matching("shop", own).toSorted((a, b) => a - b)).toEqual(matching);
    }),
    { numRuns: 500 },
  );
});
