// Sorts saved documents by kind, and keeps track of what they can be taken to cover.
import path from "node:path";
import type * as z from "zod";
import { describeMismatch } from "../../cluster/fields.ts";
import { type Kubelet, kubeletConfig, kubeletStats } from "../../cluster/kubelet.ts";
import { type KubeObject, qualifiedName } from "../../cluster/meta.ts";
import type { Resource } from "../../cluster/resource.ts";
import { UserError } from "../../errors.ts";
import { documentsOf, saveAgain } from "./documents.ts";
import { type SavedFile, timestampFile } from "./files.ts";
import { SavedClock } from "./saved-clock.ts";

export interface SavedKind {
  /** By namespace and name. */
  objects: Map<string, KubeObject>;
  /** Namespaces whose own folder, as `oc adm inspect` writes it, held this kind. */
  inspected: Set<string>;
  /** The namespaces of the objects from anywhere else; absent if the kind appeared only in such folders. */
  plain?: Set<string>;
  /** A file that holds only some pages of its list. */
  cutIn?: string;
}

type Fields = Record<string, unknown>;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function groupOf(apiVersion: unknown): string {
  return typeof apiVersion === "string" && apiVersion.includes("/") ? (apiVersion.split("/")[0] ?? "") : "";
}

export class SavedState {
  readonly clock = new SavedClock();
  readonly kubelets = new Map<string, Kubelet>();
  /** How many Kubernetes documents were seen, of any kind. */
  recognised = 0;
  readonly #resources = new Map<string, Resource>();
  readonly #kinds = new Map<Resource["kind"], SavedKind>();
  #lastKubelet?: Kubelet;

  constructor(resources: readonly Resource[]) {
    // With the group, since kinds collide: config.openshift.io has a Node too.
    for (const resource of resources) this.#resources.set(`${resource.group}/${resource.kind}`, resource);
  }

  kind({ kind }: Resource): SavedKind | undefined {
    return this.#kinds.get(kind);
  }

  add(file: SavedFile): void {
    if (!file.named && path.basename(file.path) === timestampFile) {
      this.clock.noteTimestampFile(file.text);
      return;
    }
    const before = this.recognised;
    this.#lastKubelet = undefined;
    for (const document of documentsOf(file).flat()) if (isFields(document)) this.#addDocument(document, file.path);
    if (file.named && this.recognised === before)
      throw new UserError(`${file.path} holds no Kubernetes object. ${saveAgain}`);
  }

  #addDocument(document: Fields, file: string): void {
    const { kind, items, apiVersion } = document;
    if (isFields(document.node) && "nodeName" in document.node) this.#addStats(document, file);
    else if ("kubeletconfig" in document) this.#addKubeletConfig(document, file);
    else if (typeof kind === "string" && kind.endsWith("List") && "items" in document)
      this.#addList(document, kind, file);
    else if (typeof kind === "string") this.#addObject(document, file);
    // oc writes a list's kind after its items, so a list without one has lost its end.
    else if (apiVersion !== undefined && Array.isArray(items) && items.some((item) => item?.kind)) {
      throw new UserError(`${file} is cut off: its list has no end. ${saveAgain}`);
    } else return;
    this.recognised++;
  }

  #addList({ apiVersion, items, metadata }: Fields, listKind: string, file: string): void {
    if (items !== null && !(Array.isArray(items) && items.every(isFields))) {
      throw new UserError(`${file} has a list whose items are not objects. ${saveAgain}`);
    }
    // The API's own lists name their items' kind only once, and so can show that there are none.
    const type = { apiVersion, kind: listKind.replace(/List$/, "") };
    const kinds = [this.#open(type, file)?.saved];
    for (const item of items ?? []) {
      if (!item.kind && !type.kind) throw new UserError(`${file} has a list item with no kind. ${saveAgain}`);
      kinds.push(this.#addObject(item.kind ? item : { ...type, ...item }, file));
    }
    if (isFields(metadata) && metadata.continue) for (const saved of new Set(kinds)) if (saved) saved.cutIn = file;
  }

  #open(
    { apiVersion, kind }: Fields,
    file: string,
  ): { resource: Resource; saved: SavedKind; inspected: boolean } | undefined {
    const resource = this.#resources.get(`${groupOf(apiVersion)}/${kind}`);
    if (!resource) return undefined;
    const saved: SavedKind = this.#kinds.get(resource.kind) ?? { objects: new Map(), inspected: new Set() };
    this.#kinds.set(resource.kind, saved);
    const namespace = /(?:^|[/\\])namespaces[/\\]([^/\\]+)[/\\][^/\\]+[/\\]/.exec(path.resolve(file))?.[1];
    if (namespace && resource.namespaced) saved.inspected.add(namespace);
    else saved.plain ??= new Set();
    return { resource, saved, inspected: Boolean(namespace && resource.namespaced) };
  }

  #addObject(fields: Fields, file: string): SavedKind | undefined {
    const opened = this.#open(fields, file);
    if (!opened) return undefined;
    const { resource, saved, inspected } = opened;
    const object = parsed(resource.schema, fields, file, resource.kind);
    const key = qualifiedName(object);
    const earlier = saved.objects.get(key);
    if (earlier && resource.kind === "ClusterVersion" && earlier.metadata.uid !== object.metadata.uid) {
      throw new UserError(
        `${file} is from another cluster than the files before it. Give --from one cluster's state at a time.`,
      );
    }
    if (!(Number(earlier?.metadata.resourceVersion) > Number(object.metadata.resourceVersion)))
      saved.objects.set(key, object);
    if (!inspected) saved.plain?.add(object.metadata.namespace);
    this.clock.noteObject(object);
    return saved;
  }

  #addStats(document: Fields, file: string): void {
    const stats = parsed(kubeletStats, document, file, "kubelet summary");
    this.#lastKubelet = { ...this.kubelets.get(stats.node.nodeName), node: stats.node.nodeName, stats };
    this.kubelets.set(stats.node.nodeName, this.#lastKubelet);
    this.clock.noteEvent(stats.node.fs.time);
  }

  /** A config does not name its node: it belongs to the stats before it in the same file. */
  #addKubeletConfig(document: Fields, file: string): void {
    if (this.#lastKubelet) this.#lastKubelet.config = parsed(kubeletConfig, document, file, "kubelet config");
    this.#lastKubelet = undefined;
  }
}

function parsed<T>(schema: z.ZodType<T>, fields: Fields, file: string, what: string): T {
  const result = schema.safeParse(fields);
  if (result.success) return result.data;
  const name = isFields(fields.metadata) && typeof fields.metadata.name === "string" ? ` ${fields.metadata.name}` : "";
  throw new UserError(`${file} has a malformed ${what}${name} (${describeMismatch(result.error)}). ${saveAgain}`);
}
