// Runs the guard against a live cluster: reads, writes and the clock are all here.
import { setTimeout as sleep } from "node:timers/promises";
import { pools } from "../cluster/inputs/pools.ts";
import { nameOf } from "../cluster/meta.ts";
import { pausePatch } from "../cluster/pause-record.ts";
import { type InputId, resources } from "../cluster/snapshot.ts";
import { noTarget } from "../cluster/target-request.ts";
import { isWindows } from "../platform/nodes/nodes.ts";
import { chooseUpdate } from "../platform/release/target.ts";
import type { EventBody } from "../report/events.ts";
import { gather } from "../sources/gather.ts";
import { credentialExpiry } from "../sources/informers/credential-expiry.ts";
import { KubeletPoller } from "../sources/informers/kubelet-poller.ts";
import type { Link } from "../sources/informers/link.ts";
import { PayloadProber } from "../sources/informers/payload-prober.ts";
import { WatchedCluster } from "../sources/informers/watched-cluster.ts";
import { ApiError, hasStatus } from "../sources/live/api-client.ts";
import { notOpenShift } from "../sources/live/discovery.ts";
import type { Identity } from "../sources/live/kubeconfig.ts";
import { project } from "../sources/live/list.ts";
import type { RegistryAccess } from "../sources/payload.ts";
import type { Source } from "../sources/source.ts";
import { messageOf } from "../util/errors.ts";
import type { Assessment } from "./guard/assessment.ts";
import type { Ending } from "./guard/ending.ts";
import { expiringCredentials, otherWriters } from "./guard/findings.ts";
import type { Guard, GuardOptions, PoolWrite } from "./guard/guard.ts";
import { opening } from "./guard/summary.ts";
import { patchPool, poolPath } from "./pool-writer.ts";

const tickMs = 100;
/** Ages grow while nothing changes, so a judgement is also redone this often. */
const refreshMs = 2000;
const retryRefusedMs = 10_000;

export interface SessionOptions extends GuardOptions {
  inputs: ReadonlySet<InputId>;
  identity: Identity;
  registry: RegistryAccess | undefined;
  tell(body: EventBody): void;
  /** Given the view once it is first current. It stays so. */
  onStart?(source: Source): void;
}

export class Session {
  readonly #link: Link;
  readonly #guard: Guard;
  readonly #options: SessionOptions;
  readonly #kubelets: KubeletPoller;
  readonly #prober: PayloadProber;
  readonly #writing = new Map<string, Promise<void>>();
  readonly #retryAt = new Map<string, number>();
  #cluster?: WatchedCluster;
  #judged = { version: -1, endedAt: 0, cpuMs: 0 };
  #isStopped = false;

  constructor(link: Link, guard: Guard, options: SessionOptions) {
    this.#link = link;
    this.#guard = guard;
    this.#options = options;
    this.#kubelets = new KubeletPoller(link, Math.min(15_000, Math.max(2000, options.graceMs ?? 15_000)));
    this.#prober = new PayloadProber(link, options.registry);
  }

  /** Undefined if it was stopped. */
  async run(): Promise<Ending | undefined> {
    const cluster = await this.#start();
    while (cluster && !this.#isStopped) {
      const ending = await this.#tick(cluster);
      if (ending) return ending;
      await sleep(tickMs);
    }
    return undefined;
  }

