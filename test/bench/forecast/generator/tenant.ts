import type { KubeObject } from "../../../lab/lab.ts";
import { hostKey, type Machine, roleKey, zoneKey } from "./machines.ts";
import type { Random } from "./random.ts";
import type { Scenario } from "./scenario.ts";
import { type BudgetSpec, budgetObject, ofApp, type Workload, workloadObject } from "./workloads.ts";

/** Fills one namespace. It draws parameters, and never knows whether they will stall a rollout. */
export type Theme = (tenant: Tenant) => void;

export type App = Partial<Workload> & { startOn?: Machine[] };

const replicatedKinds = [
  "Deployment",
  "Deployment",
  "Deployment",
  "Deployment",
  "ReplicaSet",
  "ReplicationController",
  "ordered StatefulSet",
  "ordered StatefulSet",
  "parallel StatefulSet",
  "parallel StatefulSet",
] as const;

/** One namespace of a scenario, with the draws that themes share. */
export class Tenant {
  /** The nodes that take ordinary pods, in a random order. */
  readonly hosts: [Machine, Machine, ...Machine[]];

  constructor(
    readonly scenario: Scenario,
    readonly random: Random,
    readonly namespace: string,
    /** Without budgets, its pods only take room and get in the way, and its rules do not count as covered. */
    private readonly hasBudgets: boolean,
  ) {
    const hosts = scenario.layout.machines.filter(({ labels }) => roleKey("worker") in labels);
    this.hosts = random.shuffle(hosts) as Tenant["hosts"];
  }

  covers(...rules: string[]): void {
    if (!this.hasBudgets) return;
    const known = this.scenario.rules[this.namespace] ?? [];
    this.scenario.rules[this.namespace] = [...new Set([...known, ...rules])];
  }

  /** Picks one of the named variants, and notes it as covered. */
  variant<T>(rule: string, variants: Record<string, T>): T {
    const [name, value] = this.random.pick(Object.entries(variants));
    this.covers(`${rule}: ${name}`);
    return value;
  }

  /** A topology key, and the number of its domains among the hosts. */
  topology(): { key: string; domains: number } {
    const zones = new Set(this.hosts.flatMap(({ labels }) => labels[zoneKey] ?? [])).size;
    if (zones > 1 && this.random.chance(0.5)) return { key: zoneKey, domains: zones };
    return { key: hostKey, domains: this.hosts.length };
  }

  /** Adds objects to the last stage, or to a new one if they or it are bound to certain nodes. */
  add(objects: KubeObject[], startOn?: Machine[]): void {
    const last = this.scenario.stages.at(-1);
    if (last && !last.startOn && !startOn) last.objects.push(...objects);
    else this.scenario.stages.push({ objects, startOn: startOn?.map(({ name }) => name) });
  }

  workload(app: App): Workload {
    const { name = "app", kind = this.random.pick(replicatedKinds), replicas = this.random.int(2, 3) } = app;
    this.covers(`owner: ${kind}`);
    return { ...app, name, kind, replicas };
  }

  app(app: App = {}): Workload {
    const workload = this.workload(app);
    this.add([workloadObject(this.namespace, workload)], app.startOn);
    return workload;
  }

  /** An app that arrives when all the others are placed. */
  latecomer(app: App): void {
    this.covers("Pending rival");
    this.scenario.latecomers.push(workloadObject(this.namespace, this.workload(app)));
  }

  budget(name: string, spec: BudgetSpec): void {
    if (!this.hasBudgets) return;
    this.scenario.foundations.push(budgetObject(this.namespace, name, { selector: ofApp(name), ...spec }));
  }

  /** An app under a budget that allows an eviction or two while all its pods are Ready. */
  protectedApp(app: App = {}, allowed = this.random.chance(0.12) ? 2 : 1): Workload {
    const workload = this.app(app);
    const { name, replicas } = workload;
    const down = Math.min(allowed, replicas);
    const percent = (pods: number) => `${Math.floor((100 * pods) / replicas)}%`;
    const forms = [
      { maxUnavailable: down },
      { maxUnavailable: down },
      { minAvailable: replicas - down },
      { maxUnavailable: percent(down) },
      { minAvailable: percent(replicas - down) },
    ];
    this.budget(name, this.random.pick(forms));
    return workload;
  }

  /** Labels some nodes, and gives the selector for them. */
  reserve(machines: Machine[]): Record<string, string> {
    const selector = { [`lab.test/${this.namespace}`]: "yes" };
    for (const machine of machines) Object.assign(machine.labels, selector);
    return selector;
  }
}
