import path from "node:path";
import { expect, it } from "vitest";
import { root, run } from "../fixtures/plugin.ts";
import { describeLab } from "./describe.ts";
import { tool } from "./tools.ts";

const clean = { code: 0, stdout: "", stderr: "" };

function linting() {
  it("pass actionlint", async () => {
    const workflow = path.join(root, ".github/workflows/release.yaml");
    expect(await run(tool("actionlint"), ["-shellcheck", tool("shellcheck"), workflow])).toEqual(clean);
  });

  it("pass shellcheck", async () => {
    expect(await run(tool("shellcheck"), [path.join(root, "plugin/recipes/gate.sh")])).toEqual(clean);
  });
}

describeLab("the release workflow and the gate", linting, ["actionlint", "shellcheck"]);
