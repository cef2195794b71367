import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { verifyChecks } from "../../checks/verify/index.ts";
import { explain, topics } from "../../src/cli/run/explain.ts";
import { codes as watchCodes } from "../../src/watch/guard/codes.ts";
import { plugin, root } from "../fixtures/plugin.ts";

const declared = [...checks, ...verifyChecks(), { codes: watchCodes }].flatMap(({ codes }) => Object.keys(codes));

describe.each(topics)("$id", ({ id, page }) => {
  it("has a page and a test of its own name", () => {
    expect(page).toBe(readFileSync(path.join(root, `docs/checks/${id}.md`), "utf8"));
    // The checks of verify share one.
    const name = id.replace(/^verify-.*/, "verify");
    expect(["checks", "lab"].some((folder) => existsSync(path.join(root, `test/${folder}/${name}.test.ts`)))).toBe(
      true,
    );
  });

  it("explains exactly the codes that it can report", () => {
    const reported = declared.filter((code) => code.startsWith(`${id}/`));
    const documented = page.match(new RegExp(`(?<=^## )${id}/.*`, "gm"));
    expect(documented.toSorted()).toEqual(reported.toSorted());
    for (const code of reported) expect(explain(code)).toMatch(new RegExp(`^${code}\n\n\\w`));
  });
});

it.each([...checks, ...verifyChecks()])(
  "$id declares only codes under its own id, which waivers and explain go by",
  ({ id, codes }) => {
    expect(Object.keys(codes).filter((code) => !code.startsWith(`${id}/`))).toEqual([]);
  },
);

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
