import { expect, it } from "vitest";
import { fixAndRoll } from "../bench/forecast/fixed-rollout.ts";
import { performRollout } from "../bench/forecast/rollout.ts";
import { grade } from "../bench/forecast/score.ts";
import { show } from "../bench/forecast/show.ts";
import { describeLab } from "./lab.ts";

// The scheduler breaks ties at random, so these are seeds whose outcome does not depend on where pods land.
const rollouts = [
  { seed: 32, situation: "a budget allows one eviction, but no node has room", expected: "stall named" },
  { seed: 25, situation: "each replacement waits for its own node", expected: "finish passed" },
  { seed: 8, situation: "a budget at zero covers only a DaemonSet", expected: "finish passed" },
];

describeLab("the forecast, against a real rollout", () => {
  it.concurrent.each(rollouts)("$situation (seed $seed)", async ({ seed, expected }) => {
    const trial = await performRollout(seed);
    expect(grade(trial), `${JSON.stringify(trial.forecast)}\n${show(trial.recording)}`).toBe(expected);
  });

  it.concurrent("the rollout that stalls finishes after fix.sh, and undo.sh restores every spec (seed 32)", async () => {
    const fixed = await fixAndRoll(32);
    const { list, outcome, changed, notRestored } = fixed;
    expect([list.verdict, list.verdictAfter, outcome.result], show(fixed)).toEqual(["blocked", "ready", "finished"]);
    expect([changed.length > 0, notRestored]).toEqual([true, []]);
  });
});
