// After adding a check, rewrite the table: npm run goldens
import path from "node:path";
import { expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { root } from "../fixtures/plugin.ts";
import { textOf } from "./pages.ts";

const page = "docs/reference/checks.md";

it("the table of checks is current", async () => {
  const rows = checks.map(({ id, page: explanation, essential, unwatched }) => {
    const question = explanation.split("\n")[2];
    return `| [\`${id}\`](../checks/${id}.md) | ${question} | ${essential ? "Yes" : "No"} | ${unwatched ? "No" : "Yes"} |\n`;
  });
  const current = textOf(page).replace(/(?<=^\|---.*\n)(?:\|.*\n)*/m, () => rows.join(""));
  await expect(current).toMatchFileSnapshot(path.join(root, page));
});
