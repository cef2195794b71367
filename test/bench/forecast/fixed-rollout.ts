// The proof of `fixes`: its scripts, run with the real oc, around a rollout with the real controllers.
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { FixList } from "../../../src/report/fixes.ts";
import type { Lab } from "../../lab/lab.ts";
import { repoRoot, tool } from "../../lab/tools.ts";
import type { Recording } from "./recording.ts";
import { inNewLab, rollOut } from "./rollout.ts";
import { type List, saveState } from "./state.ts";

/** Its state is the one before the fixes, and its outcome that of the rollout after them. */
export interface FixedRollout extends Recording {
  list: FixList;
  /** The objects whose spec fix.sh changed, and those of them that undo.sh did not restore. */
  changed: string[];
  notRestored: string[];
}

const plugin = join(repoRoot, "dist/kubectl-upgrade_preflight.cjs");

export function fixAndRoll(seed: number): Promise<FixedRollout> {
  return inNewLab(seed, async (built) => {
    const { view, settle, scenario } = built;
    const { lab } = view;
    const state = await saveState(view);
    // The generated clusters have nothing for the other checks to read.
    const args = [plugin, "fixes", "--only", "drains,pools", "--accept", "downtime", "--dir", lab.dir, "-o", "json"];
    const { stdout, stderr } = await lab.run(process.execPath, args, { user: "preflight" });
    if (!stdout) throw new Error(`fixes gave no list: ${stderr}`);
    const original = specsIn(state);
    const differing = async () => {
      await settle();
      const specs = specsIn(await saveState(view));
      return [...original.keys()].filter((key) => !isDeepStrictEqual(specs.get(key), original.get(key)));
    };
    await runScript(lab, "fix.sh");
    const changed = await differing();
    const rolled = await rollOut(built);
    await runScript(lab, "undo.sh");
    const notRestored = (await differing()).filter((key) => changed.includes(key));
    return {
      seed,
      rules: scenario.rules,
      state,
      dryRun: [],
      ...rolled,
      list: JSON.parse(stdout),
      changed,
      notRestored,
    };
  });
}

async function runScript(lab: Lab, name: string): Promise<void> {
  const env = { PATH: `${dirname(tool("oc"))}:${process.env.PATH}` };
  const { code, stderr } = await lab.run("sh", [join(lab.dir, name)], { env });
  if (code !== 0) throw new Error(`${name} exited ${code}: ${stderr}`);
}

/** The rollout replaces pods and cordons nodes, and a pool's `configuration` is the update itself. */
function specsIn(state: List[]): Map<string, unknown> {
  const specs = new Map<string, unknown>();
  for (const { kind, items } of state.filter(({ kind }) => kind !== "PodList" && kind !== "NodeList"))
    for (const item of items) {
      const { configuration: _, ...spec } = (item as { spec?: Record<string, unknown> }).spec ?? {};
      specs.set(`${kind} ${item.metadata.namespace}/${item.metadata.name}`, spec);
    }
  return specs;
}

export function fixReport(all: FixedRollout[]): { text: string; isMet: boolean } {
  const finished = ({ outcome }: FixedRollout) => outcome.result === "finished";
  const rows = [
    { what: "Finished after fix.sh", of: all, holds: finished, target: 90 },
    {
      what: "Finished, where verdictAfter was ready",
      of: all.filter(({ list }) => list.verdictAfter === "ready"),
      holds: finished,
      target: 98,
    },
    {
      what: "Every changed spec restored by undo.sh",
      of: all.filter(({ changed }) => changed.length > 0),
      holds: ({ notRestored }: FixedRollout) => notRestored.length === 0,
      target: 100,
    },
  ].map(({ what, of, holds, target }) => {
    const missed = of.filter((one) => !holds(one)).map(({ seed }) => seed);
    const met = of.length - missed.length;
    const line = `| ${what} | ${met} of ${of.length} | ${target}% | ${missed.join(", ")} |`;
    return { line, isMet: of.length > 0 && 100 * met >= target * of.length };
  });
  const lines = [
    "| Seeds that stalled | Measured | Target | Missed |",
    "|---|---|---|---|",
    ...rows.map(({ line }) => line),
  ];
  return { text: lines.join("\n"), isMet: rows.every(({ isMet }) => isMet) };
}
