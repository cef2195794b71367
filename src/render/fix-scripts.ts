// fix.sh and undo.sh, for a POSIX shell. Cluster text enters only as a quoted word, or as one line of a comment.
import type { ClusterMark } from "../engine/cluster-mark.ts";
import { describeRef } from "../engine/findings.ts";
import { type Argv, type Change, commandsFor, type Proposal, reversed, withFlags } from "../engine/fixes.ts";
import type { FixList } from "../report/fixes.ts";
import type { Finding } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import { commandLine, printable, shellWord } from "../util/wording.ts";
import { describeUpdate } from "./shared/phrases.ts";

export interface ScriptSource {
  list: FixList;
  /** The typed values behind the list's fixes, in its order. */
  fixes: readonly Proposal[];
  mark: ClusterMark;
  clusterFlags: Argv;
}

export function renderFixScript(source: ScriptSource): string {
  const { list, fixes, clusterFlags } = source;
  const steps = fixes.map(({ title, risk, changes = [] }, index) => [
    comment(`${index + 1}. ${title} (risk: ${risk})`),
    ...(list.fixes[index]?.findings ?? []).map((id) => comment(`Clears ${id}`)),
    ...guarded(changes, clusterFlags),
  ]);
  const purpose = `Makes the fixes after which the verdict would be ${list.verdictAfter}. undo.sh puts them back.`;
  return script(source, purpose, [...steps, ...[...list.left, ...list.mayStall].map(notDone)]);
}

export function renderUndoScript(source: ScriptSource): string {
  const steps = source.fixes.map(({ title, changes = [], stays }, index) =>
    stays
      ? [comment(`Fix ${index + 1} is meant to stay: ${title}`)]
      : [comment(`Undo fix ${index + 1}: ${title}`), ...guarded(changes.map(reversed).reverse(), source.clusterFlags)],
  );
  return script(source, "Puts back what fix.sh changed. Run it when the update is over.", steps.reverse());
}

function comment(text: string): string {
  return `# ${printable(text)}`;
}

function notDone({ id, severity, message, remedy, fixes }: Finding): string[] {
  const advice = fixes?.flatMap(({ title, risk, commands }) => [
    `Fix (risk: ${risk}): ${title}`,
    ...commands.map((argv) => `  ${commandLine(argv)}`),
  ]);
  return [`Not done here: ${severity} ${id}`, `Why: ${message}`, ...(advice ?? [`Fix: ${remedy}`])].map(comment);
}

function script({ list, mark, clusterFlags }: ScriptSource, purpose: string, steps: readonly string[][]): string {
  const { name, observedAt } = list.cluster;
  const get = commandLine(withFlags(["oc", "get"], clusterFlags));
  const refusal = `Nothing was changed: this script is for the cluster ${printable(name)}, and oc reaches another.`;
  const head = `#!/bin/sh
${comment(purpose)}
${comment(`For ${name}, ${describeUpdate(list)}, as oc upgrade-preflight saw it at ${observedAt}.`)}
# It is safe to run twice, and exits 1 on another cluster or if a command fails.
#
# What is in single quotes is text, even if it holds a dollar sign:
# shellcheck disable=SC2016
set -u
failed=0

cluster=$(${get} ${mark.object} -o ${shellWord(`jsonpath={${mark.field}}`)}) || {
  echo 'Nothing was changed: oc could not tell which cluster it reaches.' >&2
  exit 1
}
if [ "$cluster" != ${quoted(mark.value)} ]; then
  printf '%s\\n' ${quoted(refusal)} >&2
  exit 1
fi`;
  const isDue = `# is_due NAME FROM TO GET_ARGUMENTS...: whether the object still has the values FROM.
is_due() {
  name=$1 from=$2 to=$3
  shift 3
  now=$(${get} --ignore-not-found "$@") || {
    printf 'Failed: %s could not be read.\\n' "$name" >&2
    failed=1
    return 1
  }
  # The API server leaves out most fields that are false.
  now=$(printf '%s\\n' "$now" | sed 's/=false/=/g')
  case $now in
    "$from") return 0 ;;
    "$to") printf 'Skipped %s: it already has %s\\n' "$name" "$to" ;;
    '') printf 'Skipped %s: it no longer exists.\\n' "$name" ;;
    *) printf 'Skipped %s: it has changed to %s, where %s was expected.\\n' "$name" "$now" "$from" ;;
  esac
  return 1
}`;
  const changesSomething = steps.flat().some((line) => !line.startsWith("#"));
  const body = steps.map((lines) => lines.join("\n"));
  return `${[head, changesSomething ? isDue : "echo 'There is nothing to change.'", ...body, 'exit "$failed"'].join("\n\n")}\n`;
}

/** Always in quotes, so that the shell takes no word for a keyword or an assignment. */
function quoted(text: string): string {
  const word = shellWord(text);
  return word === text ? `'${text}'` : word;
}

function guarded(changes: readonly Change[], clusterFlags: Argv): string[] {
  return [...groupBy(changes, ({ object }) => describeRef(object))].flatMap(([label, own]) => {
    const [{ object, resource = object.kind }] = own;
    const fields = (show: (change: Change) => string): string =>
      own.map((change) => `${change.path.at(-1)}=${show(change)}`).join(" ");
    const values = (side: "seen" | "wanted"): string =>
      fields((change) => asJsonPathPrints(change[side])).replaceAll("=false", "=");
    const template = fields(({ path }) => `{.${path.map((key) => key.replaceAll(".", "\\.")).join(".")}}`);
    const where = [...(object.namespace ? ["-n", object.namespace] : []), `${resource.toLowerCase()}/${object.name}`];
    return [
      `if is_due ${[printable(label), values("seen"), values("wanted")].map(quoted).join(" ")} \\`,
      `  ${commandLine([...where, "-o", `jsonpath=${template}`])}; then`,
      ...commandsFor(own).map((argv) => `  ${commandLine(withFlags(argv, clusterFlags))} || failed=1`),
      "fi",
    ];
  });
}

/** A list or a map comes as Go writes JSON: with sorted keys, and HTML's signs escaped. */
function asJsonPathPrints(value: Change["seen"]): string {
  if (value === null || typeof value !== "object") return String(value ?? "");
  const sorted = (_: string, part: unknown): unknown =>
    part && typeof part === "object" && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part;
  return JSON.stringify(value, sorted).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
}
