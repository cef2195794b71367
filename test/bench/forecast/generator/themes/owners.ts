import type { Theme } from "../tenant.ts";
import { type BudgetSpec, podObject } from "../workloads.ts";

const labels = { tier: "shared" };
const selector = { matchLabels: labels };

export const barePods: Theme = (tenant) => {
  const { random, namespace } = tenant;
  const count = random.int(1, 3);
  const missingOwner = { apiVersion: "apps/v1", kind: "ReplicaSet", name: "gone", uid: "gone", controller: true };
  const isOrphan = random.chance(0.15);
  tenant.covers(isOrphan ? "owner: missing" : "owner: none");
  const metadata = isOrphan ? { ownerReferences: [missingOwner] } : {};
  tenant.add(
    Array.from({ length: count }, (_, n) => podObject(namespace, `bare-${n}`, { name: "bare", labels }, metadata)),
  );
  const managed = random.chance(0.6) ? tenant.app({ labels }).replicas : 0;
  const limit = random.pick([
    { minAvailable: count + managed - 1 },
    { minAvailable: Math.max(0, managed - 1) },
    { minAvailable: 1 },
    { maxUnavailable: 1 },
  ]);
  if (isOrphan && "maxUnavailable" in limit) tenant.covers("budget: SyncFailed");
  tenant.budget("shared", { ...limit, selector });
};

export const jobs: Theme = (tenant) => {
  const { random, hosts } = tenant;
  const backoffLimit = random.pick([0, 0, 1, 2, 6]);
  tenant.covers(backoffLimit < 6 ? "Job: few retries" : "Job: many retries");
  const isConfined = random.chance(0.4);
  const pod = isConfined ? { nodeSelector: tenant.reserve([hosts[0]]) } : {};
  const job = tenant.app({ name: "batch", kind: "Job", labels, pod, spec: { backoffLimit } });
  const others = random.chance(0.35) ? tenant.app({ labels }).replicas : 0;
  const needsScale = random.chance(0.15);
  if (needsScale) tenant.covers("budget: SyncFailed");
  const limit = needsScale ? { maxUnavailable: 1 } : { minAvailable: job.replicas + others - 1 };
  tenant.budget("shared", { ...limit, selector });
};

export const daemonSets: Theme = (tenant) => {
  const { random, hosts } = tenant;
  tenant.app({ name: "agent", kind: "DaemonSet", labels });
  const others = random.chance(0.5) ? tenant.app({ labels }).replicas : 0;
  const limit = tenant.variant<BudgetSpec>("budget", {
    SyncFailed: { maxUnavailable: 1 },
    "counts DaemonSet pods": { minAvailable: hosts.length + others - random.int(0, 2) },
  });
  tenant.budget("shared", { ...limit, selector });
};
