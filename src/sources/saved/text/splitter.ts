export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export interface DocumentSink {
  /** An element of a document's `items`, before the document itself. `head` has the fields that came before them. */
  item(value: unknown, head: Fields): void;
  /** A document, less the items that were passed on. */
  document(value: unknown, end: DocumentEnd): void;
}

/** What shows that a document is whole. YAML has no closing bracket, so the last one in a file may stop anywhere. */
export type DocumentEnd = "closed" | "end-of-line" | "mid-line";
