import { controllerOf, fullName, hasEnded, isKeptByFinalizer, ownStopMs, type Pod, podPath, selects } from "./kinds.ts";
import type { Step, UpdateContext } from "./node-update.ts";
import type { ClusterView } from "./view.ts";

export interface Refusal {
  status: number;
  message: string;
  /** When the refused request was sent, on the clock of `performance.now()`. */
  askedAt: number;
}

export function isDrained(view: ClusterView, pod: Pod): boolean {
  if (pod.metadata.annotations?.["kubernetes.io/config.mirror"] !== undefined) return false;
  const owner = controllerOf(pod);
  if (owner?.kind !== "DaemonSet" || hasEnded(pod)) return true;
  return !view.daemonSets.all().some((set) => fullName(set) === `${pod.metadata.namespace}/${owner.name}`);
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

/** Why a drain cannot get rid of a pod. */
export type Hold = { pod: Pod } & ({ why: "refused"; refusal: Refusal } | { why: "finalizer" | "keeps returning" });

/** A workload keeps returning once so many attempts in a row have found a new pod of it on the node. */
const returnsAsProof = 5;

const ownerOf = (pod: Pod) => controllerOf(pod)?.uid ?? pod.metadata.uid;

/** The drain of one cordoned node, as a series of attempts. */
export class Drain {
  /** What the last attempt listed. */
  private listed: Pod[] = [];
  /** The API's last refusal, where it stands, by the pod's uid. */
  private readonly refusals = new Map<string, Refusal | undefined>();
  /** By owner: how many attempts in a row have found a new pod of it. */
  private returns = new Map<string, number>();

  constructor(
    private readonly context: UpdateContext,
    private readonly node: string,
    private readonly tell: (step: Step["step"], detail: string) => void,
  ) {}

  /** Lists the pods anew, and evicts them all at once. */
  async attempt(): Promise<"drained" | "failed" | "timed out"> {
    const { view, life, timings } = this.context;
    const path = `/api/v1/pods?fieldSelector=spec.nodeName=${this.node}`;
    const { items } = await life.insist(() => view.call<{ items: Pod[] }>("GET", path));
    await life.until(() => items.every((pod) => view.pods.version >= Number(pod.metadata.resourceVersion)));
    const pods = items.filter((pod) => isDrained(view, pod));
    const fresh = pods.filter((pod) => !this.listed.some(({ metadata }) => metadata.uid === pod.metadata.uid));
    this.returns = new Map(fresh.map(ownerOf).map((owner) => [owner, (this.returns.get(owner) ?? 0) + 1]));
    this.listed = pods;

    const end = performance.now() + timings.attemptMs;
    const isOver = () => performance.now() >= end;
    const gone = await Promise.all(pods.map((pod) => this.remove(pod, isOver)));
    if (gone.includes(false)) return isOver() ? "timed out" : "failed";
    this.listed = [];
    return "drained";
  }

  /** What holds the drain. It is empty while any pod may yet go, or was last refused before the given time. */
  holdsSince(time: number): Hold[] {
    const { view, timings } = this.context;
    const holds: Hold[] = [];
    for (const pod of view.pods.all()) {
      if (!this.listed.some(({ metadata }) => metadata.uid === pod.metadata.uid)) continue;
      const refusal = this.refusals.get(pod.metadata.uid);
      if (isKeptByFinalizer(pod)) holds.push({ pod, why: "finalizer" });
      else if (refusal && refusal.askedAt > time) holds.push({ pod, why: "refused", refusal });
      else if (!this.keepsReturning(pod)) return [];
      // The pod's own stopping time decides, since a starved machine also lets attempts time out.
      else if (ownStopMs(pod) > timings.attemptMs) holds.push({ pod, why: "keeps returning" });
    }
    return holds;
  }

  /** The namespaces that never come to rest, since each attempt evicts the last one's replacements. */
  restlessNamespaces(): string[] {
    return this.listed.filter((pod) => this.keepsReturning(pod)).map(({ metadata }) => metadata.namespace);
  }

  private keepsReturning(pod: Pod): boolean {
    return (this.returns.get(ownerOf(pod)) ?? 0) > returnsAsProof;
  }

  /** Says whether the pod went. It is asked for by name, so a successor on another node is asked for too. */
  private async remove(pod: Pod, isOver: () => boolean): Promise<boolean> {
    const { view, life, timings } = this.context;
    const { uid } = pod.metadata;
    for (;;) {
      const refusal = await life.insist(() => evict(view, pod));
      if (refusal && !this.refusals.get(uid)) this.tell("refused", `${fullName(pod)} (${refusal.status})`);
      if (!refusal && !pod.metadata.deletionTimestamp) this.tell("evicted", fullName(pod));
      this.refusals.set(uid, refusal);
      if (!refusal) break;
      if (refusal.status !== 429) return false;
      await life.sleep(timings.retryMs);
      if (isOver()) return false;
    }
    await life.until(() => !view.pods.has(pod) || isOver());
    return !view.pods.has(pod);
  }
}
