import { ApiError } from "../api.ts";
import type { Lab } from "../lab.ts";
import type { Budget, Job, Node, Pod, Pool, ReplicaSet, Stored } from "./kinds.ts";
import { Lifetime } from "./lifetime.ts";

/** What happens in this namespace is the stand-ins' own doing, and does not count as a change. */
export const canaryNamespace = "kube-public";

/** The objects of one kind, kept current by a watch. */
export class Watched<T extends Stored> {
  private objects = new Map<string, T>();
  private readonly listeners: ((before: T | undefined, after: T | undefined) => void)[] = [];
  /** The newest resourceVersion seen; 0 until the first list. */
  version = 0;

  constructor(
    private readonly view: ClusterView,
    private readonly path: string,
  ) {}

  all(): T[] {
    return [...this.objects.values()];
  }

  has({ metadata }: Stored): boolean {
    return this.objects.has(metadata.uid);
  }

  named(name: string): T | undefined {
    return this.all().find((object) => object.metadata.name === name);
  }

  onChange(listener: (before: T | undefined, after: T | undefined) => void): void {
    this.listeners.push(listener);
  }

  /** Returns once the view shows the write, so that no stand-in acts twice on the same state. */
  async write(method: string, path: string, body?: unknown): Promise<void> {
    this.view.writesInFlight++;
    try {
      const written = await this.view.call<Partial<Stored>>(method, path, body);
      await this.view.life.until(() => this.version >= Number(written.metadata?.resourceVersion ?? 0));
    } finally {
      this.view.writesInFlight--;
    }
  }

  async listAndWatch(): Promise<void> {
    const list = await this.view.call<Stored & { items: T[] }>("GET", this.path);
    const listed = new Map(list.items.map((object) => [object.metadata.uid, object]));
    for (const uid of new Set([...this.objects.keys(), ...listed.keys()])) this.set(uid, listed.get(uid));
    this.version = Number(list.metadata.resourceVersion);
    const path = `${this.path}?watch=1&resourceVersion=${this.version}`;
    for await (const { type, object } of this.view.lab.watch<T>(path, this.view.life.signal)) {
      if (type === "ERROR") return;
      this.set(object.metadata.uid, type === "DELETED" ? undefined : object);
      this.version = Number(object.metadata.resourceVersion);
    }
  }

  private set(uid: string, after: T | undefined): void {
    const before = this.objects.get(uid);
    if (after) this.objects.set(uid, after);
    else this.objects.delete(uid);
    const { namespace = "" } = (after ?? before)?.metadata ?? {};
    if (namespace === canaryNamespace) return;
    this.view.changes.set(namespace, performance.now());
    for (const listener of this.listeners) listener(before, after);
  }
}

/** What all the stand-ins of a lab see. Watches cost the API server far less than polling does. */
export class ClusterView {
  readonly life = new Lifetime();
  readonly nodes = new Watched<Node>(this, "/api/v1/nodes");
  readonly pods = new Watched<Pod>(this, "/api/v1/pods");
  readonly budgets = new Watched<Budget>(this, "/apis/policy/v1/poddisruptionbudgets");
  readonly replicaSets = new Watched<ReplicaSet>(this, "/apis/apps/v1/replicasets");
  readonly daemonSets = new Watched<Stored>(this, "/apis/apps/v1/daemonsets");
  readonly jobs = new Watched<Job>(this, "/apis/batch/v1/jobs");
  readonly pools = new Watched<Pool>(this, "/apis/machineconfiguration.openshift.io/v1/machineconfigpools");
  /** When each namespace last changed, on the clock of `performance.now()`. Nodes and pools are under "". */
  readonly changes = new Map([["", performance.now()]]);
  writesInFlight = 0;

  private constructor(readonly lab: Lab) {}

  static async open(lab: Lab): Promise<ClusterView> {
    const view = new ClusterView(lab);
    lab.onStop(view.life.stop);
    const kinds = [view.nodes, view.pods, view.budgets, view.replicaSets, view.daemonSets, view.jobs, view.pools];
    for (const kind of kinds) view.life.repeat(() => kind.listAndWatch());
    await lab.waitFor("the stand-ins' first lists", () => kinds.every((kind) => kind.version > 0));
    return view;
  }

  get lastChange(): number {
    return this.lastChangeOutside([]);
  }

  lastChangeOutside(namespaces: string[]): number {
    return Math.max(...[...this.changes].map(([namespace, time]) => (namespaces.includes(namespace) ? 0 : time)));
  }

  /** Watches a further kind. */
  follow<T extends Stored>(path: string): Watched<T> {
    const kind = new Watched<T>(this, path);
    this.life.repeat(() => kind.listAndWatch());
    return kind;
  }

  /** A lifetime that ends with the lab at the latest. */
  newLifetime(): Lifetime {
    const life = new Lifetime();
    this.lab.onStop(life.stop);
    return life;
  }

  async call<T>(method: string, path: string, body?: unknown): Promise<T> {
    const reply = await this.lab.request<T & { message?: string }>(method, path, body);
    if (reply.status >= 300) throw new ApiError(reply.status, reply.body.message ?? `${method} ${path} failed`);
    return reply.body;
  }
}
