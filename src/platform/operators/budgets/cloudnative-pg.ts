import type { Budget } from "../../../cluster/inputs/budgets.ts";
import type { Pod } from "../../../cluster/inputs/pods.ts";
import { findIn, nameOf } from "../../../cluster/meta.ts";
import { listOf } from "../../../util/wording.ts";
import { manual, ocIn, type Proposal } from "../../proposals.ts";
import { controller, isDown, labelled, type OutageOf, unattended } from "./controller.ts";
import { type BudgetRule, groupOf, holds, isShut, type Ruling, selectedLabel } from "./ruling.ts";
import { hasStandby } from "./standby.ts";

interface Build {
  operator: string;
  group: string;
  prefix: string;
  input: "cnpgClusters" | "noobaaDatabases" | "edbClusters";
  outageOf: OutageOf;
}

const isCnpg = labelled("app.kubernetes.io/name", "cloudnative-pg");
const isNooBaa = labelled("app", "noobaa");

/** It serves only its own namespace, and its Cluster is rewritten from the NooBaa resource. */
const nooBaa: Build = {
  operator: "NooBaa's CloudNativePG",
  group: "postgresql.cnpg.noobaa.io",
  prefix: "cnpg.io",
  input: "noobaaDatabases",
  outageOf: controller("NooBaa's CloudNativePG operator", (object) => isCnpg(object) && isNooBaa(object)),
};

const builds: readonly Build[] = [
  {
    operator: "CloudNativePG",
    group: "postgresql.cnpg.io",
    prefix: "cnpg.io",
    input: "cnpgClusters",
    outageOf: controller("the CloudNativePG operator", (object) => isCnpg(object) && !isNooBaa(object)),
  },
  nooBaa,
  {
    operator: "EDB Postgres",
    group: "postgresql.k8s.enterprisedb.io",
    prefix: "k8s.enterprisedb.io",
    input: "edbClusters",
    outageOf: controller("the EDB Postgres operator", labelled("app.kubernetes.io/name", "cloud-native-postgresql")),
  },
];

/** Two builds share their labels, so an owner's group comes first. */
function buildOf(budget: Budget, pod: Pod): Build | undefined {
  const groups = [budget, pod].flatMap(({ metadata }) => metadata.ownerReferences.map(groupOf));
  const alike = builds.filter(({ prefix }) =>
    ["cluster", "instanceRole"].some((key) => selectedLabel(budget, `${prefix}/${key}`)),
  );
  return alike.find(({ group }) => groups.includes(group)) ?? alike[0];
}

/** A cordon makes the operator switch over, after which the budget no longer selects the pod. */
export const cloudNativePg: BudgetRule = (budget, pods, context) => {
  const [primary] = pods;
  const build = primary && buildOf(budget, primary);
  if (!primary || !build) return undefined;
  const { operator, prefix } = build;
  const { namespace, ownerReferences } = budget.metadata;
  const role = selectedLabel(budget, `${prefix}/instanceRole`) ?? selectedLabel(budget, "role");
  const isOwn = role === "primary" || ownerReferences.some((owner) => groupOf(owner) === build.group);
  if (!isOwn) return undefined;
  const outage = build.outageOf(context, build === nooBaa ? { namespace } : {});
  if (outage) return unattended(operator, outage, isShut(budget, pods));
  if (role !== "primary") return { operator, stance: "counts" };

  const cluster = selectedLabel(budget, `${prefix}/cluster`) ?? nameOf(budget).replace(/-primary$/, "");
  const reading = context.inputs[build.input];
  const spec = findIn(reading.items, namespace, cluster)?.spec;
  const ruling: Ruling = { operator, stance: "yields", refinedBy: [{ reading, namespace }] };
  const isWithdrawn =
    spec?.enablePDB === false ||
    (spec?.nodeMaintenanceWindow.inProgress && spec.nodeMaintenanceWindow.reusePVC !== false);
  if (isWithdrawn) return ruling;

  const replicas = context.podsIn(namespace).filter((pod) => {
    const { labels } = pod.metadata;
    const isHelper = `${prefix}/jobRole` in labels || `${prefix}/poolerName` in labels;
    const isInstance = !isHelper && (labels[`${prefix}/podRole`] ?? "instance") === "instance";
    return pod !== primary && labels[`${prefix}/cluster`] === cluster && isInstance;
  });
  if (spec ? spec.instances <= 1 : replicas.length === 0) {
    // Unless the Cluster says so, a rollout may just have evicted the replica.
    const heals = !spec && context.rollingSince !== undefined;
    const reason = "the database has one instance, so there is no replica to switch over to";
    return holds({ ...ruling, heals }, reason, addReplica(build, namespace, cluster));
  }
  const look = ocIn(namespace, "get", "pods", "-o", "wide", "-l", `${prefix}/cluster=${cluster}`);
  const healing = { ...ruling, heals: true };
  if (!hasStandby(primary, replicas, context)) {
    const reason = "no ready replica on another schedulable node can take over";
    return holds(healing, reason, [manual("Get a replica ready on another node", look)]);
  }
  const unready = replicas.filter((pod) => isDown(pod, context));
  if (unready.length === 0 || unready.some(({ status }) => ["Failed", "Pending"].includes(status.phase))) return ruling;
  const reason = `the switchover waits until every instance is ready, including ${listOf(unready.map(nameOf))}`;
  return holds(healing, reason, [manual("Get every instance ready", look)]);
};

/** A further instance needs storage, and how long it takes to fill cannot be known, so a person adds it. */
function addReplica(build: Build, namespace: string, cluster: string): Proposal[] {
  const resource = `clusters.${build.group}`;
  if (build === nooBaa) {
    const title = `Add a replica in the NooBaa resource, from which the instances of ${resource}/${cluster} are rewritten`;
    return [manual(title, ocIn(namespace, "edit", "noobaa"))];
  }
  const object = { kind: "Cluster", namespace, name: cluster };
  return [
    { ...manual("Add a replica"), changes: [{ object, resource, path: ["spec", "instances"], seen: 1, wanted: 2 }] },
    {
      title: "Accept its outage",
      risk: "downtime",
      changes: [{ object, resource, path: ["spec", "enablePDB"], seen: true, wanted: false }],
    },
  ];
}
