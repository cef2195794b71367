import { expect, it, onTestFinished } from "vitest";
import { agrees, runTrials, startAdmissionLab } from "../bench/admission/trial.ts";
import { parseSeeds } from "../bench/seeds.ts";
import { describeLab } from "./lab.ts";

describeLab("the admission check, against real admission and real rollouts", () => {
  it("tells which workloads finish, and what holds the others", async () => {
    const lab = await startAdmissionLab();
    onTestFinished(lab.stop);
    const trials = (await runTrials(lab, parseSeeds("82-101"))).filter(({ inDoubt }) => !inDoubt);
    expect(trials.filter((trial) => !agrees(trial))).toEqual([]);
    const forecasts = new Set(trials.map(({ forecast }) => forecast));
    expect(forecasts).toEqual(new Set(["finishes", "quota", "limit-range", "pending"]));
  });
});
