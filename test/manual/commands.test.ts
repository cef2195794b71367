// Every command line in the manual is parsed by the real program. No command is carried out.
import { expect, it, vi } from "vitest";
import type { Command } from "../../src/cli/command.ts";
import * as subcommands from "../../src/cli/commands/index.ts";
import { preflight } from "../../src/cli/commands/preflight.ts";
import { watch } from "../../src/cli/commands/watch.ts";
import { runProgram } from "../../src/cli/program.ts";
import { releaseOf } from "../fixtures/objects.ts";
import { invocationsIn } from "./command-line.ts";
import { pages, tokensOf } from "./pages.ts";

// The config files that the manual names do not exist.
vi.mock(import("../../src/cli/input/config.ts"), () => ({ readConfig: () => ({}) }));
for (const command of [preflight, watch, ...Object.values(subcommands)] as Command[]) command.run = async () => 0;

const faultIn = (args: string[]): Promise<string[]> =>
  runProgram(args).then(
    () => [],
    (error: Error) => [`${args.join(" ")}: ${error.message}`],
  );

it("every command line in the manual parses", async () => {
  const invocations = pages
    .flatMap(tokensOf)
    .flatMap((token): string[] => (token.type === "code" || token.type === "codespan" ? [token.text] : []))
    .flatMap((code) => code.replaceAll("\\\n", " ").split("\n"))
    .map((line) => line.replace(/\bIMAGE\b/g, releaseOf("4.19.3").image))
    .flatMap(invocationsIn);
  const faults: string[] = [];
  for (const args of invocations) faults.push(...(await faultIn(args)));
  expect(invocations.length).toBeGreaterThan(50);
  expect(faults).toEqual([]);
});

it.each(["stauts", "--until 05:00", "plan --window soon", "status -o html"])("`%s` would not", async (rest) => {
  expect(await faultIn(invocationsIn(`oc upgrade-preflight ${rest} | cat`)[0])).toHaveLength(1);
});