  /** Lets a write that is on its way land, so that the summary knows of every pause. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.race([Promise.all(this.#writing.values()), sleep(3000)]);
    const reading = this.#cluster?.read(pools);
    if (reading && !reading.shortfall) this.#tell(this.#guard.pauses.update(reading.items));
  }

  #clockAheadMs(): number {
    return Math.round((this.#link.now() - Date.now()) / 1000) * 1000;
  }

  #tell(events: readonly EventBody[]): void {
    for (const item of events) this.#options.tell(item);
  }

  async #whileBlind(reason: () => string | undefined): Promise<void> {
    for (let why = reason(); why && !this.#isStopped; why = reason()) {
      this.#tell(this.#guard.stepBlind(why, this.#link.now()).events);
      await sleep(tickMs);
    }
  }

  async #start(): Promise<WatchedCluster | undefined> {
    await this.#link.open();
    await this.#whileBlind(() => this.#link.outage());
    const cluster = new WatchedCluster(this.#link, this.#kubelets, this.#options.inputs);
    await cluster.tried();
    // A server that has just come back refuses everyone until it has read its roles.
    if (!this.#guard.outage) cluster.requirePermissions();
    await this.#whileBlind(() => cluster.staleness()?.reason);
    await Promise.race([this.#pollKubelets(cluster), sleep(3000)]);
    await this.#whileBlind(() => cluster.staleness()?.reason);
    if (this.#isStopped) return undefined;
    if (cluster.read(resources.clusterVersion).items.length === 0) throw notOpenShift(this.#link.connection.server);

    this.#options.onStart?.(cluster.source);
    const assessment = await this.#judge(cluster);
    const expiring = credentialExpiry(this.#options.identity, this.#link.client);
    const [protectedPools, expiresAt] = await Promise.all([
      this.#protectable(assessment),
      Promise.race([expiring, sleep(3000, undefined)]),
    ]);
    if (expiresAt)
      this.#guard.note("credentials", expiringCredentials(expiresAt, this.#link.now(), assessment.progress));
    this.#tell([opening(assessment, protectedPools, this.#options, this.#clockAheadMs())]);
    this.#cluster = cluster;
    return cluster;
  }

  async #protectable({ pools: views }: Assessment): Promise<string[]> {
    const candidates = views.filter(
      ({ pool, members, hold }) =>
        members.length > 0 &&
        this.#guard.assessor.mayPause(pool) &&
        (hold !== "foreign" || this.#options.question.target.pools?.includes(nameOf(pool))),
    );
    if (!this.#options.autoPause) return candidates.map(({ name }) => name);
    const writers = candidates.flatMap(({ pool }) => otherWriters(pool));
    this.#guard.note("writers", writers);
    const proved = candidates.map(async ({ name, pool }) => {
      const { metadata, spec } = pausePatch(pool, { causes: [{ hazard: "operators" }] }, this.#link.now());
      const patch = { metadata: { annotations: metadata.annotations }, spec };
      try {
        await patchPool(this.#link.connection, name, patch, { timeoutMs: this.#link.timeoutMs, dryRun: true });
        return [name];
      } catch (error) {
        this.#guard.noteWrite(name, messageOf(error));
        return [];
      }
    });
    return (await Promise.all(proved)).flat();
  }

  async #tick(cluster: WatchedCluster): Promise<Ending | undefined> {
    const stale = cluster.staleness();
    if (stale) {
      if (!stale.blip || this.#guard.outage) this.#tell(this.#guard.stepBlind(stale.reason, this.#link.now()).events);
      this.#judged.endedAt = 0;
      return undefined;
    }
    // On a large cluster a judgement takes a while, and gets no more than a seventh of a core.
    const restedMs = Date.now() - this.#judged.endedAt;
    const hasChanged = (): boolean => cluster.version() + this.#prober.version !== this.#judged.version;
    if (restedMs >= Math.max(6 * this.#judged.cpuMs, hasChanged() ? 2 * tickMs : refreshMs)) {
      await this.#judge(cluster);
      void this.#pollKubelets(cluster);
    }
    this.#guard.schedule.clockAheadMs = this.#clockAheadMs();
    const { events, writes, ending } = this.#guard.step(this.#link.now(), (pool) => this.#isFree(pool));
    this.#tell(events);
    for (const write of writes) this.#write(cluster, write);
    if (!ending || !hasChanged()) return ending;
    // Only the very latest view may end the watch.
    await this.#judge(cluster);
    const last = this.#guard.step(this.#link.now(), () => false);
    this.#tell(last.events);
    return last.ending;
  }

  async #judge(cluster: WatchedCluster): Promise<Assessment> {
    const cpuBefore = process.cpuUsage();
    const version = cluster.version() + this.#prober.version;
    const { inputs } = this.#options;
    this.#link.clock.hearNodes(cluster.read(resources.nodes).items);
    const snapshot = await gather(cluster.source, { inputs, target: noTarget, skipsPayload: true });
    const { target } = chooseUpdate(snapshot.inputs.clusterVersion, this.#guard.assessor.requestFor(snapshot.inputs));
    const probed = inputs.has("payload") ? this.#prober.inputsFor(target, snapshot.inputs) : undefined;
    const assessment = this.#guard.see({ ...snapshot, inputs: { ...snapshot.inputs, ...probed } });
    const { user, system } = process.cpuUsage(cpuBefore);
    this.#judged = { version, endedAt: Date.now(), cpuMs: (user + system) / 1000 };
    return assessment;
  }

  #pollKubelets(cluster: WatchedCluster): Promise<void> {
    const { pools: views = [], situations = [] } = this.#guard.assessment ?? {};
    const soon = new Set([
      ...views.flatMap(({ next, waiting }) => [...next, ...waiting.slice(0, 2)].map(nameOf)),
      ...situations.flatMap(({ causes }) => causes.map(({ node }) => node ?? "")),
    ]);
    const linuxNodes = cluster.read(resources.nodes).items.filter((node) => !isWindows(node));
    return this.#kubelets.poll(linuxNodes, soon);
  }

  #isFree(pool: string): boolean {
    return !this.#isStopped && !this.#writing.has(pool) && Date.now() >= (this.#retryAt.get(pool) ?? 0);
  }

  #write(cluster: WatchedCluster, { pool, patch }: PoolWrite): void {
    const attempt = async (): Promise<void> => {
      try {
        cluster.putPool(await patchPool(this.#link.connection, pool, patch, { timeoutMs: this.#link.timeoutMs }));
        this.#guard.noteWrite(pool, undefined);
      } catch (error) {
        const isRefused = error instanceof ApiError && [400, 403, 422].includes(error.status);
        if (isRefused) this.#guard.noteWrite(pool, messageOf(error));
        this.#retryAt.set(pool, Date.now() + (isRefused ? retryRefusedMs : hasStatus(error, 409) ? 0 : 1000));
      }
      // Whatever came of it, the next decision is made on the pool as it is now.
      await this.#link.client
        .get(poolPath(pool))
        .then((body) => cluster.putPool(project(pools.schema, body)))
        .catch(() => {});
      this.#judged.endedAt = 0;
      this.#writing.delete(pool);
    };
    this.#writing.set(pool, attempt());
  }
}
