// Sorts one file's documents into the saved state.
import type * as z from "zod";
import { checked } from "../../cluster/fields.ts";
import { alertsReply } from "../../cluster/inputs/alerts.ts";
import { type Kubelet, kubeletConfig, kubeletStats } from "../../cluster/inputs/kubelet.ts";
import { cached } from "../../util/collections.ts";
import { excerpt } from "../../util/wording.ts";
import { receiptKind, receiptSchema } from "../collect/receipt.ts";
import { lostEnd } from "./cut-off.ts";
import { CutOff, Damage, MalformedKubelet } from "./damage.ts";
import { isReadIn, type Kind, kindsNamedBy, kindsOfType, typeOf } from "./kinds.ts";
import type { Extra } from "./layouts.ts";
import { SavedClock } from "./saved-clock.ts";
import type { Holding, PlacedFile, SavedState } from "./saved-state.ts";
import { type DocumentEnd, type DocumentSink, type Fields, isFields } from "./text/splitter.ts";

function isList(value: Fields): boolean {
  return typeof value.kind === "string" && value.kind.endsWith("List") && "items" in value;
}

/** The API's own lists name their items' kind only once, and so can show that there are none. */
function itemTypeOf({ apiVersion, kind }: Fields): Fields | undefined {
  const name = typeof kind === "string" && /^(.+)List$/.exec(kind)?.[1];
  return name ? { apiVersion, kind: name } : undefined;
}

export class Sorter implements DocumentSink {
  readonly kinds = new Set<Kind>();
  /** Of this file alone. */
  readonly clock = new SavedClock();
  recognised = 0;
  /** Whether it holds any mapping or array, rather than a few stray words. */
  isStructured = false;
  readonly #state: SavedState;
  readonly #file: PlacedFile;
  readonly #lone = new Map<Kind, Holding>();
  readonly #faulted = new Set<string>();
  #listed = new Map<Kind, Holding>();
  /** Items that wait for their list to name their kind. */
  #untyped: unknown[] = [];
  #itemCount = 0;
  #kubelet?: Kubelet;

  constructor(state: SavedState, file: PlacedFile) {
    this.#state = state;
    this.#file = file;
  }

  item(value: unknown, head: Fields): void {
    this.#itemCount++;
    const type = itemTypeOf(head);
    if (!isFields(value) || !(value.kind || type)) this.#untyped.push(value);
    else if (isList(value)) new Sorter(this.#state, this.#file).document(value, "closed");
    else this.#addObject(value.kind ? value : { ...type, ...value }, this.#listed);
  }

  document(value: unknown, end: DocumentEnd): void {
    this.isStructured ||= typeof value === "object";
    const { place } = this.#file;
    // oc ends each file with a line break, and nobody pastes a dump's files.
    if (end === "mid-line" && (place.role === "list" || place.role === "object")) throw new CutOff();
    if (place.role === "extra") this.#addExtra(place.extra, isFields(value) ? this.#withItems(value) : value);
    else if (isAlerts(value)) this.#addExtra("alerts", value);
    else if (Array.isArray(value)) for (const element of value) this.document(element, "closed");
    else if (isFields(value)) this.#addFields(value, end);
    else if (end !== "closed" && this.recognised > 0) throw new CutOff();
    this.#listed = new Map();
    this.#untyped = [];
    this.#itemCount = 0;
  }

  #withItems(value: Fields): Fields {
    return this.#untyped.length > 0 ? { ...value, items: this.#untyped } : value;
  }

