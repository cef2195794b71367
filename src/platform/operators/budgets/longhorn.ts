import { controllerOf, findNamed, nameOf } from "../../../cluster/meta.ts";
import { fieldShortfall } from "../../../cluster/reading.ts";
import { groupBy } from "../../../util/collections.ts";
import { listOf } from "../../../util/wording.ts";
import { manual, ocIn } from "../../proposals.ts";
import { pvcNamesOf } from "../../workloads/workloads.ts";
import { controller, isDown, labelled, unattended } from "./controller.ts";
import { type BudgetRule, holds, isSetAside, isShut, oncePerContext, type RuleContext, type Ruling } from "./ruling.ts";

const operator = "Longhorn";
const outageOf = controller("longhorn-manager", labelled("app", "longhorn-manager"));

/** A volume, as a node that has one of its healthy replicas sees it. */
interface Stored {
  name: string;
  isLast: boolean;
  /** The replica goes on running through the node's drain. */
  staysRunning: boolean;
  /** No other node can take the replica. */
  isStranded: boolean;
}

interface Policy {
  /** Whether the volume keeps the node's budget for ever. */
  keeps(volume: Stored): boolean;
  what: string;
  fix: string;
}

/** By `node-drain-policy`. Under the fifth, `always-allow`, no replica keeps a budget. */
const policies = new Map<string, Policy>(
  Object.entries<Policy>({
    "block-if-contains-last-replica": {
      keeps: ({ isLast }) => isLast,
      what: "the node has the last healthy replica of",
      fix: "Give the volume a second healthy replica",
    },
    "allow-if-replica-is-stopped": {
      keeps: ({ isLast, staysRunning }) => isLast && staysRunning,
      what: "another node uses this node's last healthy replica of",
      fix: "Give the volume a second healthy replica, stop what uses it",
    },
    "block-for-eviction-if-contains-last-replica": {
      keeps: ({ isLast, isStranded }) => isLast && isStranded,
      what: "no other node can take the last healthy replica of",
      fix: "Add a storage node",
    },
    "block-for-eviction": {
      keeps: ({ isStranded }) => isStranded,
      what: "every replica must move first, and no other node can take that of",
      fix: "Add a storage node, keep fewer replicas",
    },
  }),
);

function setting(name: string, { inputs }: RuleContext): string {
  return findNamed(inputs.longhornSettings.items, name)?.value ?? "";
}

/** Longhorn deletes an instance manager's budget once its node can safely go. */
export const longhorn: BudgetRule = (budget, pods, context) => {
  const { namespace, name } = budget.metadata;
  const node = pods[0]?.spec.nodeName;
  if (node === undefined || !name.startsWith("instance-manager-")) return undefined;
  const needsOwnManager = /^v?1\.([0-3]\.|4\.[01]\b)/.test(setting("current-longhorn-version", context));
  const outage = outageOf(context, needsOwnManager ? { node } : {});
  if (outage) return unattended(operator, outage, isShut(budget, pods));
  const { longhornVolumes, longhornReplicas, longhornSettings } = context.inputs;
  const dependsOn = [longhornVolumes, longhornReplicas, longhornSettings].map((reading) => ({ reading, namespace }));
  const ruling: Ruling = { operator, stance: "yields", dependsOn };

  const pinned = volumesThatStayAttached(node, context);
  if (pinned.length > 0) {
    const reason = `${listOf(pinned)} would stay attached to the node, as no pod that the drain evicts uses it`;
    return holds(ruling, reason, [manual("Detach it in Longhorn before the update")]);
  }
  const policy = policies.get(setting("node-drain-policy", context) || "block-if-contains-last-replica");
  const kept = (storedByNode(context).get(node) ?? []).filter((volume) => policy?.keeps(volume));
  if (!policy || kept.length === 0) return ruling;
  const edit = ocIn(namespace, "edit", "settings.longhorn.io", "node-drain-policy");
  const volumes = listOf([...new Set(kept.map((volume) => `volume ${volume.name}`))]);
  return holds(ruling, `${policy.what} ${volumes}`, [manual(policy.fix), manual("Choose another policy", edit)]);
};

function volumesThatStayAttached(node: string, { inputs, podsIn }: RuleContext): string[] {
  const staying = inputs.longhornVolumes.items.filter(({ status: { state, currentNodeID, kubernetesStatus } }) => {
    if (state !== "attached" || currentNodeID !== node) return false;
    const users = podsIn(kubernetesStatus.namespace).filter((pod) =>
      pvcNamesOf(pod).includes(kubernetesStatus.pvcName),
    );
    return (
      users.length === 0 || users.some((pod) => pod.spec.nodeName === node && controllerOf(pod)?.kind === "DaemonSet")
    );
  });
  return staying.map((volume) => `volume ${nameOf(volume)}`);
}

const storedByNode = oncePerContext((context): ReadonlyMap<string, Stored[]> => {
  const { inputs, rollingSince } = context;
  const volumes = new Map(inputs.longhornVolumes.items.map((volume) => [nameOf(volume), volume]));
  const managers = inputs.pods.items.filter(labelled("longhorn.io/component", "instance-manager"));
  // A drain takes a node's instance manager away for a while, but not its longhorn-manager.
  const storageNodes = [...managers, ...inputs.pods.items.filter(labelled("app", "longhorn-manager"))]
    .filter((pod) => pod.spec.nodeName && !isDown(pod, context) && !isSetAside(pod.spec.nodeName, context))
    .map(({ spec }) => spec.nodeName);
  const isPlacementKnown = !fieldShortfall(inputs.longhornVolumes, "spec.replicaSoftAntiAffinity");
  const sharesByDefault = setting("replica-soft-anti-affinity", context) === "true";
  // A replica that this rollout took down is rebuilt when its node returns.
  const counts = (failedAt: string): boolean =>
    failedAt === "" || Date.parse(failedAt) >= (rollingSince ?? Number.POSITIVE_INFINITY);
  const healthy = inputs.longhornReplicas.items.filter(({ spec }) => spec.healthyAt !== "" && counts(spec.failedAt));

  const stored = [...groupBy(healthy, ({ spec }) => spec.volumeName)].flatMap(([name, replicas]) => {
    const volume = volumes.get(name);
    const holders = new Set(replicas.map(({ spec }) => spec.nodeID));
    const sharing = volume?.spec.replicaSoftAntiAffinity;
    const mayShare = sharing === "enabled" || (sharing !== "disabled" && sharesByDefault);
    return replicas.map(({ spec: { nodeID, desireState }, status }) => ({
      nodeID,
      name,
      isLast: holders.size === 1,
      staysRunning: [desireState, status.currentState].includes("running") && volume?.status.currentNodeID !== nodeID,
      isStranded:
        isPlacementKnown && !storageNodes.some((other) => (mayShare ? other !== nodeID : !holders.has(other))),
    }));
  });
  return groupBy(stored, ({ nodeID }) => nodeID);
});
