// A proposal's commands, their undo and its prose are all derived here.
import type { Shortfall } from "../cluster/reading.ts";
import { type Argv, type Change, type FieldValue, ocOn, type Proposal, type Remedy } from "../platform/proposals.ts";
import type { Finding, Fix, Gap } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import { commandLine, piped, shellWord, withoutFullStop } from "../util/wording.ts";

export * from "../platform/proposals.ts";

/** By finding id, in the order of the finding's `fixes`. */
export type ProposalsById = Map<string, readonly Proposal[]>;

export function proposalsIn(remedy: Remedy): readonly Proposal[] {
  return typeof remedy === "string" ? [] : remedy;
}

/** The part of a finding that says what to do. */
export function advise(remedy: Remedy, clusterFlags: Argv): Pick<Finding, "remedy" | "fixes"> {
  if (typeof remedy === "string") return { remedy };
  const fixes = remedy.map((proposal) => fixOf(proposal, clusterFlags));
  return { remedy: proseOf(fixes), fixes };
}

export function fixOf(
  { title, risk, changes = [], commands = [], pipeline, stays, elsewhere }: Proposal,
  flags: Argv,
): Fix {
  const addressed = (all: readonly Argv[]): string[][] => all.map((argv) => withFlags(argv, elsewhere ? [] : flags));
  return {
    title,
    commands: [
      ...addressed(commandsFor(changes)),
      ...(pipeline ? [piped(addressed(pipeline))] : []),
      ...addressed(commands),
    ],
    undo: stays ? [] : addressed(commandsFor(changes.map(reversed)).reverse()),
    risk,
  };
}

export function asClause(title: string): string {
  return title.charAt(0).toLowerCase() + title.slice(1);
}

export function proseOf(fixes: readonly Fix[]): string {
  const clauses = fixes.map(({ title, commands }, index) => {
    const words = withoutFullStop(index === 0 ? title : asClause(title));
    return commands.length > 0 ? `${words}: ${commands.map(commandLine).join(" && ")}` : words;
  });
  return clauses.join("; or ") + (fixes.at(-1)?.commands.length === 0 ? "." : "");
}

/** Last, since oc refuses a flag before a plugin's name; but what follows `--` is another program's. */
export function withFlags(argv: Argv, clusterFlags: Argv): string[] {
  if (argv[0] !== "oc") return [...argv];
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  return [...argv.slice(0, end), ...clusterFlags, ...argv.slice(end)];
}

/** A gap as a check or a source gives it. */
export type RawGap = Gap & Pick<Shortfall, "endsInCommand">;

export function addressedGap({ endsInCommand, ...gap }: RawGap, clusterFlags: Argv): Gap {
  return endsInCommand ? { ...gap, remedy: [gap.remedy, ...clusterFlags.map(shellWord)].join(" ") } : gap;
}

export function reversed(change: Change): Change {
  return { ...change, seen: change.wanted, wanted: change.seen };
}

/** One command an object: the API server refuses some fields unless they change together. */
export function commandsFor(changes: readonly Change[]): string[][] {
  const byObject = groupBy(changes, ({ object }) => `${object.kind}/${object.namespace ?? ""}/${object.name}`);
  return [...byObject.values()].map((own) => {
    const [{ object, resource = object.kind, path, wanted }] = own;
    const field = own.length === 1 && path.join(".");
    if (field === "spec.unschedulable" && object.kind === "Node")
      return ["oc", "adm", wanted ? "cordon" : "uncordon", object.name];
    if (field === "spec.channel" && object.kind === "ClusterVersion" && typeof wanted === "string")
      return ["oc", "adm", "upgrade", "channel", wanted];
    if (field === "spec.replicas" && object.namespace && typeof wanted === "number")
      return [
        "oc",
        "-n",
        object.namespace,
        "scale",
        `${resource.toLowerCase()}/${object.name}`,
        `--replicas=${wanted}`,
      ];
    return ocOn("patch", { ...object, kind: resource }, "--type", "merge", "-p", JSON.stringify(mergePatch(own, 0)));
  });
}

function mergePatch(changes: readonly Change[], depth: number): FieldValue {
  const whole = changes.find(({ path }) => path.length === depth);
  if (whole) return whole.wanted;
  const byKey = [...groupBy(changes, ({ path }) => path[depth])];
  return Object.fromEntries(byKey.map(([key, below]) => [key, mergePatch(below, depth + 1)]));
}
