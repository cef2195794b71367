import type { Pod } from "../../src/cluster/inputs/pods.ts";
import { controllerOf, minutesSince, nameOf } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, needs, ref, wants } from "../../src/engine/check.ts";
import { firstOf } from "../../src/engine/codes.ts";
import { type Change, manual, ocOn, type Remedy } from "../../src/engine/fixes.ts";
import { type AdmissionWebhook, connectionError, type Step } from "../../src/platform/admission/webhooks.ts";
import { pendingNodes } from "../../src/platform/nodes/rollout.ts";
import { oc } from "../../src/platform/oc.ts";
import { troubleOf } from "../../src/platform/workloads/pod-trouble.ts";
import { isEmptySelector } from "../../src/platform/workloads/selectors.ts";
import { workloadOf } from "../../src/platform/workloads/workloads.ts";
import type { Gap, ObjectRef } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { count, excerpt, listOf } from "../../src/util/wording.ts";
import { ailingPartsOf, type Backend, type Backends } from "./backends.ts";
import type { Refusal } from "./codes.ts";
import { Reach } from "./reach.ts";

export const admissionWebhookInputs = [
  "namespaces",
  "operators",
  "budgets",
  "pools",
  "kubeApiServer",
  "deployments",
  "daemonSets",
] as const;
type AdmissionWebhookInputs = Pick<
  Inputs,
  (typeof admissionWebhookInputs)[number] | "pods" | "nodes" | "endpointSlices"
>;

const refusals: Record<Exclude<Step, "manifests">, string> = {
  starts: "new pods",
  evictions: "evictions",
  deletions: "the removal of pods",
  nodes: "changes to nodes",
};

/** The webhooks of one configuration that one service answers for. */
interface Group {
  members: [AdmissionWebhook, ...AdmissionWebhook[]];
  backend: Backend;
}

interface Outage {
  code: Refusal["code"];
  /** Nothing but a person will end it. */
  isLasting: boolean;
  parts: ObjectRef[];
  /** Follows the webhook's name in a sentence. */
  state: string;
  when: string;
  sequel?: string;
  remedy: Remedy;
}

function isOnPodsOrNodes({ steps }: AdmissionWebhook): boolean {
  return steps.some((step) => step !== "manifests");
}

export function judgeAdmissionWebhooks(
  webhooks: readonly AdmissionWebhook[],
  backends: Backends,
  inputs: AdmissionWebhookInputs,
  context: Context,
): { findings: Refusal[]; gaps: Gap[] } {
  if (webhooks.length === 0) return { findings: [], gaps: [] };
  const reach = new Reach(inputs);
  const drained = new Set(
    pendingNodes(inputs, context)
      .filter(({ drains, deferred }) => drains && !deferred)
      .map(({ node }) => nameOf(node)),
  );
  // Nothing is evicted on a single node.
  const isUsed = (step: Step): boolean => step !== "evictions" || context.topology !== "SingleReplica";
  const groups = groupBy(
    webhooks.map((each) => ({ ...each, steps: each.steps.filter(isUsed) })),
    ({ kind, configuration, service }) => `${kind} ${nameOf(configuration)} ${service.namespace}/${service.name}`,
  );
  const findings: Refusal[] = [];
  const servedIn = (some: readonly AdmissionWebhook[]): string[] => some.map(({ service }) => service.namespace);
  // An older capture holds the endpoints of only those that are asked about pods or nodes.
  const gaps = [
    ...needs(inputs.endpointSlices, servedIn(webhooks.filter(isOnPodsOrNodes))),
    ...wants(inputs.endpointSlices, servedIn(webhooks)),
  ];
  for (const members of groups.values()) {
    const group = { members, backend: backends.of(members[0].service) };
    const outages = [
      noEndpoint(group, backends, reach, context.now) ?? unreachable(group, inputs),
      oneNode(group, drained, reach),
    ].filter((outage) => outage !== undefined);
    if (outages.length === 0) continue;
    const selectsNamespaces = members.some(({ webhook }) => !isEmptySelector(webhook.namespaceSelector));
    const isSelective = selectsNamespaces || members.some(({ webhook }) => !isEmptySelector(webhook.objectSelector));
    const unlabelled = selectsNamespaces ? needs(inputs.namespaces) : [];
    if (members.some(isOnPodsOrNodes))
      gaps.push(...unlabelled, ...(isSelective ? needs(inputs.pods) : []), ...wants(inputs.budgets));
    else if (isSelective) gaps.push(...wants(inputs.namespaces));
    const isPatch = context.update.target?.kind === "patch";
    const refusal = firstOf(
      ...outages.map((outage) => finding(group, outage, reach, unlabelled.length === 0, isPatch)),
    );
    if (refusal) findings.push(refusal);
  }
  return { findings, gaps };
}

