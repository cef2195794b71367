// Asks the admission check about some seeds' workloads, and then has the real controllers roll them out.
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { amountOf, quantityOf } from "../../../src/platform/workloads/requests.ts";
import { Cluster } from "../../fixtures/cluster.ts";
import { object } from "../../fixtures/objects.ts";
import { type Lab, startLab } from "../../lab/lab.ts";
import { generate, nodeNames, priorityClass } from "./generate.ts";

export interface Trial {
  seed: number;
  /** `finishes`, or what holds the rollout: `quota`, `limit-range` or `pending`. */
  forecast: string;
  message?: string;
  /** The check says that it cannot tell. */
  inDoubt: boolean;
  /** A stalled rollout may have a Pending pod and a refused one. */
  real: string[];
  refusal?: string;
}

export const agrees = ({ forecast, real }: Trial): boolean => real.includes(forecast);

const plugin = fileURLToPath(new URL("../../../dist/kubectl-upgrade_preflight.cjs", import.meta.url));

const paths = {
  Pod: "/api/v1/pods",
  ResourceQuota: "/api/v1/resourcequotas",
  Deployment: "/apis/apps/v1/deployments",
  ReplicaSet: "/apis/apps/v1/replicasets",
  DaemonSet: "/apis/apps/v1/daemonsets",
  StatefulSet: "/apis/apps/v1/statefulsets",
};

async function list(lab: Lab, kind: string) {
  const { apiVersion, items } = (await lab.request("GET", paths[kind])).body;
  return items.map((item) => ({ apiVersion, kind, ...item }));
}

export async function startAdmissionLab(): Promise<Lab> {
  const lab = await startLab({ controllers: true, moreControllers: ["resourcequota"] });
  const allocatable = { cpu: "4000", memory: "4000Gi", pods: "4000" };
  await lab.apply([
    ...new Cluster({ shape: "hosted", workers: 0, now: Date.now() }).objects,
    object("scheduling.k8s.io/v1", "PriorityClass", priorityClass, { value: 1000 }),
    ...nodeNames.map((name) =>
      object("v1", "Node", name, {
        metadata: { labels: { "kubernetes.io/hostname": name } },
        status: { allocatable, capacity: allocatable, conditions: [{ type: "Ready", status: "True" }] },
      }),
    ),
  ]);
  lab.kubelets.runPods();
  return lab;
}

function hasRolledOut({ namespace, replicas }, pods, revision?: string): boolean {
  const own = pods.filter(({ metadata }) => metadata.namespace === namespace);
  const isDone = ({ metadata, status }) => status.phase === "Running" && metadata.annotations?.revision === revision;
  return own.length === replicas && own.every(isDone);
}

async function tighten(lab: Lab, { quota, fullness }): Promise<void> {
  const statusOnce = (test) =>
    lab.waitFor("the quota controller", async () => {
      const { status } = await lab.get(quota);
      return Object.keys(quota.spec.hard).every((name) => status.used?.[name] && test(status.hard[name])) && status;
    });
  await lab.apply(quota);
  const { used } = await statusOnce(() => true);
  const hard = Object.entries<string>(used).map(([name, inUse]) => [
    name,
    quantityOf(name, Math.ceil((amountOf(name, inUse) || (fullness > 1 ? 1e12 : 0)) * fullness)),
  ]);
  await lab.patch(quota, { spec: { hard: Object.fromEntries(hard) } });
  await statusOnce((allowed) => allowed !== "1P");
}

/** A controller backs off after a refusal, so quiet counts only after each has been made to try again. */
async function untilQuiet(lab: Lab): Promise<void> {
  const state = async () => (await list(lab, "Pod")).map(({ metadata }) => metadata.resourceVersion).join();
  for (let round = 0, nudged = false; ; round++) {
    const before = await state();
    await sleep(1500);
    const isQuiet = before === (await state());
    if (isQuiet && nudged) return;
    nudged = isQuiet;
    if (!isQuiet) continue;
    const owners = await Promise.all(["ReplicaSet", "DaemonSet", "StatefulSet"].map((kind) => list(lab, kind)));
    const nudge = { metadata: { annotations: { nudge: String(round) } } };
    const quiet = await state();
    await Promise.all(owners.flat().map((owner) => lab.patch(owner, nudge)));
    nudged = quiet === (await state());
  }
}

