import { type Api, hasStatus } from "./api.ts";
import { backdate } from "./backdate.ts";
import { Discovery, groupPath } from "./discovery.ts";

/** Any object will do as a reference to itself. */
export interface ObjectRef {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string };
}

export interface KubeObject extends ObjectRef {
  metadata: ObjectRef["metadata"] & { creationTimestamp?: string; [field: string]: unknown };
  [field: string]: unknown;
}

/** Admission refuses other objects until these exist. */
const foundations = ["CustomResourceDefinition", "Namespace", "PriorityClass", "RuntimeClass"];

/** Reads and writes plain objects of any kind. */
export class Objects {
  private readonly discovery: Discovery;
  private readonly namespaces = new Map<string, Promise<unknown>>();

  constructor(
    private readonly api: Api,
    private readonly etcd?: string,
  ) {
    this.discovery = new Discovery(api);
  }

  /** Creates or replaces, then writes `status` and `creationTimestamp` where given. Returns what is stored, in order. */
  async apply(input: KubeObject | readonly KubeObject[]): Promise<KubeObject[]> {
    const objects = [input].flat();
    const first = objects.map((object) => (foundations.includes(object.kind) ? this.applyOne(object) : undefined));
    await Promise.all(first);
    return Promise.all(objects.map((object, index) => first[index] ?? this.applyOne(object)));
  }

  async get<T = KubeObject>(ref: ObjectRef): Promise<T> {
    return this.api.call<T>("GET", await this.path(ref));
  }

  /** A merge patch, or a JSON patch when it is an array. */
  async patch<T = KubeObject>(ref: ObjectRef, patch: object, subresource?: "status" | "scale"): Promise<T> {
    return this.api.call<T>("PATCH", [await this.path(ref), subresource].filter(Boolean).join("/"), patch);
  }

  /** Removes at once, past grace periods and finalizers. An object that is not there is fine. */
  async remove(refs: ObjectRef | readonly ObjectRef[]): Promise<void> {
    await Promise.all([refs].flat().map((ref) => this.removeOne(ref)));
  }

  private async removeOne(ref: ObjectRef): Promise<void> {
    // Without the namespace controller it would stay Terminating and refuse every new object.
    if (ref.kind === "Namespace") throw new Error("The lab cannot remove a namespace; remove its objects");
    try {
      const options = { gracePeriodSeconds: 0, propagationPolicy: "Background" };
      const left = await this.api.call<Partial<KubeObject>>("DELETE", await this.path(ref), options);
      if (left.metadata?.finalizers) await this.patch(ref, { metadata: { finalizers: null } });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }

  private async applyOne(object: KubeObject): Promise<KubeObject> {
    if (object.metadata.namespace) await this.ensureNamespace(object.metadata.namespace);
    const stored = await this.createOrReplace(object);
    const { creationTimestamp: wanted } = object.metadata;
    const { name, namespace, creationTimestamp = "" } = stored.metadata;
    if (!wanted) return stored;
    if (!this.etcd) throw new Error("This lab cannot set creationTimestamp");
    const { plural } = await this.discovery.resource(object.apiVersion, object.kind);
    await backdate(
      this.etcd,
      { apiVersion: object.apiVersion, plural, namespace, name, creationTimestamp },
      new Date(wanted),
    );
    return this.get(object);
  }

  private async createOrReplace(object: KubeObject): Promise<KubeObject> {
    try {
      // A busy API server may time a write out, whether or not it was made.
      return await this.create(object).catch((error) =>
        hasStatus(error, 504) ? this.create(object) : Promise.reject(error),
      );
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
    }
    try {
      const replaced = await this.update(await this.get(object), "", () => object);
      return await this.writeStatus(replaced, object.status);
    } catch (error) {
      if (!hasStatus(error, 422) || object.kind === "Namespace") throw error;
    }
    // A pod's spec cannot change and a revision cannot go down, so start again.
    await this.removeOne(object);
    return this.create(object);
  }

  private async create(object: KubeObject): Promise<KubeObject> {
    const created = await this.api.call<KubeObject>(
      "POST",
      await this.collection(object),
      withVersion(object, undefined),
    );
    return this.writeStatus(created, object.status);
  }

  private async writeStatus(stored: KubeObject, status: unknown): Promise<KubeObject> {
    if (!status || !(await this.discovery.resource(stored.apiVersion, stored.kind)).hasStatus) return stored;
    let current = stored;
    for (const step of statusSteps(stored.status, status)) {
      current = await this.update(current, "/status", (latest) => ({ ...latest, status: step }));
    }
    return current;
  }

  /** A PUT that tries again when a controller wrote first. */
  private async update(
    stored: KubeObject,
    suffix: string,
    change: (latest: KubeObject) => KubeObject,
  ): Promise<KubeObject> {
    const path = (await this.path(stored)) + suffix;
    for (let latest = stored, attempt = 1; ; latest = await this.get(stored), attempt++) {
      try {
        return await this.api.call("PUT", path, withVersion(change(latest), latest.metadata.resourceVersion));
      } catch (error) {
        if (!hasStatus(error, 409) || attempt === 20) throw error;
      }
    }
  }

  private ensureNamespace(name: string): Promise<unknown> {
    // "Already exists" is fine, and any other failure shows when the object itself is created.
    const created = this.namespaces.get(name) ?? this.api.request("POST", "/api/v1/namespaces", { metadata: { name } });
    this.namespaces.set(name, created);
    return created;
  }

  private async collection({ apiVersion, kind, metadata }: ObjectRef): Promise<string> {
    const { plural, namespaced } = await this.discovery.resource(apiVersion, kind);
    const scope = namespaced ? `/namespaces/${metadata.namespace ?? "default"}` : "";
    return `${groupPath(apiVersion)}${scope}/${plural}`;
  }

  private async path(ref: ObjectRef): Promise<string> {
    return `${await this.collection(ref)}/${encodeURIComponent(ref.metadata.name)}`;
  }
}

/** The server chooses the uid, and would take one that is given as a precondition. */
function withVersion(object: KubeObject, resourceVersion: unknown): KubeObject {
  return { ...object, metadata: { ...object.metadata, uid: undefined, resourceVersion } };
}

type StaticPodStatus = { nodeStatuses?: { nodeName: string }[] } | undefined;

/** The static-pod CRDs refuse a revision in a node's first status, so new nodes are introduced by name first. */
function statusSteps(stored: unknown, wanted: unknown): unknown[] {
  const nodes = (wanted as StaticPodStatus)?.nodeStatuses;
  if (!nodes) return [wanted];
  const known = (stored as StaticPodStatus)?.nodeStatuses ?? [];
  const nodeStatuses = nodes.map(({ nodeName }) => known.find((node) => node.nodeName === nodeName) ?? { nodeName });
  return [{ ...(wanted as object), nodeStatuses }, wanted];
}