function finding(
  { members, backend }: Group,
  outage: Outage,
  reach: Reach,
  knowsNamespaces: boolean,
  isPatch: boolean,
): Refusal | undefined {
  const active = members
    // A manifest is tried again, so it outlasts a drain.
    .map((member) =>
      outage.code === "webhooks/lost-in-drain"
        ? { ...member, steps: member.steps.filter((step) => step !== "manifests") }
        : member,
    )
    .map((member) => ({ ...member, ...reach.stakesOf(member, isPatch) }))
    .filter(({ steps }) => steps.length > 0);
  if (active.length === 0) return undefined;
  const [{ kind, configuration }] = members;
  const names = active.map(({ webhook }) => webhook.name);
  const steps = [...new Set(active.flatMap((member) => member.steps))];
  const resources = [...new Set(active.flatMap((member) => member.resources))];
  const refused = steps.map((step) =>
    step === "manifests" ? `the update's writes to ${listOf(resources, 3)}` : refusals[step],
  );
  // Match conditions are CEL, which is not evaluated here.
  const isVital = active.some((member) => member.isVital && member.webhook.matchConditions.length === 0);
  const service = `${backend.namespace}/${backend.name}`;
  return {
    code: outage.code,
    qualifier: service,
    severity: outage.isLasting && isVital && knowsNamespaces ? "blocker" : "warning",
    objects: [ref(kind, configuration), ...outage.parts],
    message: `The admission webhook ${listOf(names, 3)} fails closed, and its service ${service} ${outage.state}. ${outage.when} the API server refuses ${listOf(refused)}${isVital ? "" : " where the webhook applies"}.${outage.sequel ?? ""}`,
    remedy: outage.remedy,
    evidence: { webhooks: names, service, readyEndpoints: backend.ready?.length ?? null, refuses: steps },
  };
}

function noEndpoint({ members, backend }: Group, backends: Backends, reach: Reach, now: number): Outage | undefined {
  if (backend.ready?.length !== 0) return undefined;
  const [{ kind, configuration }] = members;
  const isYoung = (pod: Pod): boolean => minutesSince(troubleOf(pod)?.since, now) < 10;
  const isComing = backend.pods.some(isYoung) && backends.isBeingReplaced(backend, now);
  const locksItselfOut = members.some((member) => backend.pods.some((pod) => reach.sees(member, "starts", pod)));
  const object = ref(kind, configuration);
  const fix = manual("Bring its pods back", oc`-n ${backend.namespace} get pods -o wide`);
  return {
    code: "webhooks/no-endpoint",
    isLasting: !isComing,
    parts: ailingPartsOf(backend),
    state: backend.isMissing ? "does not exist" : "has no ready endpoint",
    when: "While that lasts,",
    remedy: backend.isMissing
      ? [manual("Reinstall its add-on, or remove what that left behind", ocOn("delete", object))]
      : locksItselfOut || backend.pods.length === 0
        ? [
            fix,
            manual("If it refuses its own pods, set its failurePolicy to Ignore until they run", ocOn("edit", object)),
          ]
        : [fix],
  };
}

function unreachable({ members, backend }: Group, { kubeApiServer }: AdmissionWebhookInputs): Outage | undefined {
  const [error] = kubeApiServer.items.flatMap((config) =>
    members.flatMap((each) => connectionError(each, config) ?? []),
  );
  if (error === undefined) return undefined;
  return {
    code: "webhooks/unreachable",
    // The operator connects from its own pod, and not from where the API server runs.
    isLasting: false,
    parts: ailingPartsOf(backend),
    state: `cannot be reached by the API server's operator (${excerpt(error, 160)})`,
    when: "If the API server cannot either,",
    remedy: [
      manual(
        "Check its port, its caBundle and the namespace's network policies",
        oc`-n ${backend.namespace} describe service ${backend.name}`,
      ),
    ],
  };
}

function oneNode({ members, backend }: Group, drained: ReadonlySet<string>, reach: Reach): Outage | undefined {
  const ready = backend.ready ?? [];
  const [node, ...others] = new Set(ready.map(({ nodeName }) => nodeName));
  if (!node || others.length > 0 || !drained.has(node)) return undefined;
  const pods = backend.pods.filter((pod) => ready.some(({ targetRef }) => targetRef.name === nameOf(pod)));
  // These are not evicted, and come back with their node.
  const staying = pods.filter((pod) => ["DaemonSet", "Node"].includes(controllerOf(pod)?.kind ?? ""));
  const evicted = pods.filter((pod) => !staying.includes(pod));
  if (evicted.some((pod) => reach.isGuarded(pod))) return undefined;
  const locksItselfOut =
    staying.length === 0 &&
    evicted.length > 0 &&
    evicted.every((pod) => members.some((member) => reach.sees(member, "starts", pod)));
  const workload = evicted[0] && workloadOf(evicted[0]);
  const changes: Change[] =
    backend.pods.length === 1 && workload && ["Deployment", "StatefulSet"].includes(workload.kind)
      ? [{ object: workload, path: ["spec", "replicas"], seen: 1, wanted: 2 }]
      : [];
  return {
    code: "webhooks/lost-in-drain",
    // A replacement is asked for as the old pod begins to stop, so it may still get through.
    isLasting: false,
    parts: [
      { kind: "Service", namespace: backend.namespace, name: backend.name },
      ...pods.map((pod) => ref("Pod", pod)),
      { kind: "Node", name: node },
    ],
    state: `has ${ready.length === 1 ? "its only endpoint" : `all ${count(ready.length, "endpoint")}`} on ${node}`,
    when: "From that node's drain until one is back,",
    sequel: locksItselfOut ? " If it refuses its own replacement, none comes back." : "",
    remedy: [
      {
        title: `${locksItselfOut ? "Exempt its own namespace in its namespaceSelector. " : ""}Run replicas on two nodes, under a PodDisruptionBudget with minAvailable 1`,
        risk: "manual",
        changes,
      },
    ],
  };
}
