// A `console` block under `<!-- on: STATE -->` is run on that state of states.ts, and must show what is printed.
// For what needs servers, STATE is the path of another test's golden output.
// After a deliberate change, rewrite the blocks and read the diff: npm run goldens
import path from "node:path";
import { expect, it } from "vitest";
import { allDocumentsOf } from "../fixtures/example.ts";
import { piped, plugin, root, save, scratch } from "../fixtures/plugin.ts";
import { invocationsIn } from "./command-line.ts";
import { excerptOf } from "./excerpt.ts";
import { pages, textOf } from "./pages.ts";
import { graph, states } from "./states.ts";

const consoleBlock = /^(?:<!-- on: (\S+) -->\n)?```console\n(.*?)^```/gms;
const linesOf = (text: string): string[] => text.split("\n").slice(0, -1);

/** With `--from` and without `--online` nothing is contacted, so `payload` is left out unless it is asked for. */
async function printed(args: string[], state: string, cwd: string): Promise<string[]> {
  if (state.endsWith(".txt")) return linesOf(textOf(state));
  const documents = allDocumentsOf(states[state]()).map((document) => JSON.stringify(document));
  save("state.json", documents.join("\n"), cwd);
  const added = [
    ...["--from", "state.json"],
    ...(args.includes("--graph") ? [] : ["--graph", "graph"]),
    ...(args.some((word) => ["--only", "plan", "verify"].includes(word)) ? [] : ["--skip", "payload"]),
  ];
  expect(args.filter((word) => ["--online", "--notify"].includes(word) || word.includes("://"))).toEqual([]);
  const { code, stdout, stderr } = await plugin([...args, ...added], { cwd, ...piped });
  expect(code, stderr).not.toBe(1);
  return linesOf(stdout);
}

it.for(pages.filter((page) => textOf(page).includes("```console\n")))("%s shows what is printed", async (page) => {
  // One folder serves a page, so that a later command finds what an earlier one wrote.
  const cwd = scratch();
  save("graph", graph, cwd);
  let text = textOf(page);
  for (const [block, state, session] of [...text.matchAll(consoleBlock)]) {
    expect(state, `No state is named above ${block}`).toBeDefined();
    let current = "";
    for (const step of session.split(/^(?=\$ )/m)) {
      const [command, ...shown] = linesOf(step);
      const output = await printed(invocationsIn(command)[0], state, cwd);
      current += `${[command, ...excerptOf(output, shown)].join("\n")}\n`;
    }
    text = text.replace(block, () => block.replace(session, () => current));
  }
  await expect(text).toMatchFileSnapshot(path.join(root, page));
});

it("an excerpt follows the output, and marks what it leaves out", () => {
  const output = ["header", "3 blockers", "fix a", "fix b", "notes", "BLOCKED"];
  expect(excerptOf(output, ["2 blockers", "fix b", "…", "BLOCKED"])).toEqual([
    ...["…", "3 blockers", "fix a", "fix b"],
    ...["…", "BLOCKED"],
  ]);
  expect(excerptOf(output, ["header", "…"])).toEqual(["header", "…"]);
});
