import page from "../../docs/checks/drains.md";
import { qualifiedName } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { defineCheck, ref, unknown, wants, wantsField } from "../../src/engine/check.ts";
import { ownershipInputs } from "../../src/platform/ownership/owners.ts";
import { newNodeSource } from "../../src/rehearsal/doubts.ts";
import { type Forecast, forecastOf } from "../../src/rehearsal/forecast.ts";
import { basicGaps, isBlind, modelGaps } from "../../src/rehearsal/gaps.ts";
import { type ModelBudget, rehearsalInputs } from "../../src/rehearsal/model/model.ts";
import { forecastWithoutNodes, seesOnlyPods } from "../../src/rehearsal/without-nodes.ts";
import type { Gap } from "../../src/report/report.ts";
import { count } from "../../src/util/wording.ts";
import { codes, type Found } from "./codes.ts";
import { deniedEvictions } from "./denied.ts";
import { scalerFor } from "./scaling.ts";
import { stallFinding } from "./stalls.ts";
import { unrehearsed } from "./unrehearsed.ts";
import { whereItStops } from "./words.ts";

export const drainsCheck = defineCheck({
  id: "drains",
  essential: true,
  page,
  inputs: [...rehearsalInputs, ...ownershipInputs, "mutatingWebhooks"],
  codes,
  run(inputs, context) {
    if (context.topology === "SingleReplica") return { skipped: "no node is drained on a single-node cluster" };
    const gaps = basicGaps(inputs, context);
    const lacksNodes = seesOnlyPods(inputs);
    if (isBlind(inputs) && !lacksNodes) return unknown("the rollout could not be rehearsed", gaps);
    const forecast = lacksNodes ? forecastWithoutNodes(inputs, context) : forecastOf(inputs, context);
    const setting = {
      ...forecast,
      newNodes: newNodeSource(inputs, context),
      scaler: scalerFor(inputs, forecast.model),
    };
    const stalls = forecast.obstacles.map((obstacle) => stallFinding(obstacle, setting));
    gaps.push(...modelGaps(inputs, forecast.model));
    gaps.push(...ownerGaps(inputs, forecast));
    if (forecast.obstacles.some(({ stalls: [{ cause }] }) => cause === "returns"))
      gaps.push(...wantsField(inputs.pods, "spec.containers.lifecycle"));
    if (lacksNodes) return { summary: summariseWithoutNodes(stalls), findings: stalls, gaps };
    const denied = deniedEvictions(inputs, forecast, context.now);
    return {
      summary: denied.length > 0 && stalls.length === 0 ? "evictions are denied" : summarise(forecast, stalls, gaps),
      findings: [...stalls, ...denied, ...unrehearsed(inputs, forecast), ...reopening(forecast)],
      gaps,
      behindBlockers: forecast.stallsRegardless ? [furtherStall(inputs.budgets.input)] : [],
    };
  },
});

function summariseWithoutNodes(stalls: readonly Found[]): string {
  const found = stalls.length > 0 ? count(stalls.length, "stall") : "no stall";
  return `${found} in the PDBs and VMs that were read; room and order are not known`;
}

/** What could show that a fix would be undone. Files seldom hold ACM's policies, so only a failed read is named. */
function ownerGaps(inputs: Pick<Inputs, "budgets" | (typeof ownershipInputs)[number]>, { obstacles }: Forecast): Gap[] {
  const { budgets, podAutoscalers, configurationPolicies } = inputs;
  const stalls = obstacles.map(({ stalls: [first] }) => first).filter(({ budget }) => budget);
  if (stalls.length === 0) return [];
  const scaled = stalls.filter(({ cause }) => cause === "never").map(({ pods }) => pods[0].pod.metadata.namespace);
  return [
    ...wants(podAutoscalers, scaled),
    ...(configurationPolicies.shortfall?.failed ? wants(configurationPolicies) : []),
    ...wantsField(budgets, "metadata.annotations"),
  ];
}

function furtherStall(input: string): Gap {
  const reason = "past the waived stalls, every likely rehearsal stalls again, though not always at the same PDB";
  return { input, reason, remedy: "Fix what the drains/may-stall warnings name.", decisive: true };
}

function summarise({ obstacles, likeliest }: Forecast, findings: readonly Found[], gaps: readonly Gap[]): string {
  const blocker = findings.findIndex(({ severity }) => severity === "blocker");
  const worst = Math.max(0, blocker);
  const stall = obstacles[worst]?.stalls[0];
  const inDoubt = findings[worst]?.code === "drains/may-stall";
  if (stall) return `the ${stall.deferred ? "paused " : ""}${whereItStops(stall, inDoubt)}`;
  if (gaps.some(({ decisive }) => decisive)) return "no stall in what was read";
  return `${count(likeliest.turns.length, "node")} rehearsed, and every drain finishes`;
}

function reopening({ model, obstacles }: Forecast): Found[] {
  const stalled = new Set(obstacles.map(({ stalls }) => stalls[0].budget));
  const isReopening = ({ budget, pods, ruling }: ModelBudget): boolean =>
    !ruling &&
    budget.status.disruptionsAllowed === 0 &&
    pods.some(({ health, start }) => health === "starting" || start === "leaving");
  return model.budgets
    .filter((facts) => isReopening(facts) && !stalled.has(facts))
    .map(({ budget }) => ({
      code: "drains/budget-reopening",
      severity: "note",
      objects: [ref("PodDisruptionBudget", budget)],
      message: `PDB ${qualifiedName(budget)} allows no eviction just now, while its pods are being replaced. The rehearsal takes them to become ready.`,
      remedy: "Let the rollout finish.",
      evidence: { disruptionsAllowed: 0 },
    }));
}
