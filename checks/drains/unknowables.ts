// What takes part in a drain and cannot be rehearsed.

import type { Webhook } from "../../src/cluster/inputs/webhooks.ts";
import { nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Observation, ref } from "../../src/engine/check.ts";
import { configurationsOf, intercepts } from "../../src/platform/admission/webhooks.ts";
import { drainCleaner } from "../../src/platform/operators/budgets/strimzi.ts";
import { selects } from "../../src/platform/workloads/selectors.ts";
import { hasOwnScheduler } from "../../src/rehearsal/doubts.ts";
import type { Forecast } from "../../src/rehearsal/forecast.ts";
import type { Actor, RehearsalInputs } from "../../src/rehearsal/model/model.ts";
import { groupBy } from "../../src/util/collections.ts";
import { listOf, shell } from "../../src/util/wording.ts";

type DrainInputs = RehearsalInputs & Pick<Inputs, "mutatingWebhooks">;

export function unknowables(inputs: DrainInputs, { likeliest, scene }: Forecast): Observation[] {
  const evicted = [...new Set(likeliest.turns.flatMap(({ moves }) => moves.map(({ actor }) => actor)))];
  const drained = new Set(likeliest.turns.map(({ site }) => site));
  const leaving = scene.actors.filter(({ start, site }) => start === "leaving" && site && drained.has(site));
  return [
    ...finalizers([...evicted, ...leaving]),
    ...schedulers(evicted),
    ...externalMachines(evicted),
    ...webhooks(inputs, evicted),
  ];
}

function podsOf([first, ...others]: readonly [Actor, ...Actor[]]): Pick<Observation, "objects"> & { names: string } {
  return {
    objects: [ref("Pod", first.pod), ...others.slice(0, 99).map(({ pod }) => ref("Pod", pod))],
    names: listOf(
      [first, ...others].map(({ pod }) => qualifiedName(pod)),
      3,
    ),
  };
}

const stockFinalizers = ["batch.kubernetes.io/job-tracking", "foregroundDeletion", "orphan"];

function finalizers(evicted: readonly Actor[]): Observation[] {
  const holds = evicted.flatMap((actor) =>
    actor.pod.metadata.finalizers.filter((name) => !stockFinalizers.includes(name)).map((name) => ({ name, actor })),
  );
  return [...groupBy(holds, ({ name }) => name)].map(([finalizer, [first, ...others]]) => {
    const { objects, names } = podsOf([first.actor, ...others.map(({ actor }) => actor)]);
    return {
      code: "drains/custom-finalizer",
      qualifier: finalizer,
      severity: "warning",
      objects,
      message: `A drain waits until the finalizer ${finalizer} is taken off ${names}. Whether its controller will do that cannot be known.`,
      remedy: "Check that the finalizer's controller is running, and does not need the node that is being drained.",
      evidence: { finalizer, pods: others.length + 1 },
    };
  });
}

function schedulers(evicted: readonly Actor[]): Observation[] {
  const guarded = evicted.filter(({ pod, budgets }) => budgets.length > 0 && hasOwnScheduler(pod));
  return [...groupBy(guarded, ({ pod }) => pod.spec.schedulerName)].map(([scheduler, actors]) => {
    const { objects, names } = podsOf(actors);
    return {
      code: "drains/custom-scheduler",
      severity: "warning",
      objects,
      message: `A budget waits for the replacements of ${names}, which the scheduler ${scheduler} places. What it will do cannot be known; they were rehearsed by the default scheduler's rules.`,
      remedy: "Check that this scheduler is running, and has another node for them.",
      evidence: { scheduler, pods: actors.length },
    };
  });
}

function externalMachines(evicted: readonly Actor[]): Observation[] {
  return evicted.flatMap(({ pod, machine }): Observation[] => {
    if (machine?.fate !== "external") return [];
    return [
      {
        code: "drains/vm-external-eviction",
        severity: "warning",
        objects: [
          { kind: "VirtualMachineInstance", namespace: pod.metadata.namespace, name: machine.name },
          ref("Pod", pod),
        ],
        message: `The drain of ${pod.spec.nodeName} waits for another controller to move virtual machine ${pod.metadata.namespace}/${machine.name}. Whether it will cannot be known.`,
        remedy: "Check that the controller behind its evictionStrategy External is running.",
        evidence: { evictionStrategy: "External" },
      },
    ];
  });
}

function webhooks(inputs: DrainInputs, evicted: readonly Actor[]): Observation[] {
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
  return configurationsOf(inputs).flatMap(({ kind, configuration }): Observation[] => {
    const names = configuration.webhooks.filter(isForeign).map(({ name }) => name);
    if (names.length === 0 || nameOf(configuration) === drainCleaner) return [];
    return [
      {
        code: "drains/eviction-webhook",
        severity: "warning",
        objects: [ref(kind, configuration)],
        message: `The webhook ${listOf(names)} is asked about evictions and may refuse them. What it will answer cannot be known.`,
        remedy: shell`Find out from its owner what it refuses: oc describe ${kind.toLowerCase()} ${nameOf(configuration)}`,
        evidence: { webhooks: names },
      },
    ];
  });
}
