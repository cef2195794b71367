// What takes part in a drain and cannot be rehearsed.

import type { Webhook } from "../../src/cluster/inputs/webhooks.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { ref } from "../../src/engine/check.ts";
import { configurationsOf, intercepts } from "../../src/platform/admission/webhooks.ts";
import { drainRuleLabel, drainRuleOf } from "../../src/platform/nodes/node-pools.ts";
import { drainCleaner } from "../../src/platform/operators/budgets/strimzi.ts";
import { manual, ocOn } from "../../src/platform/proposals.ts";
import { selects } from "../../src/platform/workloads/selectors.ts";
import { hasOwnScheduler } from "../../src/rehearsal/doubts.ts";
import type { Forecast } from "../../src/rehearsal/forecast.ts";
import { isDrained } from "../../src/rehearsal/model/drained-pods.ts";
import type { ModelPod, RehearsalInputs } from "../../src/rehearsal/model/model.ts";
import { groupBy } from "../../src/util/collections.ts";
import { listOf } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import { nodePoolAssumptions } from "./node-pools.ts";
import { podNames } from "./words.ts";

type DrainInputs = RehearsalInputs & Pick<Inputs, "mutatingWebhooks">;

export function unrehearsed(inputs: DrainInputs, forecast: Forecast): Found[] {
  const { likeliest, model } = forecast;
  const evicted = [...new Set(likeliest.turns.flatMap(({ moves }) => moves.map(({ modelPod }) => modelPod)))];
  const drained = new Set(likeliest.turns.flatMap(({ node, pool }) => (pool.undrained.has(node) ? [] : [node])));
  // These move nowhere, but a drain waits for them to vanish all the same.
  const ending = model.pods
    .filter(({ start, node }) => (start === "leaving" || start === "finished") && node && drained.has(node))
    .filter(isDrained);
  return [
    ...finalizers([...evicted, ...ending]),
    ...schedulers(evicted),
    ...externalVms(evicted),
    ...webhooks(inputs, evicted),
    ...awaitedPods(forecast),
    ...nodePoolAssumptions(forecast),
  ];
}

function refsTo([first, ...others]: readonly [ModelPod, ...ModelPod[]]): Found["objects"] {
  return [ref("Pod", first.pod), ...others.slice(0, 99).map(({ pod }) => ref("Pod", pod))];
}

const stockFinalizers = ["batch.kubernetes.io/job-tracking", "foregroundDeletion", "orphan"];

function finalizers(evicted: readonly ModelPod[]): Found[] {
  const holds = evicted.flatMap((modelPod) =>
    modelPod.pod.metadata.finalizers
      .filter((name) => !stockFinalizers.includes(name))
      .map((name) => ({ name, modelPod })),
  );
  return [...groupBy(holds, ({ name }) => name)].map(([finalizer, [first, ...others]]) => {
    const pods: [ModelPod, ...ModelPod[]] = [first.modelPod, ...others.map(({ modelPod }) => modelPod)];
    return {
      code: "drains/custom-finalizer",
      qualifier: finalizer,
      severity: "warning",
      objects: refsTo(pods),
      message: `A drain waits until the finalizer ${finalizer} is taken off ${podNames(pods)}. Whether its controller will do that cannot be known.`,
      remedy: "Check that the finalizer's controller is running, and does not need the node that is being drained.",
      evidence: { finalizer, pods: pods.length },
    };
  });
}

function schedulers(evicted: readonly ModelPod[]): Found[] {
  const guarded = evicted.filter(({ pod, budgets }) => budgets.length > 0 && hasOwnScheduler(pod));
  return [...groupBy(guarded, ({ pod }) => pod.spec.schedulerName)].map(([scheduler, pods]) => ({
    code: "drains/custom-scheduler",
    severity: "warning",
    objects: refsTo(pods),
    message: `A PDB waits for the replacements of ${podNames(pods)}, which the scheduler ${scheduler} places. What it will do cannot be known; they were rehearsed by the default scheduler's rules.`,
    remedy: "Check that this scheduler is running, and has another node for them.",
    evidence: { scheduler, pods: pods.length },
  }));
}

function externalVms(evicted: readonly ModelPod[]): Found[] {
  return evicted.flatMap(({ pod, vm }): Found[] => {
    if (vm?.fate !== "external") return [];
    const { namespace } = pod.metadata;
    return [
      {
        code: "drains/vm-external-eviction",
        severity: "warning",
        objects: [{ kind: "VirtualMachineInstance", namespace, name: vm.name }, ref("Pod", pod)],
        message: `The drain of ${pod.spec.nodeName} waits for another controller to move virtual machine ${namespace}/${vm.name}. Whether it will cannot be known.`,
        remedy: "Check that the controller behind its evictionStrategy External is running.",
        evidence: { evictionStrategy: "External" },
      },
    ];
  });
}

function webhooks(inputs: DrainInputs, evicted: readonly ModelPod[]): Found[] {
  const labels = new Map(inputs.namespaces.items.map(({ metadata }) => [metadata.name, metadata.labels]));
  const drained = [...new Set(evicted.map(({ pod }) => pod.metadata.namespace))];
  const reaches = ({ namespaceSelector }: Webhook): boolean =>
    drained.some((namespace) => {
      const known = labels.get(namespace);
      return !namespaceSelector || !known || selects(namespaceSelector, known);
    });
  // The rehearsal knows what KubeVirt's and Strimzi's do.
  const isForeign = (webhook: Webhook): boolean =>
    !webhook.name.endsWith(".kubevirt.io") && intercepts(webhook, "evictions") && reaches(webhook);
  return configurationsOf(inputs).flatMap(({ kind, configuration }): Found[] => {
    const names = configuration.webhooks.filter(isForeign).map(({ name }) => name);
    if (names.length === 0 || nameOf(configuration) === drainCleaner) return [];
    return [
      {
        code: "drains/eviction-webhook",
        severity: "warning",
        objects: [ref(kind, configuration)],
        message: `The admission webhook ${listOf(names)} is asked about evictions and may refuse them. What it will answer cannot be known.`,
        remedy: [manual("Find out from its owner what it refuses", ocOn("describe", ref(kind, configuration)))],
        evidence: { webhooks: names },
      },
    ];
  });
}

function awaitedPods({ model }: Forecast): Found[] {
  const [first, ...others] = model.pods.filter(
    ({ pod, node, start, role }) =>
      node?.successor && start === "placed" && role !== "resident" && drainRuleOf(pod) === "wait-completed",
  );
  if (!first) return [];
  const pods = [first, ...others] as const;
  return [
    {
      code: "drains/waits-for-completion",
      severity: "warning",
      objects: refsTo(pods),
      message: `A NodePool's drain does not evict ${podNames(pods)}, and waits until ${others.length > 0 ? "they end" : "it ends"}. A pod that is always restarted never does.`,
      remedy: `Let them finish first, or take the label ${drainRuleLabel} off them and their template.`,
      evidence: { pods: pods.length },
    },
  ];
}
