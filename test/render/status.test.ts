import { expect, it } from "vitest";
import { renderStatusText } from "../../src/render/text/status.ts";
import { awaiting } from "../fixtures/stalls.ts";
import { statusIn } from "../fixtures/status.ts";

it("names all that holds the update, where there is room", async () => {
  const { status } = await statusIn(awaiting(["network"], 300));
  const holding = [..."abcdefg"].map((name) => ({ ...status.holding[0], objects: [{ kind: "Node", name }] }));
  const text = renderStatusText({ ...status, holding }, { colour: false, columns: 80 }, []);
  expect(text).toContain("Also held by: Node b, c, d, e, f and g");
});
