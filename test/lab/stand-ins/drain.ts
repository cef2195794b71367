import { controllerOf, fullName, hasEnded, type Pod, podPath, selects } from "./kinds.ts";
import type { Lifetime } from "./lifetime.ts";
import type { ClusterView } from "./view.ts";

export interface Refusal {
  status: number;
  message: string;
  /** When the refused request was sent, on the clock of `performance.now()`. */
  askedAt: number;
}

export function isDrained(pod: Pod): boolean {
  if (pod.metadata.annotations?.["kubernetes.io/config.mirror"] !== undefined) return false;
  return controllerOf(pod)?.kind !== "DaemonSet" || hasEnded(pod);
}

export function budgetsOver(view: ClusterView, pod: Pod): string[] {
  return view.budgets
    .all()
    .filter(({ metadata, spec }) => metadata.namespace === pod.metadata.namespace && selects(spec.selector, pod))
    .map(fullName);
}

/** Gives nothing when the pod is evicted, or is gone already. */
export async function evict(view: ClusterView, pod: Pod, { dryRun = false } = {}): Promise<Refusal | undefined> {
  const { name, namespace } = pod.metadata;
  const askedAt = performance.now();
  const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name, namespace } };
  const path = `${podPath(pod)}/eviction${dryRun ? "?dryRun=All" : ""}`;
  const { status, body } = await view.lab.request<{ message?: string }>("POST", path, eviction);
  return status < 300 || status === 404 ? undefined : { status, message: body.message ?? "", askedAt };
}

/** The drain of one cordoned node. It lists the pods once, so a pod that lands on the node later stays. */
export class Drain {
  /** The pods that are not gone yet, each with the API's last refusal if it stands. */
  readonly remaining = new Map<Pod, Refusal | undefined>();

  constructor(
    private readonly view: ClusterView,
    private readonly life: Lifetime,
    private readonly retryMs: number,
    private readonly tell: (step: "evicted" | "refused", detail: string) => void,
  ) {}

  async run(node: string): Promise<void> {
    const path = `/api/v1/pods?fieldSelector=spec.nodeName=${node}`;
    const { items } = await this.life.insist(() => this.view.call<{ items: Pod[] }>("GET", path));
    await Promise.all(items.filter(isDrained).map((pod) => this.remove(pod)));
  }

  private async remove(pod: Pod): Promise<void> {
    const { view, life, remaining } = this;
    remaining.set(pod, undefined);
    await life.until(() => view.pods.version >= Number(pod.metadata.resourceVersion));
    while (view.pods.has(pod)) {
      const refusal = await life.insist(() => evict(view, pod));
      if (!refusal) this.tell("evicted", fullName(pod));
      else if (!remaining.get(pod)) this.tell("refused", `${fullName(pod)} (${refusal.status})`);
      remaining.set(pod, refusal);
      await (refusal ? life.sleep(this.retryMs) : life.until(() => !view.pods.has(pod)));
    }
    remaining.delete(pod);
  }
}
