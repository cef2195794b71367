import { type Lab, startLab } from "../../lab/lab.ts";
import { poolPath } from "../../lab/stand-ins/kinds.ts";
import { startKubelets } from "../../lab/stand-ins/kubelets.ts";
import { type Step, startMachineConfigOperator } from "../../lab/stand-ins/machine-config.ts";
import { awaitOutcome } from "../../lab/stand-ins/outcome.ts";
import { writePoolStatuses } from "../../lab/stand-ins/pool-status.ts";
import { settler } from "../../lab/stand-ins/settle.ts";
import { ClusterView } from "../../lab/stand-ins/view.ts";
import { budgetsRefusingDryRun } from "./baselines.ts";
import { type Forecast, forecastLive } from "./forecast.ts";
import { generate } from "./generator/generate.ts";
import { renderedConfig } from "./generator/machines.ts";
import type { Scenario } from "./generator/scenario.ts";
import { populate } from "./populate.ts";
import type { Recording } from "./recording.ts";
import { saveState } from "./state.ts";
import { Trace } from "./trace.ts";

export interface Trial {
  recording: Recording;
  forecast: Forecast;
}

const deadlineMs = 6 * 60_000;

/** Asks the plugin for a forecast of the live cluster, and then performs the rollout. */
export const performRollout = (seed: number): Promise<Trial> =>
  inNewLab(seed, (built) => forecastAndRoll(built, forecastLive));

/** Performs the rollout without running the plugin. */
export const recordRollout = async (seed: number): Promise<Recording> =>
  (await inNewLab(seed, (built) => forecastAndRoll(built, async () => undefined))).recording;

/** A seed's cluster, at rest. */
export interface Built {
  seed: number;
  view: ClusterView;
  scenario: Scenario;
  settle(): Promise<void>;
}

export async function inNewLab<T>(seed: number, work: (built: Built) => Promise<T>): Promise<T> {
  const lab = await startLab({ controllers: true });
  let deadline: NodeJS.Timeout | undefined;
  try {
    const view = await ClusterView.open(lab);
    // Running out of time is the lab's failure, and never an outcome.
    deadline = setTimeout(() => view.life.stop().catch(() => {}), deadlineMs);
    return await work(await build(view, seed));
  } finally {
    clearTimeout(deadline);
    await lab.stop();
  }
}

async function build(view: ClusterView, seed: number): Promise<Built> {
  const scenario = generate(seed);
  const settle = settler(view);
  startKubelets(view);
  await populate(view, scenario, settle);
  if (scenario.interruptAt) await rollPartly(view, settle, scenario.interruptAt);
  await settle();
  await writePoolStatuses(view);
  return { seed, view, scenario, settle };
}

async function forecastAndRoll<T>(built: Built, ask: (lab: Lab) => Promise<T>) {
  const { seed, view, scenario } = built;
  const state = await saveState(view);
  const dryRun = await budgetsRefusingDryRun(view);
  const forecast = await ask(view.lab);
  return { recording: { seed, rules: scenario.rules, state, dryRun, ...(await rollOut(built)) }, forecast };
}

export async function rollOut({ view, settle }: Built): Promise<Pick<Recording, "trace" | "outcome">> {
  const trace = new Trace(view);
  const operator = startMachineConfigOperator(view, { settle, onStep: (step) => trace.step(step) });
  await aimPools(view);
  const onSuspicion = () => trace.note("nothing moves; the scheduler tries every Pending pod again");
  const outcome = await awaitOutcome(view, operator, { settle, onSuspicion });
  trace.note(outcome.result);
  return { trace: [...trace.lines], outcome };
}

/** Starts the upgrade, and freezes it at the given step or at a stall, whichever comes first. */
async function rollPartly(view: ClusterView, settle: () => Promise<void>, at: NonNullable<Scenario["interruptAt"]>) {
  const interruption = new AbortController();
  let count = 0;
  const onStep = ({ step }: Step) => {
    if (step !== at.step || ++count !== at.count) return;
    interruption.abort();
    // A failure is thrown again by the stop below.
    operator.stop().catch(() => {});
  };
  const operator = startMachineConfigOperator(view, { settle, onStep });
  await settle();
  await aimPools(view);
  await awaitOutcome(view, operator, { settle, stillMs: 0, signal: interruption.signal }).catch((error) => {
    if (!interruption.signal.aborted) throw error;
  });
  await operator.stop();
}

async function aimPools(view: ClusterView): Promise<void> {
  const aim = (name: string) =>
    view.pools.write("PATCH", poolPath(name), { spec: { configuration: { name: renderedConfig(name, "new") } } });
  await Promise.all(view.pools.all().map((pool) => aim(pool.metadata.name)));
}
