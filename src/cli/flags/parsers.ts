// The values of flags, from the words that were typed.
import { InvalidArgumentError } from "commander";
import type { DiskNeeds } from "../../platform/disk/need.ts";
import { isMinor, isVersion, parseImage } from "../../platform/release/image-reference.ts";
import { parseDuration } from "../../util/duration.ts";

export const plainFormats = ["text", "json", "yaml"] as const;
export const formats = [...plainFormats, "junit", "markdown", "html", "prometheus"] as const;
export type PlainFormat = (typeof plainFormats)[number];
export type Format = (typeof formats)[number];

export interface ReportFile {
  format: Format;
  file: string;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function commaList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").map((item) => item.trim())];
}

export function listFrom<T extends string>(choices: readonly T[]): (value: string, earlier?: T[]) => T[] {
  const isChoice = (word: string): word is T => choices.some((choice) => choice === word);
  return (value, earlier) => {
    const words = [...new Set(commaList(value, earlier))];
    if (words.every(isChoice)) return words;
    throw new InvalidArgumentError(`Choose from ${choices.join(", ")}.`);
  };
}

export function version(value: string): string {
  if (isVersion(value) || isMinor(value)) return value;
  throw new InvalidArgumentError("Give a version such as 4.19.3, or a minor such as 4.19.");
}

export function image(value: string): string {
  if (parseImage(value)) return value;
  throw new InvalidArgumentError("Give a pull spec, such as quay.io/openshift-release-dev/ocp-release@sha256:DIGEST.");
}

export function firstHop(value: string): string {
  if (value === "auto" || isVersion(value) || (value.includes("/") && parseImage(value))) return value;
  throw new InvalidArgumentError("Give a whole version such as 4.19.12, a release image, or auto.");
}

/** As in kubectl: `90s`, `1m30s`, or bare seconds. */
export function milliseconds(value: string): number {
  if (/^\d+$/.test(value)) return Number(value) * 1000;
  const parsed = parseDuration(value);
  if (parsed === undefined) throw new InvalidArgumentError("Give a duration, such as 30s or 2m.");
  return parsed;
}

export function diskNeeds(value: string, earlier: Partial<DiskNeeds> = {}): Partial<DiskNeeds> {
  const needs = { ...earlier };
  for (const item of value.split(",")) {
    const [, role, low, high = low] = /^(master|worker)=(\d+(?:\.\d+)?)(?:-(\d+(?:\.\d+)?))?$/.exec(item.trim()) ?? [];
    if ((role !== "master" && role !== "worker") || Number(low) > Number(high)) {
      throw new InvalidArgumentError("Give GB as ROLE=LOW-HIGH, such as master=13-16,worker=9-12.");
    }
    needs[role] = { low: Number(low) * 1e9, high: Number(high) * 1e9 };
  }
  return needs;
}

export function minuteRange(value: string): { low: number; high: number } {
  const [, low, high = low] = /^(\d{1,4}(?:\.\d+)?)(?:-(\d{1,4}(?:\.\d+)?))?m?$/.exec(value) ?? [];
  if (Number(low) > 0 && Number(low) <= Number(high)) return { low: Number(low), high: Number(high) };
  throw new InvalidArgumentError("Give minutes, such as 40 or 0.5, or a range such as 10-20.");
}

export function poolBudgets(value: string, earlier: [string, number | string][] = []): [string, number | string][] {
  const budgets = value.split(",").map((item): [string, number | string] => {
    const [, pool, amount, percent] = /^([^=]+)=([1-9]\d*)(%?)$/.exec(item.trim()) ?? [];
    if (!pool) throw new InvalidArgumentError("Give POOL=N, such as worker=2 or worker=10%.");
    return [pool, percent ? `${amount}%` : Number(amount)];
  });
  return [...earlier, ...budgets];
}

export function reportFile(value: string, earlier: ReportFile[] = []): ReportFile[] {
  const [, name, file] = /^([^=]*)=(.+)$/s.exec(value) ?? [];
  const format = formats.find((known) => known === name);
  if (!format || !file)
    throw new InvalidArgumentError(`Give FORMAT=FILE, such as html=report.html. The formats: ${formats.join(", ")}.`);
  if (file === "-") throw new InvalidArgumentError(`Print it with -o ${format}.`);
  return [...earlier, { format, file }];
}

export function atLeastOne(value: string): number {
  if (/^[1-9]\d{0,5}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a whole number, 1 or more.");
}
