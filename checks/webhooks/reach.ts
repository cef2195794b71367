// Whose requests a webhook's selectors let through to it.

import type { TextMap } from "../../src/cluster/fields.ts";
import type { Budget } from "../../src/cluster/inputs/budgets.ts";
import { isFinished, type Pod } from "../../src/cluster/inputs/pods.ts";
import type { Webhook } from "../../src/cluster/inputs/webhooks.ts";
import { type LabelSelector, nameOf } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type AdmissionWebhook, type Step, writesAskedOf } from "../../src/platform/admission/webhooks.ts";
import { guardSetOfPod } from "../../src/platform/control-plane/guards.ts";
import { releaseNamespaces } from "../../src/platform/workloads/platform-pods.ts";
import { SelectorIndex } from "../../src/platform/workloads/selector-index.ts";
import { isEmptySelector, selects } from "../../src/platform/workloads/selectors.ts";

export type ReachInputs = Pick<
  Inputs,
  "deployments" | "daemonSets" | "pods" | "namespaces" | "operators" | "nodes" | "budgets"
>;

/** For a webhook, an absent selector matches everything. */
function admits(selector: LabelSelector, labels: TextMap): boolean {
  return !selector || selects(selector, labels);
}

export interface Stakes {
  /** Those that it refuses for something that is in the cluster. */
  steps: Step[];
  /** The update cannot finish without them. */
  isVital: boolean;
  /** The resources that `manifests` stands for here. */
  resources: string[];
}

export class Reach {
  readonly #inputs: ReachInputs;
  readonly #labels: ReadonlyMap<string, TextMap>;
  readonly #platform: ReadonlySet<string>;
  readonly #budgets = new SelectorIndex<Budget>();

  constructor(inputs: ReachInputs) {
    this.#inputs = inputs;
    this.#labels = new Map(inputs.namespaces.items.map((namespace) => [nameOf(namespace), namespace.metadata.labels]));
    this.#platform = releaseNamespaces(inputs);
    for (const budget of inputs.budgets.items)
      this.#budgets.add(budget.metadata.namespace, budget.spec.selector, budget);
  }

  /** An eviction is an object of its own, with no labels. */
  sees(
    { webhook, steps }: Pick<AdmissionWebhook, "webhook" | "steps">,
    step: Step,
    { metadata: { namespace, labels } }: Pod,
  ): boolean {
    return (
      steps.includes(step) &&
      admits(webhook.objectSelector, step === "evictions" ? {} : labels) &&
      admits(webhook.namespaceSelector, this.#labelsOf(namespace))
    );
  }

  /** A budget keeps one of its kind running until a replacement is ready. */
  isGuarded({ metadata }: Pod): boolean {
    return this.#budgets.matching(metadata.namespace, metadata.labels).some(({ status }) => status.desiredHealthy > 0);
  }

  #labelsOf(namespace: string): TextMap {
    return { ...this.#labels.get(namespace), "kubernetes.io/metadata.name": namespace };
  }

  /** A kind whose objects are not read is taken to have some without labels. */
  #seesWrites({ namespaceSelector, objectSelector }: Webhook, resource: string, namespaced: boolean): boolean {
    if (isEmptySelector(namespaceSelector) && isEmptySelector(objectSelector)) return true;
    const reached = new Set([...this.#platform].filter((name) => admits(namespaceSelector, this.#labelsOf(name))));
    if (resource === "namespaces") return [...reached].some((name) => admits(objectSelector, this.#labelsOf(name)));
    if (admits(objectSelector, {})) return !namespaced || reached.size > 0;
    const { deployments, daemonSets } = this.#inputs;
    const known = resource === "deployments" ? deployments.items : resource === "daemonsets" ? daemonSets.items : [];
    return known.some(({ metadata }) => reached.has(metadata.namespace) && admits(objectSelector, metadata.labels));
  }

  stakesOf(admission: AdmissionWebhook, isPatch: boolean): Stakes {
    const { webhook } = admission;
    const ofPods = this.#podStakes({ ...admission, steps: admission.steps.filter((step) => step !== "manifests") });
    const writes = writesAskedOf(webhook).filter(({ resource, namespaced }) =>
      this.#seesWrites(webhook, resource, namespaced),
    );
    const isCertain = writes.some(({ operations, always }) =>
      operations.some((operation) => always.includes(operation) || (!isPatch && operation === "UPDATE")),
    );
    return {
      steps: writes.length > 0 && admission.steps.includes("manifests") ? [...ofPods.steps, "manifests"] : ofPods.steps,
      isVital: (ofPods.isVital && ofPods.steps.length > 0) || (isCertain && admission.steps.includes("manifests")),
      resources: writes.map(({ resource }) => resource),
    };
  }

  #podStakes(admission: AdmissionWebhook): Omit<Stakes, "resources"> {
    const { namespaceSelector, objectSelector } = admission.webhook;
    if (isEmptySelector(namespaceSelector) && isEmptySelector(objectSelector))
      return { steps: admission.steps, isVital: true };
    const seen = (step: Step): Pod[] =>
      this.#inputs.pods.items.filter((pod) => this.sees(admission, step, pod) && !isFinished(pod));
    // A namespace selector has no say over nodes.
    const steps = admission.steps.filter((step) =>
      step === "nodes"
        ? this.#inputs.nodes.items.some(({ metadata }) => admits(objectSelector, metadata.labels))
        : seen(step).length > 0,
    );
    const isAwaited = (pod: Pod): boolean =>
      this.#platform.has(pod.metadata.namespace) || guardSetOfPod(pod) !== undefined || this.isGuarded(pod);
    return { steps, isVital: steps.some((step) => step !== "starts" || seen(step).some(isAwaited)) };
  }
}