async function outcomeOf(lab: Lab, scenario, pods): Promise<Pick<Trial, "real" | "refusal">> {
  if (hasRolledOut(scenario, pods, "2")) return { real: ["finishes"] };
  const { namespace, workload } = scenario;
  const dryRun = `/api/v1/namespaces/${namespace}/pods?dryRun=All`;
  const next = { metadata: { name: "next" }, spec: workload.spec.template.spec };
  // The API server takes several ranges in an order that changes between requests, and tells only the first refusal.
  const tries = scenario.ranges.length > 1 ? 60 : 1;
  const replies = await Promise.all(Array.from({ length: tries }, () => lab.request("POST", dryRun, next)));
  const messages = new Set(replies.map(({ status, body }) => status >= 400 && body.message));
  const creation = (await lab.get(workload)).status.conditions?.find(
    ({ reason }) => reason === "ReplicaSetCreateError",
  );
  const refusals: string[] = [...messages, creation?.message].filter(Boolean);
  const isPending = pods.some(({ metadata, spec }) => metadata.namespace === namespace && !spec.nodeName);
  const real = refusals.map((message) => (/(exceeded|failed) quota/.test(message) ? "quota" : "limit-range"));
  return { real: [...real, ...(isPending ? ["pending"] : [])], refusal: refusals.join("; ") };
}

/** The seeds run side by side, a namespace each, and their workloads are removed afterwards. */
export async function runTrials(lab: Lab, seeds: number[]): Promise<Trial[]> {
  const scenarios = seeds.map(generate);
  const annotations = { "include.release.openshift.io/self-managed-high-availability": "true" };
  await lab.apply(
    scenarios.flatMap(({ namespace, workload }) => [
      object("v1", "Namespace", namespace, { metadata: { annotations } }),
      workload,
    ]),
  );
  await lab.waitFor(
    "the first pods",
    async () => {
      const pods = await list(lab, "Pod");
      return scenarios.every((scenario) => hasRolledOut(scenario, pods));
    },
    120_000,
  );
  await lab.apply(scenarios.flatMap(({ ranges }) => ranges));
  await Promise.all(scenarios.flatMap(({ quotas }) => quotas.map((quota) => tighten(lab, quota))));

  const args = [plugin, "--only", "admission", "-o", "json"];
  const { stdout, stderr } = await lab.run(process.execPath, args, { user: "preflight" });
  if (!stdout) throw new Error(`The plugin gave no report: ${stderr}`);
  const { findings } = JSON.parse(stdout).checks.find(({ id }) => id === "admission");

  const next = { spec: { template: { metadata: { annotations: { revision: "2" } } } } };
  await Promise.all(scenarios.map(({ workload }) => lab.patch(workload, next)));
  await untilQuiet(lab);
  const pods = await list(lab, "Pod");
  const trials = await Promise.all(
    scenarios.map(async (scenario): Promise<Trial> => {
      const found = findings.find(({ objects }) => objects.some(({ namespace }) => namespace === scenario.namespace));
      const refuser = { "admission/quota": "quota", "admission/limit-range": "limit-range" }[found?.code];
      return {
        seed: scenario.seed,
        forecast: found ? (refuser ?? "pending") : "finishes",
        message: found?.message,
        inDoubt: refuser !== undefined && found.severity === "warning",
        ...(await outcomeOf(lab, scenario, pods)),
      };
    }),
  );
  for (const kind of ["Deployment", "ReplicaSet", "DaemonSet", "StatefulSet", "Pod", "ResourceQuota"])
    await lab.remove(await list(lab, kind));
  return trials;
}
