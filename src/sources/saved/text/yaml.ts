import jsYaml from "js-yaml";
import { clusterVersion } from "../../../cluster/inputs/cluster-version.ts";
import { pools } from "../../../cluster/inputs/pools.ts";
import { Damage } from "../damage.ts";
import type { Meter } from "../limits.ts";
import { failureIn, isPasted } from "./pasted.ts";
import { type DocumentEnd, type DocumentSink, isFields } from "./splitter.ts";

// The core schema leaves timestamps as the strings that the API server sends. Its typings lack the merge key.
const { merge } = (jsYaml as unknown as { types: { merge: jsYaml.Type } }).types;
const schema = jsYaml.CORE_SCHEMA.extend({ implicit: [merge] });

/** Items are parsed this many characters at a time. An alias cannot reach back into an earlier batch. */
const batchLength = 8 * 2 ** 20;

/** The break before a line that starts in the first column. */
const blockStart = /[\r\n](?=[^ \t\r\n#])/g;

/** YAML lets each document start with a byte-order mark, as joined files do. To `\s` it is a space. */
const documentMarker = /^\s?(?:---|\.\.\.)(?=\s|$)/;

/**
 * Cuts YAML into blocks: a line in the first column, with the indented lines below it. That is enough to find list
 * items, documents that lack a `---` between them, and pasted lines. The parsing is left to js-yaml.
 */
export class YamlSplitter {
  readonly #file: string;
  readonly #sink: DocumentSink;
  readonly #meter: Meter;
  #block = "";
  #atLineStart = false;
  /** Of the current block. */
  #line: number;
  /** The current document, less its items. */
  #fields = { text: "", line: 0 };
  #keys = new Set<string>();
  #lastKey = "";
  #items = { text: "", line: 0 };
  /** Where the latest item starts in that text. */
  #lastItem = 0;
  #complaint?: Damage;

  constructor(file: string, sink: DocumentSink, meter: Meter, firstLine: number) {
    this.#file = file;
    this.#sink = sink;
    this.#meter = meter;
    this.#line = firstLine;
  }

  write(text: string): void {
    if (text === "") return;
    if (this.#atLineStart && /^[^ \t\r\n#]/.test(text)) this.#takeBlock();
    let from = 0;
    for (const { index } of text.matchAll(blockStart)) {
      this.#block += text.slice(from, index + 1);
      from = index + 1;
      this.#takeBlock();
    }
    this.#block += text.slice(from);
    this.#atLineStart = /[\r\n]/.test(text.slice(-1));
    this.#meter.check("documentBytes", this.#block.length, this.#file);
  }

  end(): void {
    this.#takeBlock();
    // oc writes a list's kind after its items, so the last item of a list without one may have lost its end.
    if (!this.#keys.has("kind")) this.#items.text = this.#items.text.slice(0, this.#lastItem);
    const last = this.#lastKey === "items" && this.#items.text ? this.#items.text : this.#fields.text;
    this.#endDocument(/[\r\n]/.test(last.slice(-1)) ? "end-of-line" : "mid-line");
    if (this.#complaint) throw this.#complaint;
  }

  #takeBlock(): void {
    const block = this.#block;
    const line = this.#line;
    this.#block = "";
    this.#line += linesIn(block);
    const [first = ""] = block.slice(0, 300).split(/[\r\n]/, 1);
    const failure = failureIn(first);
    this.#complaint ??= failure;
    if (documentMarker.test(first)) {
      this.#endDocument("closed");
      this.#addFields(block.replace(documentMarker, ""), line);
    } else if (this.#lastKey === "items" && /^-(?:\s|$)/.test(first)) this.#addItem(block, line);
    else if (!failure && (/^[\s#]/.test(first) || !isPasted(first))) this.#addKey(first, block, line);
    // A warning can land in the middle of an object, whose lines go on below it.
    else if (/^[ \t]+[^\s#]/m.test(block)) this.#resume(block.replace(/^.*/, ""), line);
  }

  #resume(rest: string, line: number): void {
    if (this.#lastKey === "items" && this.#items.text) this.#items.text += rest;
    else this.#addFields(rest, line);
  }

  #addKey(first: string, block: string, line: number): void {
    const key = /^\s?["']?(\w+)["']?:/.exec(first)?.[1] ?? "";
    // The output of `oc get -o yaml`, appended to a file, has no `---` before it.
    if ((key === "apiVersion" || key === "kind") && this.#keys.has(key)) this.#endDocument("closed");
    this.#keys.add(key);
    this.#lastKey = key;
    this.#addFields(block, line);
  }

  #addFields(text: string, line: number): void {
    if (this.#fields.text === "") this.#fields.line = line;
    this.#fields.text += text;
    this.#meter.check("documentBytes", this.#fields.text.length, this.#file);
  }

  #addItem(block: string, line: number): void {
    if (this.#items.text.length > batchLength) this.#passItems(this.#parseItems());
    if (this.#items.text === "") this.#items.line = line;
    this.#lastItem = this.#items.text.length;
    this.#items.text += block;
    this.#meter.check("documentBytes", block.length, this.#file);
  }

  #parseItems(): unknown[] {
    const items = this.#parse(this.#items);
    this.#items.text = "";
    return Array.isArray(items) ? items : [];
  }

  #passItems(items: readonly unknown[]): void {
    for (const item of items) this.#sink.item(item, {});
  }

  #endDocument(end: DocumentEnd): void {
    const items = this.#parseItems();
    // A list that ends with an item is as open as a lone object, so the sink must see that item in place.
    const open = this.#lastKey === "items" && this.#keys.has("kind") ? items.splice(-1) : [];
    this.#passItems(items);
    const value = this.#parse(this.#fields);
    this.#fields.text = "";
    this.#keys.clear();
    this.#lastKey = "";
    if (value != null) this.#sink.document(isFields(value) && open.length > 0 ? { ...value, items: open } : value, end);
  }

  #parse({ text, line }: { text: string; line: number }): unknown {
    const options = { schema, maxDepth: this.#meter.limits.nesting };
    try {
      const value = loadTrimmed(text, options);
      if (text.includes("*")) this.#weighAliases(value, text.length);
      return value;
    } catch (error) {
      if (!(error instanceof jsYaml.YAMLException)) throw error;
      if (error.reason.includes("maxDepth")) throw this.#meter.refusal("nesting", this.#file);
      if (error.reason.includes("maxTotalMergeKeys")) throw this.#meter.refusal("aliasBytes", this.#file);
      // Its message quotes the lines around the fault, which may be a Secret's.
      const reason = error.reason.replace(/\s*(["!]|: ).*/s, "");
      throw new Damage(`is not valid YAML or JSON: ${reason} at line ${line + (error.mark?.line ?? 0)}`);
    }
  }

  /** An alias costs nothing to parse, but whatever reads the value pays for each copy. */
  #weighAliases(value: unknown, written: number): void {
    let added = -written;
    const weigh = (node: unknown, depth: number): void => {
      added += typeof node === "string" ? node.length || 1 : 1;
      if (typeof node !== "object" || node === null) return;
      this.#meter.check("aliasBytes", added, this.#file);
      this.#meter.check("nesting", depth, this.#file);
      for (const child of Object.values(node)) weigh(child, depth + 1);
    };
    weigh(value, 1);
    this.#meter.spend("aliasBytes", Math.max(0, added), this.#file);
  }
}

/** An object's own, at the depth of a lone object or of a list's item. */
const managedFields = /\n( {2}| {4})managedFields:\n(?:\1[- ] [^\n]*\n)+(?=\1name: )/g;

/** Managed fields are two fifths of a dump's pods, and only a pool's and ClusterVersion's are read. */
function loadTrimmed(text: string, options: jsYaml.LoadOptions): unknown {
  try {
    if (![pools, clusterVersion].some(({ kind }) => text.includes(kind)))
      return jsYaml.load(text.replace(managedFields, "\n"), options);
  } catch {
    // The text as it is gives the right line for the fault.
  }
  return jsYaml.load(text, options);
}

function linesIn(text: string): number {
  let lines = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}
