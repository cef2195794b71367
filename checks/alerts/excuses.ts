// The alerts that fire when nothing is wrong.

import type { Alert } from "../../src/cluster/inputs/alerts.ts";
import { isFinished, type Pod } from "../../src/cluster/inputs/pods.ts";
import { findIn, type KubeObject, minutesSince, nameOf } from "../../src/cluster/meta.ts";
import { covers } from "../../src/cluster/reading.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import type { Context } from "../../src/engine/check.ts";
import { isArbiter, isInFlight, isMaster, longestUpdateMinutes } from "../../src/platform/nodes/nodes.ts";
import { rollingSince } from "../../src/platform/nodes/rollout.ts";
import { rulingOn } from "../../src/platform/operators/budgets/index.ts";
import { managedInputs } from "../../src/platform/operators/budgets/ruling.ts";
import { releaseOperators } from "../../src/platform/operators/health.ts";
import { selects } from "../../src/platform/workloads/selectors.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";

export const excuseInputs = [...managedInputs, "budgets", "pools", "operators"] as const;

const ofRebootingNode = /^(KubeNode(NotReady|Unreachable|ReadinessFlapping)|KubeletHealthState|KubeContainerWaiting)$/;
const ofRebootingMaster = /^etcd(MembersDown|HighNumberOfLeaderChanges)$/;
const ofOperator = /^ClusterOperator(Down|Degraded)$/;
const ofClosedBudget = /^PodDisruptionBudget(At)?Limit$/;

export class Excuses {
  readonly #inputs: Pick<Inputs, (typeof excuseInputs)[number]>;
  readonly #context: Context;
  #pods?: Map<string, Pod[]>;

  constructor(inputs: Pick<Inputs, (typeof excuseInputs)[number]>, context: Context) {
    this.#inputs = inputs;
    this.#context = context;
  }

  /** An alert that began before the nodes did, or that has outlasted a node's turn, is not the rollout's doing. */
  covers({ labels: { alertname = "" }, activeAt }: Alert, subjects: readonly ObjectRef[]): boolean {
    if (alertname === "PodDisruptionBudgetAtLimit" && this.#isOpenedByItsOperator(subjects)) return true;
    if (ofOperator.test(alertname) && this.#isThirdParty(subjects)) return true;
    const { now, settings } = this.#context;
    const inFlight = this.#inputs.nodes.items.filter(isInFlight);
    const began = rollingSince(this.#inputs, now);
    if (inFlight.length === 0 || began === undefined || !(Date.parse(activeAt) >= began)) return false;
    const minutes = minutesSince(activeAt, now);
    if (ofClosedBudget.test(alertname)) return minutes < longestUpdateMinutes;
    if (minutes >= settings.rebootAllowanceMinutes) return false;
    if (ofRebootingMaster.test(alertname)) return inFlight.some((node) => isMaster(node) || isArbiter(node));
    if (!ofRebootingNode.test(alertname)) return false;
    const host =
      subjects.find(({ kind }) => kind === "Node")?.name ??
      named("Pod", subjects, this.#inputs.pods.items)?.spec.nodeName;
    return inFlight.some((node) => nameOf(node) === host);
  }

  /** No update waits for it. */
  #isThirdParty(subjects: readonly ObjectRef[]): boolean {
    const { items } = this.#inputs.operators;
    const operator = named("ClusterOperator", subjects, items);
    return operator !== undefined && !releaseOperators(items).includes(operator);
  }

  /** Some operators keep a budget at its limit for good, and move the pod themselves when its node is drained. */
  #isOpenedByItsOperator(subjects: readonly ObjectRef[]): boolean {
    const inputs = this.#inputs;
    const budget = named("PodDisruptionBudget", subjects, inputs.budgets.items);
    if (!budget) return false;
    this.#pods ??= groupBy(inputs.pods.items, ({ metadata }) => metadata.namespace);
    const podsIn = (namespace: string): Pod[] => this.#pods?.get(namespace) ?? [];
    const pods = podsIn(budget.metadata.namespace).filter(
      (pod) => !isFinished(pod) && selects(budget.spec.selector, pod.metadata.labels),
    );
    const { now } = this.#context;
    const ruling = rulingOn(budget, pods, { inputs, now, rollingSince: rollingSince(inputs, now), podsIn });
    return ruling?.stance === "yields" && (ruling.dependsOn ?? []).every((on) => covers(on.reading, on.namespace));
  }
}

function named<T extends KubeObject>(kind: string, subjects: readonly ObjectRef[], items: readonly T[]): T | undefined {
  const subject = subjects.find((candidate) => candidate.kind === kind);
  return subject && findIn(items, subject.namespace ?? "", subject.name);
}
