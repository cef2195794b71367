import { expect, it } from "vitest";
import { renderManualText } from "../../src/render/text/manual.ts";

it("keeps only the words of a link to another page, and leaves other brackets alone", () => {
  const page = "Add one, [if it\ncan start](../reference/fixes.md#adding-a-replica). It says [manual] (twice).";
  expect(renderManualText(page, { colour: false })).toBe("Add one, if it can start. It says [manual] (twice).\n");
});
