// The report is a contract: docs/report.schema.json is generated from this, and fields are only ever added.
import * as z from "zod";

const objectRef = z.object({ kind: z.string(), namespace: z.string().optional(), name: z.string() });
export type ObjectRef = z.output<typeof objectRef>;

const severity = z
  .enum(["blocker", "warning", "note"])
  .describe("A blocker means that the upgrade will be refused, will stall or will endanger the cluster.");
export type Severity = z.output<typeof severity>;

const waiverTerms = z.object({
  reason: z.string().nullable().describe("Null for --waive."),
  expires: z.string().nullable().describe("A date or a time; null for --waive."),
});

const waiverUse = z.object({
  code: z.string().describe("A finding code, or one finding's id."),
  objects: z.array(objectRef.partial()),
  clusters: z.array(z.string()),
  ...waiverTerms.shape,
  origin: z.string().describe("FILE:LINE, or --waive."),
  state: z
    .enum(["applied", "unused", "expired", "not-judged", "other-cluster"])
    .describe("not-judged: it matched nothing, but its check did not run or did not see everything."),
  findings: z.array(z.string()).describe("The ids that it waives, or would if it had not expired."),
  unnamed: z
    .array(objectRef)
    .optional()
    .describe("For an id with no `objects`: the finding's other objects of that kind, which it waives too."),
});
export type WaiverUse = z.output<typeof waiverUse>;

const commands = z.array(z.array(z.string()));

export const fixSchema = z.object({
  title: z.string(),
  commands: commands.describe("Each an argv, in the order to run them."),
  undo: commands.describe("Empty if the change is meant to stay."),
  risk: z
    .enum(["none", "downtime", "manual"])
    .describe("downtime: a workload may be unavailable for a time. manual: a person must decide or act."),
  rehearsed: z.boolean().optional().describe("The rollout was rehearsed with it, and the stall is gone."),
});
export type Fix = z.output<typeof fixSchema>;

export const findingSchema = z.object({
  id: z.string().describe("Unique in the report, and the same in each run."),
  code: z.string().describe("Stable; `explain` knows it."),
  severity,
  objects: z.array(objectRef).min(1).describe("The first is the one to fix."),
  message: z.string(),
  remedy: z.string().describe("What to do; with `fixes`, their prose."),
  fixes: z.array(fixSchema).optional().describe("Alternatives, the best first."),
  evidence: z.record(z.string(), z.unknown()).describe("The figures behind the message."),
  reminder: z.literal(true).optional().describe("A note that asks for something to be done all the same."),
  causedBy: z.array(z.string()).describe("The ids of the findings that explain it; fix those first."),
  waiver: waiverTerms.optional().describe("It is waived: it keeps its severity, and counts for no status or verdict."),
  sinceBaseline: z.enum(["new", "unchanged"]).optional().describe("With --baseline. One that grew more severe is new."),
});
export type Finding = z.output<typeof findingSchema>;

export const pastFindingSchema = findingSchema.pick({
  id: true,
  code: true,
  severity: true,
  objects: true,
  message: true,
});
export type PastFinding = z.output<typeof pastFindingSchema>;

const baseline = z.object({
  cluster: z.object({ name: z.string(), version: z.string().nullable(), observedAt: z.string() }),
  gone: z.array(pastFindingSchema),
  unchecked: z
    .array(pastFindingSchema)
    .describe("Not found again, by checks that did not run or did not see everything."),
  unseenThen: z.array(z.string()).describe("Checks with new findings that the baseline did not cover in full."),
});

const gap = z.object({
  input: z.string(),
  reason: z.string(),
  remedy: z.string(),
  decisive: z.boolean().describe("A decisive gap makes the check unknown, unless it blocks."),
  transient: z
    .literal(true)
    .optional()
    .describe("A read from the API server failed by a fault that may pass. Then an advisory check counts too."),
  unsaved: z.literal(true).optional().describe("The saved files lack all or some of it; `collect-script` saves it."),
  denied: z.string().optional().describe("What this user may not do, such as `list nodes`."),
  namespacesOnly: z
    .literal(true)
    .optional()
    .describe("It was read in the namespaces of -n instead. If decisive, an advisory check counts too."),
});
export type Gap = z.output<typeof gap>;

