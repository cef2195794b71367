// Reads a config file's text, and says on which line it is wrong.
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import * as z from "zod";
import { messageOf, UserError } from "../util/errors.ts";
import { count, excerpt } from "../util/wording.ts";
import { nearest } from "./nearest.ts";
import { type Config, configSchema, formatVersion } from "./schema.ts";

type Path = readonly PropertyKey[];

export interface ConfigFile {
  config: Config;
  /** `FILE:LINE` of a key or a list's item. */
  locate(path: Path): string;
}

export function parseConfig(text: string, file: string): ConfigFile {
  if (text.trim() === "") throw new UserError(`${file} is empty. Give it at least formatVersion: ${formatVersion}.`);
  // A wiki leaves no-break spaces in what is pasted from it.
  const source = text.replace(/\r(?!\n)/g, "\n").replaceAll("\u00a0", " ");
  const lineCounter = new LineCounter();
  // Pretty errors quote the file, and a wrong file may hold credentials.
  const document = parseDocument(source, {
    lineCounter,
    prettyErrors: false,
    schema: "core",
    merge: true,
    logLevel: "error",
  });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const locate = (path: Path): string => at(offsetOf(document, path));

  const slip = syntaxFault(document);
  if (slip) throw new UserError(`${at(slip.offset)}: ${slip.message}`);
  if (document.get("kind") === "Config") throw new UserError(`${file} is a kubeconfig. Give it with --kubeconfig.`);
  const version = document.get("formatVersion");
  if (typeof version === "number" && version > formatVersion) {
    throw new UserError(
      `${locate(["formatVersion"])}: this release reads format ${formatVersion}, not ${version}. Install a newer one.`,
    );
  }

  const parsed = configSchema.safeParse(contentOf(document, file), { reportInput: true, error: wordingOf });
  if (parsed.success) return { config: parsed.data, locate };
  // A mistyped key also leaves the right one missing, so the typos go first.
  const { issues } = parsed.error;
  const typos = issues.flatMap((issue) =>
    issue.code === "unrecognized_keys" ? issue.keys.map((key) => unknownKey(issue.path, key)) : [],
  );
  const [first, ...others] = (typos.length > 0 ? typos : issues.map(wrongValue)).sort(
    (a, b) => offsetOf(document, a.path) - offsetOf(document, b.path),
  );
  const more = others.length > 0 ? ` (${count(others.length, "more fault follows", "more faults follow")}.)` : "";
  throw new UserError(`${locate(first?.path ?? [])}: ${first?.message}${more}`);
}

function syntaxFault(document: Document): { offset: number; message: string } | undefined {
  let dangling: number | undefined;
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) dangling ??= alias.range?.[0];
    },
  });
  if (dangling !== undefined) return { offset: dangling, message: "a value that starts with * needs quotes." };
  const [error] = [...document.errors, ...document.warnings];
  if (!error) return undefined;
  const plainer: Partial<Record<typeof error.code, string>> = {
    DUPLICATE_KEY: "this key is given twice. Keep one.",
    MULTIPLE_DOCS: "a second document starts here. Merge it into the first.",
    TAB_AS_INDENT: "this line is indented with a tab. Use spaces.",
    MULTILINE_IMPLICIT_KEY: 'this line is not "key: value". Put a space after the colon, or a # before a comment.',
    BLOCK_AS_IMPLICIT_KEY: 'this is not valid YAML. Check the indentation, and quote a value that holds ": ".',
  };
  const message = plainer[error.code] ?? `this is not valid YAML (${excerpt(error.message, 100)}). Fix it.`;
  return { offset: error.pos[0], message };
}

function contentOf(document: Document, file: string): unknown {
  try {
    return document.toJS() ?? {};
  } catch (error) {
    throw new UserError(`${file} is not valid YAML (${excerpt(messageOf(error), 100)}). Fix it.`);
  }
}

/** Of the path's last key or item; of its nearest parent, if it is missing. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    const start = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}

interface Fault {
  path: Path;
  message: string;
}

function sectionOf(path: Path): string {
  return path.filter((step) => typeof step === "string").join(".");
}

/** Each section, with the keys that it takes. */
function sectionsIn(schema: z.core.$ZodType, path: Path = []): [section: string, keys: string[]][] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodArray)
    return sectionsIn(schema.unwrap(), path);
  if (!(schema instanceof z.ZodObject)) return [];
  const inner = Object.entries(schema.shape).flatMap(([key, value]) => sectionsIn(value, [...path, key]));
  return [[sectionOf(path), Object.keys(schema.shape).filter((key) => key !== "$schema")], ...inner];
}

const flagsOnly = new Map([
  ["autoPause", "No file can make the guard write: pass --auto-pause."],
  ["notify", "The URL is a credential: pass --notify, or set UPGRADE_PREFLIGHT_NOTIFY."],
]);

function unknownKey(path: Path, key: string): Fault {
  const sections = sectionsIn(configSchema);
  const here = sectionOf(path);
  const keys = sections.find(([section]) => section === here)?.[1] ?? [];
  const homes = sections.filter(([, own]) => own.includes(key)).map(([section]) => section);
  const misplaced = homes.length === 1 && `It belongs ${homes[0] ? `under ${homes[0]}` : "at the top level"}.`;
  const advice =
    flagsOnly.get(key) ?? (misplaced || `Did you mean "${nearest(key, keys)}"? The keys here are: ${keys.join(", ")}.`);
  return { path: [...path, key], message: `unknown key "${excerpt(key, 40)}"${here && ` in ${here}`}. ${advice}` };
}

const shapes: Partial<Record<string, string>> = {
  array: "a list, such as [a, b]",
  object: "keys with values, such as name: value",
  string: "text. Put it in quotes",
  boolean: "true or false",
};

function wordingOf(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "too_small" || issue.input === null) return "is empty. Fill it in.";
  if (issue.code === "invalid_type") return `must be ${shapes[issue.expected] ?? issue.expected}.`;
  if (issue.code !== "invalid_value") return undefined;
  const choices = issue.values.map(String);
  return choices.length === 1
    ? `must be ${choices[0]}, without quotes.`
    : `must be one of ${choices.join(", ")}. Did you mean "${nearest(String(issue.input), choices)}"?`;
}

function wrongValue(issue: z.core.$ZodIssue): Fault {
  const { path, message, input } = issue;
  const section = sectionOf(path);
  if (input === undefined)
    return { path, message: `this item of ${sectionOf(path.slice(0, -1))} lacks "${String(path.at(-1))}". Add it.` };
  if (issue.code === "custom" && issue.params?.isWholeSentence) return { path, message };
  const subject = typeof path.at(-1) === "number" ? `this item of ${section}` : section || "the file";
  return { path, message: `${subject} ${message}` };
}