  #addFields(value: Fields, end: DocumentEnd): void {
    if (isFields(value.node) && "nodeName" in value.node) this.#addStats(value);
    else if (value.kind === receiptKind) this.#addReceipt(value);
    else if ("kubeletconfig" in value) this.#addKubeletConfig(value);
    else if (isList(value)) this.#addList(value, end);
    // oc writes a list's kind after its items, so a list without one has lost its end.
    else if (value.apiVersion !== undefined && "items" in value && !value.metadata)
      throw new CutOff("its list has no end");
    else {
      if (end !== "closed") this.#requireEnd(value);
      const { place } = this.#file;
      const implied = place.role === "insights" && isFields(value.metadata) ? place.kinds[0] : undefined;
      if (typeof value.kind === "string") this.#addObject(value, this.#lone);
      else if (implied) this.#addObject({ ...typeOf(implied), ...value }, this.#lone);
    }
  }

  #requireEnd(last: Fields): void {
    const lost = lostEnd(last, this.recognised === 0);
    if (lost === undefined) return;
    for (const kind of kindsOfType(last)) this.kinds.add(kind);
    throw new CutOff(`its last object has no ${lost}`);
  }

  #addList(list: Fields, end: DocumentEnd): void {
    const { items, metadata } = list;
    const type = itemTypeOf(list);
    for (const kind of kindsOfType(type ?? {})) this.#holding(kind, this.#listed);
    if (items !== null && !Array.isArray(items)) throw new Damage("has a list whose items are not objects");
    // With its kind first, nothing closes a list.
    if (end !== "closed" && Object.keys(list).at(-1) === "items" && items?.length !== 0) {
      const last: unknown = items?.at(-1);
      if (isFields(last)) this.#requireEnd({ ...type, ...last });
      else if (items !== null || end === "mid-line") throw new CutOff();
    }
    for (const item of [...this.#untyped.splice(0), ...(items ?? [])]) this.item(item, list);
    if (this.#untyped.length > 0) throw new Damage("has a list item with no kind");
    if (this.#itemCount === 0) this.#recognise();
    if (isFields(metadata) && metadata.continue) {
      this.#fault(new Damage("holds only the first page of its list"), [...this.#listed.keys()]);
      return;
    }
    const isBlank = !type && this.#itemCount === 0;
    if (isBlank) for (const kind of kindsNamedBy(this.#file.route)) this.#holding(kind, this.#listed);
    for (const holding of this.#listed.values()) {
      holding.form = type ? "typed-list" : isBlank ? "empty-list" : "list";
      if (type && isFields(metadata) && typeof metadata.resourceVersion === "string")
        holding.version = Number(metadata.resourceVersion);
    }
  }

  #addObject(fields: Fields, holdings: Map<Kind, Holding>): void {
    const kinds = kindsOfType(fields);
    if (kinds.length === 0) this.#recognise();
    const { namespace } = isFields(fields.metadata) ? fields.metadata : { namespace: "" };
    for (const kind of kinds) {
      const holding = this.#holding(kind, holdings);
      if (typeof namespace === "string" && namespace) {
        holding.namespaces.add(namespace);
        if (!isReadIn(kind, namespace)) {
          this.#recognise();
          continue;
        }
      }
      const object = this.#parsed(kind.schema, fields, kind.kind, [kind]);
      if (!object) continue;
      holding.objects.push(object);
      this.#recognise();
      for (const clock of [this.clock, this.#state.clockOf(this.#file)]) clock.noteObject(object);
    }
  }

  #holding(kind: Kind, holdings: Map<Kind, Holding>): Holding {
    this.kinds.add(kind);
    return cached(holdings, kind, () => this.#state.hold(kind, this.#file));
  }

  #addStats(document: Fields): void {
    const stats = this.#parsed(kubeletStats, document, "kubelet summary", []);
    this.#kubelet = stats && { node: stats.node.nodeName, stats };
    if (!this.#kubelet) return;
    this.#state.kubelets.push({ file: this.#file, kubelet: this.#kubelet });
    for (const clock of [this.clock, this.#state.clockOf(this.#file)]) clock.noteEvent(stats?.node.fs.time);
    this.#recognise();
  }

  /** A config does not name its node: it belongs to the stats before it in the same file. */
  #addKubeletConfig(document: Fields): void {
    if (this.#kubelet) this.#kubelet.config = this.#parsed(kubeletConfig, document, "kubelet config", []);
    this.#kubelet = undefined;
  }

  #addReceipt(document: Fields): void {
    const result = checked(receiptSchema, document);
    if (!("data" in result)) throw new Damage("has a malformed receipt");
    this.#state.receipts.push({ file: this.#file, receipt: result.data });
    this.#recognise();
  }

  #addExtra(extra: Extra, value: unknown): void {
    if (extra === "alerts" && !("data" in checked(alertsReply, value))) throw new Damage("holds no list of alerts");
    this.#state.extras.push({ file: this.#file, extra, value });
    this.recognised++;
    if (extra === "alerts") this.#state.recognised++;
  }

  #recognise(): void {
    this.recognised++;
    this.#state.recognised++;
  }

  #parsed<T>(schema: z.ZodType<T>, fields: Fields, what: string, kinds: readonly Kind[]): T | undefined {
    const result = checked(schema, fields);
    if ("data" in result) return result.data;
    const { name } = isFields(fields.metadata) ? fields.metadata : { name: undefined };
    const which = typeof name === "string" ? `${what} ${excerpt(name, 80)}` : what;
    const message = `has a malformed ${which} (${result.mismatch})`;
    this.#fault(kinds.length > 0 ? new Damage(message) : new MalformedKubelet(message), kinds);
    return undefined;
  }

  #fault(damage: Damage, kinds: readonly Kind[]): void {
    // One is enough to make a kind unknown.
    const about = kinds.map(({ kind }) => kind).join();
    if (this.#faulted.has(about)) return;
    this.#faulted.add(about);
    this.#state.faults.push({ file: this.#file, damage, kinds, isContained: true });
  }
}

function isAlerts(value: unknown): boolean {
  const isCandidate = Array.isArray(value) ? value.length > 0 : isFields(value) && value.status === "success";
  return isCandidate && "data" in checked(alertsReply, value);
}