const checkResult = z.object({
  id: z.string(),
  essential: z.boolean().describe("An essential check that is unknown makes the verdict incomplete."),
  status: z.enum(["block", "unknown", "warn", "pass", "skipped"]),
  summary: z.string().describe("For a skipped check, the reason."),
  gaps: z.array(gap),
  findings: z.array(findingSchema),
  stoppedShort: z.literal(true).optional().describe("A blocker kept it from looking at the rest, so more may follow."),
  hidden: z
    .object({ blocker: z.int(), warning: z.int(), note: z.int(), waived: z.int() })
    .optional()
    .describe("With -n: how many findings are left out. The status covers them too."),
});
export type CheckResult = z.output<typeof checkResult>;

const release = z.object({
  version: z.string().nullable(),
  image: z.string().nullable(),
  kind: z.enum(["patch", "minor", "major"]).nullable().describe("By X.Y alone; null if a version is not known."),
  chosenBy: z.enum(["flag", "requested", "under-way", "newest-patch", "newest-minor"]),
});

const step = z.object({ description: z.string(), command: z.string().nullable().describe("For a POSIX shell.") });
export type Step = z.output<typeof step>;

export const reportSchema = z
  .object({
    schemaVersion: z.literal(1),
    cluster: z.object({
      name: z.string(),
      version: z.string().nullable().describe("The last version that was applied completely."),
      topology: z.string().nullable(),
      masters: z.int().nullable(),
      workers: z.int().nullable(),
      observedAt: z.string().describe("When the state was read or saved (RFC 3339). Ages count from here."),
      unfinishedPools: z
        .array(z.object({ name: z.string(), updated: z.int(), total: z.int(), paused: z.boolean() }))
        .optional()
        .describe("The MachineConfigPools that have nodes left to update, if any has."),
    }),
    target: release.nullable().describe("Null when the cluster is up to date, or when its offers are not known."),
    unresolvedTarget: z.string().optional().describe("What --to named, where no update to it could be chosen."),
    via: release.nullable().describe("With --via: the first hop, until the cluster has made it."),
    targetStage: z
      .enum(["planned", "requested", "under-way"])
      .nullable()
      .describe("How far the cluster is with the target, or with the first hop of --via. Null with no target."),
    verdict: z.enum(["ready", "blocked", "incomplete"]),
    upgradeCommand: z.array(z.string()).nullable().describe("When ready: the argv that starts the update."),
    steps: z.array(step).describe("With --via: what is left to do, in order."),
    leftOut: z
      .array(z.string())
      .describe("The checks that --only or --skip left out; the verdict does not cover them."),
    assumptions: z.array(z.string()).describe("What was taken for granted about saved state, or about the time."),
    waivers: z.array(waiverUse),
    checks: z.array(checkResult),
    verification: z
      .object({ before: z.object({ version: z.string().nullable(), observedAt: z.string() }).nullable() })
      .optional()
      .describe("From `verify`, which has no target. There a blocker is an unfinished update, or a regression."),
    baseline: baseline.optional().describe("With --baseline."),
    narrowed: z
      .object({
        namespace: z.string().describe("What -n gave, joined by commas; * with only a selector."),
        exists: z.boolean().nullable().describe("Each of those matches a namespace. Null if that was not read."),
        namespaces: z.array(z.string()).optional().describe("The namespaces whose findings are shown."),
        selector: z.string().optional().describe("With --namespace-selector."),
        unmatched: z.array(z.string()).optional().describe("Of several names and wildcards, those that match none."),
      })
      .optional()
      .describe("With -n or --namespace-selector."),
  })
  .meta({ title: "upgrade-preflight report" });
export type Report = z.output<typeof reportSchema>;
