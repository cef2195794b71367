// Whose requests a webhook's selectors let through to it.

import type { TextMap } from "../../src/cluster/fields.ts";
import type { Budget } from "../../src/cluster/inputs/budgets.ts";
import { isFinished, type Pod } from "../../src/cluster/inputs/pods.ts";
import { type LabelSelector, nameOf } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import type { AdmissionWebhook, Step } from "../../src/platform/admission/webhooks.ts";
import { guardSetOfPod } from "../../src/platform/control-plane/guards.ts";
import { releaseNamespaces } from "../../src/platform/workloads/platform-pods.ts";
import { SelectorIndex } from "../../src/platform/workloads/selector-index.ts";
import { isEmptySelector, selects } from "../../src/platform/workloads/selectors.ts";

type ReachInputs = Pick<Inputs, "pods" | "namespaces" | "operators" | "nodes" | "budgets">;

/** For a webhook, an absent selector matches everything. */
function admits(selector: LabelSelector, labels: TextMap): boolean {
  return !selector || selects(selector, labels);
}

export interface Stakes {
  /** Those that it refuses for something that is in the cluster. */
  steps: Step[];
  /** The update cannot finish without them. */
  isVital: boolean;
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
  sees({ webhook, steps }: AdmissionWebhook, step: Step, { metadata: { namespace, labels } }: Pod): boolean {
    return (
      steps.includes(step) &&
      admits(webhook.objectSelector, step === "evictions" ? {} : labels) &&
      admits(webhook.namespaceSelector, { ...this.#labels.get(namespace), "kubernetes.io/metadata.name": namespace })
    );
  }

  /** A budget keeps one of its kind running until a replacement is ready. */
  isGuarded({ metadata }: Pod): boolean {
    return this.#budgets.matching(metadata.namespace, metadata.labels).some(({ status }) => status.desiredHealthy > 0);
  }

  stakesOf(admission: AdmissionWebhook): Stakes {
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
