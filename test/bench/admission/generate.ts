// One seed's namespace: a workload that runs, and the LimitRanges and quotas that come after it.
import { object } from "../../fixtures/objects.ts";
import { Random } from "../forecast/generator/random.ts";

export const nodeNames = ["node-0", "node-1", "node-2", "node-3"];
export const priorityClass = "platform";

const sizes = { cpu: ["10m", "50m", "100m", "250m", "1"], memory: ["16Mi", "64Mi", "100M", "256Mi", "1Gi"] };
const resourceNames = Object.keys(sizes);

function resourcesFrom(random: Random) {
  const [requests, limits] = [{}, {}];
  for (const name of resourceNames) {
    const size = random.int(0, 3);
    if (random.chance(0.75)) requests[name] = sizes[name][size];
    if (random.chance(0.3)) limits[name] = sizes[name][random.int(size, 4)];
  }
  return { requests, limits };
}

function podSpecFrom(random: Random, seed: number, nodes: number) {
  const container = (name: string) => ({ name, image: "registry.invalid/app:1", resources: resourcesFrom(random) });
  const hold = random.pick(["nothing", "nothing", "nothing", "hostPort", "hostNetwork", "node"]);
  const port = 1024 + (seed % 60_000);
  const ports = { hostPort: [{ containerPort: 80, hostPort: port }], hostNetwork: [{ containerPort: port }] }[hold];
  const own = { labelSelector: { matchLabels: { app: "app" } }, topologyKey: "kubernetes.io/hostname" };
  const matchExpressions = [{ key: "kubernetes.io/hostname", operator: "In", values: nodeNames.slice(0, nodes) }];
  const init = { ...container("init"), restartPolicy: random.pick([undefined, "Always"]) };
  return {
    containers: [{ ...container("main"), ports }, ...(random.chance(0.3) ? [container("proxy")] : [])],
    initContainers: random.chance(0.25) ? [init] : [],
    hostNetwork: hold === "hostNetwork",
    priorityClassName: random.pick([undefined, priorityClass]),
    affinity: {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] } },
      podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: hold === "node" ? [own] : [] },
    },
  };
}

function rolloutFrom(random: Random, kind: string, replicas: number) {
  const rolling = (maxSurge, maxUnavailable) => ({
    type: "RollingUpdate",
    rollingUpdate: { maxSurge, maxUnavailable },
  });
  if (kind === "StatefulSet") return { replicas };
  if (kind === "DaemonSet")
    return { updateStrategy: random.pick([{}, rolling(0, "10%"), rolling(1, 0), rolling("50%", 0)]) };
  const strategies = [rolling(1, 0), rolling(0, 1), rolling(2, 1), rolling("25%", "50%"), rolling(0, "25%")];
  return { replicas, strategy: random.pick([{}, {}, { type: "Recreate" }, ...strategies]) };
}

function limitRangeFrom(random: Random, name: string) {
  const type = random.pick(["Container", "Container", "Container", "Pod"]);
  const limit = { type, min: {}, defaultRequest: {}, default: {}, max: {}, maxLimitRequestRatio: {} };
  for (const resource of random.sample(resourceNames, random.int(1, 2))) {
    // In this order, as the API server refuses a range whose bounds cross.
    let size = 0;
    for (const field of type === "Pod" ? ["min", "max"] : ["min", "defaultRequest", "default", "max"]) {
      size = random.int(size, Math.min(4, size + (field === "min" ? 1 : 3)));
      if (random.chance(0.45)) limit[field][resource] = sizes[resource][size];
    }
    if (!limit.min[resource] && random.chance(0.2))
      limit.maxLimitRequestRatio[resource] = random.pick(["2", "5", "7.5"]);
  }
  return object("v1", "LimitRange", name, { spec: { limits: [limit] } });
}

function quotaFrom(random: Random, name: string) {
  const inClass = (operator, values) => ({
    scopeSelector: { matchExpressions: [{ scopeName: "PriorityClass", operator, values }] },
  });
  const scoped = [
    ...["BestEffort", "NotBestEffort", "Terminating", "NotTerminating"].map((scope) => ({ scopes: [scope] })),
    ...["In", "NotIn"].map((operator) => inClass(operator, [priorityClass])),
    ...["Exists", "DoesNotExist"].map((operator) => inClass(operator, undefined)),
  ];
  const scope = random.chance(0.4) ? random.pick(scoped) : {};
  const compute = ["cpu", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"];
  const unscoped = Object.keys(scope).length === 0 ? ["count/pods", "count/replicasets.apps"] : [];
  const counted = scope.scopes?.[0] === "BestEffort" ? ["pods"] : ["pods", "pods", ...compute, ...unscoped];
  const hard = Object.fromEntries(random.sample(counted, random.int(1, 2)).map((resource) => [resource, "1P"]));
  // `fullness` times what is in use becomes the quota, once the quota controller has counted that.
  return {
    quota: object("v1", "ResourceQuota", name, { spec: { ...scope, hard } }),
    fullness: random.pick([0.7, 1, 1, 1.25, 1.5, 2, 10]),
  };
}

export function generate(seed: number) {
  const random = new Random(seed);
  const namespace = `seed-${seed}`;
  const kind = random.pick(["Deployment", "Deployment", "Deployment", "DaemonSet", "StatefulSet"]);
  const replicas = random.int(1, 4);
  const nodes = kind === "DaemonSet" ? replicas : Math.min(nodeNames.length, replicas + random.int(0, 1));
  const template = { metadata: { labels: { app: "app" } }, spec: podSpecFrom(random, seed, nodes) };
  const workload = object("apps/v1", kind, `${namespace}/app`, {
    spec: { selector: { matchLabels: { app: "app" } }, template, ...rolloutFrom(random, kind, replicas) },
  });
  const several = (counts: number[], make) =>
    Array.from({ length: random.pick(counts) }, (_, index) => make(random, `${namespace}/rule-${index}`));
  const ranges = several([0, 0, 0, 0, 1, 1, 1, 2], limitRangeFrom);
  return { seed, namespace, workload, replicas, ranges, quotas: several([0, 1, 1, 1, 2], quotaFrom) };
}
