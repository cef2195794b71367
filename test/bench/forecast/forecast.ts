import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Lab } from "../../lab/lab.ts";
import { type RunResult, run } from "../../lab/processes.ts";
import { repoRoot } from "../../lab/tools.ts";
import type { List } from "./state.ts";

export interface Forecast {
  /** Why there is no answer: the check was unknown or skipped, or the plugin gave no report. */
  unknown?: string;
  blocked: boolean;
  /** The budgets that blockers name, as "namespace/name". */
  budgets: string[];
  mayStall: boolean;
  /** The pods that blockers name, and those that warnings name. */
  pods?: { blocked: string[]; warned: string[] };
}

interface Check {
  id: string;
  status: string;
  summary?: string;
  findings: { code: string; severity: string; objects: { kind: string; namespace?: string; name: string }[] }[];
}

const command = [join(repoRoot, "dist/kubectl-upgrade_preflight.cjs"), "--only", "drains", "-o", "json"];

export async function forecastLive(lab: Lab): Promise<Forecast> {
  return readReport(await lab.run(process.execPath, command, { user: "preflight" }));
}

export async function forecastFrom(state: List[]): Promise<Forecast> {
  const folder = mkdtempSync(join(tmpdir(), "forecast-"));
  try {
    const file = join(folder, "state.json");
    writeFileSync(file, JSON.stringify(state.map(spanningNamespaces)));
    return readReport(await run([process.execPath, ...command, "--from", file], { env: { HOME: folder } }));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A saved list that lies in one namespace is taken to cover only that. A copy elsewhere, which no pod names, shows that it is whole. */
export function spanningNamespaces(list: List): List {
  const [first] = list.items;
  const namespaces = new Set(list.items.map(({ metadata }) => metadata.namespace));
  if (!first?.metadata.namespace || namespaces.size > 1 || list.kind === "PodList") return list;
  return {
    ...list,
    items: [...list.items, { ...first, metadata: { ...first.metadata, namespace: "unused" }, status: {} }],
  };
}

export function readReport({ code, stdout, stderr }: RunResult): Forecast {
  const noAnswer = (unknown: string) => ({ unknown, blocked: false, budgets: [], mayStall: false });
  const check = drainsCheck(stdout);
  if (!check) return noAnswer(`no report, exit ${code}: ${stderr.trim().split("\n")[0]}`);
  if (!["block", "warn", "pass"].includes(check.status)) return noAnswer(`${check.status}: ${check.summary}`);
  const blockers = check.findings.filter(({ severity }) => severity === "blocker");
  const warnings = check.findings.filter(({ severity }) => severity === "warning");
  return {
    blocked: blockers.length > 0,
    budgets: named(blockers, "PodDisruptionBudget"),
    mayStall: warnings.some(({ code }) => code === "drains/may-stall"),
    pods: { blocked: named(blockers, "Pod"), warned: named(warnings, "Pod") },
  };
}

function named(findings: Check["findings"], wanted: string): string[] {
  const objects = findings.flatMap(({ objects }) => objects).filter(({ kind }) => kind === wanted);
  return [...new Set(objects.map(({ namespace, name }) => `${namespace}/${name}`))];
}

function drainsCheck(stdout: string): Check | undefined {
  try {
    return (JSON.parse(stdout) as { checks: Check[] }).checks.find(({ id }) => id === "drains");
  } catch {
    return undefined;
  }
}
