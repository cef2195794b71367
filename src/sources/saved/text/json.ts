import { parseJson } from "../../../util/json.ts";
import { CutOff, Damage } from "../damage.ts";
import type { Meter } from "../limits.ts";
import { failureIn, isPasted } from "./pasted.ts";
import { type DocumentSink, type Fields, isFields } from "./splitter.ts";

const [quote, backslash, newline] = [0x22, 0x5c, 0x0a];
const [openBrace, closeBrace, openBracket, closeBracket] = [0x7b, 0x7d, 0x5b, 0x5d];
const beforeItems = /[{,]\s*"items"\s*:\s*$/;
/** A list has only its type and its metadata before its items. */
const longestHead = 4096;

/** Finds where values and list items end, and leaves the parsing of each to `JSON.parse`. */
export class JsonSplitter {
  readonly #file: string;
  readonly #sink: DocumentSink;
  readonly #meter: Meter;
  #line: number;
  #depth = 0;
  #inString = false;
  #escaped = false;
  /** Outside any value, after the start of a line that is not JSON. */
  #inRemark = false;
  /** The text since the last cut. */
  #pending = "";
  /** The current list up to its first item. */
  #opening = "";
  /** Its fields, while its items are being read. */
  #head?: Fields;
  #complaint?: Damage;

  constructor(file: string, sink: DocumentSink, meter: Meter, firstLine: number) {
    this.#file = file;
    this.#sink = sink;
    this.#meter = meter;
    this.#line = firstLine;
  }

  write(text: string): void {
    let from = 0;
    const cut = (to: number): string => {
      const piece = this.#pending + text.slice(from, to);
      this.#pending = "";
      from = to;
      return piece;
    };
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code === newline) this.#line++;
      if (this.#inString) {
        if (this.#escaped) this.#escaped = false;
        else if (code === backslash) this.#escaped = true;
        else if (code === quote) this.#inString = false;
      } else if (this.#depth === 0) {
        if (code === newline) {
          this.#between(cut(index));
        } else if (!this.#inRemark && (code === openBrace || (code === openBracket && isArrayAt(text, index)))) {
          this.#between(cut(index));
          this.#depth = 1;
        } else this.#inRemark ||= /[^\s,]/.test(text.charAt(index));
      } else if (code === quote) {
        this.#inString = true;
      } else if (code === openBrace || code === openBracket) {
        if (++this.#depth > this.#meter.limits.nesting) throw this.#meter.refusal("nesting", this.#file);
        const isEarly = !this.#opening && this.#pending.length + index - from < longestHead;
        if (this.#depth === 2 && code === openBracket && isEarly) this.#pending = this.#openItems(cut(index));
        if (this.#depth === 2 && this.#head) from = index + 1;
      } else if (code === closeBrace || code === closeBracket) {
        this.#depth--;
        if (this.#depth === 0) this.#closeValue(cut(index + 1));
        else if (this.#head && this.#depth === 2) this.#sink.item(this.#parse(unseparated(cut(index + 1))), this.#head);
        else if (this.#head && this.#depth === 1) this.#closeItems(cut(index));
      }
    }
    this.#pending = cut(text.length);
    this.#meter.check("documentBytes", this.#pending.length, this.#file);
  }

  end(): void {
    if (this.#depth > 0) throw failureIn(this.#pending) ?? new CutOff();
    this.#between(this.#pending);
    if (this.#complaint) throw this.#complaint;
  }

  /** Gives the text back unless it ends where a list's items begin. */
  #openItems(text: string): string {
    const head = beforeItems.test(text.slice(-200)) && parseJson(`${text}[]}`);
    if (!isFields(head)) return text;
    this.#head = head;
    this.#opening = `${text}[`;
    return "";
  }

  #closeItems(rest: string): void {
    if (rest.trim() !== "") throw new Damage("has a list whose items are not objects");
    this.#head = undefined;
  }

  #closeValue(rest: string): void {
    const value = this.#parse(this.#opening + rest);
    this.#opening = "";
    this.#sink.document(value, "closed");
  }

  #between(text: string): void {
    this.#inRemark = false;
    const line = text.trim();
    if (/^(?:,|---)?$/.test(line)) return;
    this.#complaint ??= failureIn(line) ?? (isPasted(line) ? undefined : this.#malformed());
  }

  #malformed(): Damage {
    return new Damage(`is not valid YAML or JSON: a fault lies in what ends at line ${this.#line}`);
  }

  #parse(text: string): unknown {
    this.#meter.check("documentBytes", text.length, this.#file);
    const value = parseJson(text);
    if (value === undefined) throw this.#malformed();
    return value;
  }
}

function unseparated(item: string): string {
  return item.replace(/^\s*,/, "");
}

/** A shell's prompt can start with a bracket too. */
function isArrayAt(text: string, index: number): boolean {
  return !/\w/.test(text.charAt(index + 1));
}
