import { guardBudget } from "../../../lab/stand-ins/guards.ts";
import { drawLayout, type Layout } from "./machines.ts";
import { addFinishedPod, tieAges } from "./oddities.ts";
import { Random } from "./random.ts";
import type { Scenario } from "./scenario.ts";
import { Tenant, type Theme } from "./tenant.ts";
import * as budgets from "./themes/budgets.ts";
import * as neighbours from "./themes/neighbours.ts";
import * as nodes from "./themes/nodes.ts";
import * as owners from "./themes/owners.ts";
import * as room from "./themes/room.ts";
import * as volumes from "./themes/volumes.ts";

const themes: [string, Theme][] = [
  ...Object.entries({ ...budgets, ...owners, ...room, ...nodes, ...neighbours, ...volumes }),
  // These have the most variants, so they get more turns.
  ...Object.entries({ arithmetic: budgets.arithmetic, crowdedNode: room.crowdedNode, spread: neighbours.spread }),
  ...Object.entries({ crowdedNode: room.crowdedNode, preemption: room.preemption }),
];

/** Two themes that each fill the nodes would leave pods Pending from the start, which any tool can see. */
const fillsNodes = (name: string) => name in room && name !== "extendedResources";

export function generate(seed: number): Scenario {
  const random = new Random(seed);
  // Rare traits have draws of their own, so that adding one leaves the other seeds as they were.
  const rare = new Random(-1 - seed);
  const layout = drawLayout(random, rare.chance(0.03));
  const guards = [{ namespace: "openshift-etcd", operand: "etcd" }];
  if (random.chance(0.3)) guards.push({ namespace: "openshift-kube-apiserver", operand: "kube-apiserver" });
  const interruptAt = random.chance(0.2)
    ? { step: random.pick(["cordoned", "evicted", "down", "done"]), count: random.int(1, layout.machines.length - 1) }
    : undefined;
  const scenario: Scenario = {
    layout,
    guards,
    foundations: guards.map((guard) => guardBudget(guard, 3)),
    stages: [],
    drifts: [],
    latecomers: [],
    interruptAt,
    rules: {
      "": [...layoutRules(layout), ...(interruptAt ? ["starts mid-upgrade"] : [])],
      ...Object.fromEntries(guards.map(({ namespace }) => [namespace, ["guards"]])),
    },
  };

  // The leading theme goes by turns, so that any run of seeds covers them all. The others less often have budgets.
  const chosen = new Map(themes.slice(seed % themes.length).slice(0, 1));
  for (const [name, theme] of random.sample(themes, random.int(1, 3))) {
    if (!(fillsNodes(name) && [...chosen.keys()].some(fillsNodes))) chosen.set(name, theme);
  }
  for (const [index, [name, theme]] of [...chosen].entries()) {
    const namespace = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    theme(new Tenant(scenario, random, namespace, index === 0 || random.chance(0.3)));
  }
  new Tenant(scenario, random, "ordinary", random.chance(0.7)).protectedApp();
  if (rare.chance(0.15)) tieAges(scenario);
  if (rare.chance(0.06)) addFinishedPod(new Tenant(scenario, rare, "finalizers", true));
  return scenario;
}

function layoutRules({ machines, pools, zones }: Layout): string[] {
  const limits = pools.map(({ maxUnavailable }) => maxUnavailable);
  const present = {
    "cluster: compact": machines.length === 3,
    "cluster: standard": machines.length > 3,
    "cluster: zones": zones > 0,
    "cluster: custom pool": pools.length > 2,
    "cluster: maxUnavailable 2": limits.includes(2),
    "cluster: maxUnavailable above 5": limits.includes(6) || limits.includes("100%"),
    "cluster: maxUnavailable %": limits.some((limit) => typeof limit === "string"),
  };
  return Object.entries(present).flatMap(([rule, isPresent]) => (isPresent ? [rule] : []));
}
