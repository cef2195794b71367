// One kind's objects, listed once and then kept current from a watch.
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { struct, text } from "../../cluster/fields.ts";
import { type KubeObject, qualifiedName } from "../../cluster/meta.ts";
import { apiPath, type Resource } from "../../cluster/resource.ts";
import { parseJson } from "../../util/json.ts";
import { eachLine } from "../../util/lines.ts";
import { ApiError, hasStatus } from "../live/api-client.ts";
import { isResourceAbsent, servesGroup } from "../live/discovery.ts";
import { listAll, project, selectorsOf } from "../live/list.ts";
import { DeadlineError, get, readAll } from "../net/http.ts";
import type { Link } from "./link.ts";
import { Siblings } from "./shared-parts.ts";

const watchEvent = z.object({ type: z.string(), object: z.unknown() });
const bookmark = z.object({ metadata: struct({ resourceVersion: text }) });
const errorCode = z.object({ code: z.number() });

/** A watch that is too old is accepted, and refused a moment later. */
const provenAfterMs = 300;
const lateMs = 8000;

export class Informer<T extends KubeObject> {
  /** Resolves after the first try, whatever came of it. */
  readonly tried: Promise<void>;
  /** Why it is not current, and since when. */
  fault?: { error: unknown; since: number } = { error: new Error("it has not been read yet"), since: 0 };
  hasWatched = false;
  /** Goes up with every change, of its objects or of its fault. */
  version = 0;
  readonly #link: Link;
  /** A named object is found by a field selector, as only lists can be watched. */
  readonly #resource: Resource<T>;
  readonly #namespace: string | undefined;
  readonly #watchSeconds: number;
  #objects = new Map<string, T>();
  #siblings = new Siblings<T>();
  #resourceVersion = "";
  #markTried = (): void => {};

  /** The server ends each watch after `watchSeconds`. One that outlives that has died in silence. */
  constructor(link: Link, { name, ...resource }: Resource<T>, namespace: string | undefined, watchSeconds: number) {
    this.#link = link;
    this.#resource = name ? { ...resource, fieldSelector: `metadata.name=${name}` } : resource;
    this.#namespace = namespace;
    this.#watchSeconds = watchSeconds;
    this.tried = new Promise((resolve) => {
      this.#markTried = resolve;
    });
    void this.#run();
  }

  items(): T[] {
    return [...this.#objects.values()];
  }

  /** Takes in an object that was read or written directly, ahead of its event. */
  put(object: T): void {
    const key = qualifiedName(object);
    const known = this.#objects.get(key);
    if (
      known?.metadata.uid === object.metadata.uid &&
      Number(known.metadata.resourceVersion) >= Number(object.metadata.resourceVersion)
    )
      return;
    this.#objects.set(key, this.#siblings.adopt(object, known));
    this.version++;
  }

  async #run(): Promise<never> {
    for (let failures = 0; ; ) {
      const startedAt = Date.now();
      try {
        if (await this.#sync()) await this.#watch();
        else await this.#rest();
        failures = 0;
        // A proxy that ends every watch at once must not make this spin.
        await sleep(Math.max(0, startedAt + 2 * provenAfterMs - Date.now()));
      } catch (error) {
        this.#fail(error);
        if (Date.now() - startedAt > 5000) failures = 0;
        if (hasStatus(error, 401)) await this.#link.renew();
        const isDenied = hasStatus(error, 403) && !this.hasWatched;
        await sleep(isDenied ? 30_000 : Math.min(5000, 100 * 2 ** failures++));
        while (this.#link.outage()) await sleep(200);
      }
    }
  }

  /** False if the cluster has no such API. One that was watched before is never taken for absent. */
  async #sync(): Promise<boolean> {
    if (this.#resourceVersion) return true;
    const { client, groups } = this.#link;
    if (!servesGroup(groups, this.#resource)) return false;
    try {
      const { items, resourceVersion } = await listAll(client, this.#resource, this.#namespace);
      this.#objects = new Map(items.map((item) => [qualifiedName(item), item]));
      this.#siblings = new Siblings(items);
      this.#resourceVersion = resourceVersion;
      this.version++;
      return true;
    } catch (error) {
      if (hasStatus(error, 404) && !this.hasWatched && (await isResourceAbsent(client, this.#resource))) return false;
      throw error;
    }
  }

  async #rest(): Promise<void> {
    this.#recover();
    await sleep(servesGroup(this.#link.groups, this.#resource) ? 30_000 : 1000);
  }

  async #watch(): Promise<void> {
    const { connection } = this.#link;
    const query = new URLSearchParams({
      ...selectorsOf(this.#resource),
      watch: "true",
      allowWatchBookmarks: "true",
      resourceVersion: this.#resourceVersion,
      timeoutSeconds: String(this.#watchSeconds),
    });
    const url = new URL(`${connection.server}${apiPath(this.#resource, this.#namespace)}?${query}`);
    const headers = { ...connection.headers, "accept-encoding": "identity" };
    let proof: NodeJS.Timeout | undefined;
    try {
      await get(
        url,
        { agent: connection.agent, headers, timeoutMs: this.#watchSeconds * 1000 + lateMs },
        async (body, status) => {
          if (status !== 200) throw new ApiError({ status, headers: {}, body: parseJson(await readAll(body, 1e6)) });
          proof = setTimeout(() => {
            this.hasWatched = true;
            this.#recover();
          }, provenAfterMs);
          await eachLine(body.setEncoding("utf8"), (line) => this.#apply(project(watchEvent, parseJson(line))));
        },
      );
    } finally {
      clearTimeout(proof);
    }
  }

  #apply({ type, object }: z.output<typeof watchEvent>): void {
    if (type === "ERROR")
      throw new ApiError({ status: errorCode.safeParse(object).data?.code ?? 500, headers: {}, body: object });
    if (type === "BOOKMARK") {
      this.#resourceVersion = project(bookmark, object).metadata.resourceVersion;
      return;
    }
    const item = project(this.#resource.schema, object);
    this.#resourceVersion = item.metadata.resourceVersion;
    if (type !== "DELETED") this.put(item);
    else this.#remove(qualifiedName(item));
  }

  #remove(key: string): void {
    const known = this.#objects.get(key);
    if (!known) return;
    this.#objects.delete(key);
    this.#siblings.forget(known);
    this.version++;
  }

  #fail(error: unknown): void {
    // 410: the history since then is gone. 504: the server is behind us, as after a restore.
    if (hasStatus(error, 410) || hasStatus(error, 504)) this.#resourceVersion = "";
    const silentMs = error instanceof DeadlineError ? lateMs : 0;
    this.fault = { error, since: this.fault?.since ?? Date.now() - silentMs };
    this.version++;
    this.#markTried();
  }

  #recover(): void {
    if (this.fault) this.version++;
    this.fault = undefined;
    this.#markTried();
  }
}
