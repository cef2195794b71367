import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { explain, topics } from "../../src/cli/commands/explain.ts";
import { plugin, root } from "../fixtures/plugin.ts";

const source = ["checks", "src/watch/guard"]
  .flatMap((folder) =>
    readdirSync(path.join(root, folder), { recursive: true }).map((file) => path.join(root, folder, file)),
  )
  .filter((file) => file.endsWith(".ts"))
  .map((file) => readFileSync(file, "utf8"))
  .join("\n");

describe.each(topics)("$id", ({ id, page }) => {
  it("has a page and a test of its own name", () => {
    expect(page).toBe(readFileSync(path.join(root, `docs/checks/${id}.md`), "utf8"));
    expect(["checks", "lab"].some((folder) => existsSync(path.join(root, `test/${folder}/${id}.test.ts`)))).toBe(true);
  });

  it("explains exactly the codes that it can report", () => {
    const reported = new Set(source.match(new RegExp(`(?<=")${id}/[a-z-]+(?=")`, "g")));
    const documented = page.match(new RegExp(`(?<=^## )${id}/.*`, "gm"));
    expect(documented.toSorted()).toEqual([...reported].sort());
    for (const code of reported) expect(explain(code)).toMatch(new RegExp(`^${code}\n\n\\w`));
  });
});

it("works from the built plugin with no cluster, for a finding's id too", async () => {
  expect((await plugin(["explain"])).stdout).toContain("Can one master go down?");
  expect(await plugin(["explain", "nodes/cordoned:Node/worker-1"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("oc adm uncordon"),
  });
  expect(await plugin(["explain", "nodes/nope"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("nodes/cordoned"),
  });
});
