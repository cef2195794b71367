// What is left to do in an update of several hops, in order: an EUS-to-EUS update, or a route.

import type { Pool } from "../cluster/inputs/pools.ts";
import { nameOf } from "../cluster/meta.ts";
import { covers } from "../cluster/reading.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import { explainPause } from "../platform/nodes/pauses.ts";
import { channelOfMinor, endsBefore } from "../platform/release/channels.ts";
import { pauseReason, poolsThatWait } from "../platform/release/hops.ts";
import { type Target, targetName } from "../platform/release/target.ts";
import { hasOffers, updateUnderWay } from "../platform/release/update-state.ts";
import { endsTwoHops } from "../platform/release/versions.ts";
import type { Finding, Step } from "../report/report.ts";
import { commandLine, listOf } from "../util/wording.ts";
import type { Context } from "./check.ts";
import type { Links } from "./faults.ts";
import { type Judged, upgradeCommand } from "./upgrade-command.ts";

type StepInputs = Pick<Inputs, "pools" | "nodes" | "clusterVersion">;

/** The first hop would reboot their nodes, which a Control Plane Only update is meant to spare them. */
export function poolsToPause({ pools, nodes }: Pick<Inputs, "pools" | "nodes">, { secondHop }: Context): Pool[] {
  return secondHop ? poolsThatWait(pools.items, nodes.items).filter(({ spec }) => !spec.paused) : [];
}

/** What must come before any update is started, whatever is waived. */
export function whyNotYet(
  { clusterVersion }: Pick<Inputs, "clusterVersion">,
  { update }: Context,
  { verdict, checks, leftOut }: Judged,
): string | undefined {
  if (verdict !== "ready") return "Fix what is reported, and run again until it is ready.";
  const unjudged = checks.filter(({ id, essential }) => essential && leftOut.includes(id)).map(({ id }) => id);
  if (unjudged.length > 0) return `Run again without leaving out ${listOf(unjudged)}, until it is ready.`;
  const isBusy = update.target?.stage === "planned" && clusterVersion.items.some(updateUnderWay);
  return isBusy ? "Let the update that is under way finish, and run again." : undefined;
}

export interface PlannedHop {
  target: Target;
  /** The workers stay paused through it, and into the next. */
  workersWait: boolean;
  /** The findings that become steps before it. */
  chores?: readonly Finding[];
  /** To switch to before it. */
  channel?: string;
  /** The run that prints the steps is this hop's preflight. */
  isJudged?: boolean;
  /** The argv that starts it, where a preflight has worked that out. */
  start?: readonly string[] | null;
  /** It has known risks that apply, or may. */
  isRisky?: boolean;
}

export interface Journey {
  hops: readonly PlannedHop[];
  clusterFlags: readonly string[];
  hosted?: boolean;
  /** The pools that are paused today must be updated before the first hop. */
  catchesUpFirst?: boolean;
}

/** Each hop's steps, and those that follow the last. */
export function stepsOfHops(
  inputs: StepInputs,
  { hops, clusterFlags, hosted, catchesUpFirst }: Journey,
): { hops: Step[][]; closing: Step[] } {
  const oc = (verb: string, ...args: string[]): string =>
    commandLine(["oc", ...verb.split(" "), ...clusterFlags, ...args]);
  const pools = poolsThatWait(inputs.pools.items, inputs.nodes.items);
  const isUnread =
    !hosted && pools.length === 0 && !covers(inputs.pools) && hops.some(({ workersWait }) => workersWait);
  /** Each pool that is paused at this point, and by whom. */
  const paused = new Map(
    pools.flatMap((pool) => {
      const by = explainPause(pool)?.by;
      return by ? [[pool, by] as const] : [];
    }),
  );

  function pause(): Step[] {
    if (isUnread) return [{ description: "Pause every pool but master. The pools were not read.", command: null }];
    // A guard would lift its own pause in the middle of a hop.
    const loose = pools.filter((pool) => (paused.get(pool) ?? "guard") === "guard");
    for (const pool of loose) paused.set(pool, "person");
    const names = loose.map(nameOf);
    const description = `Pause the ${listOf(names)} ${names.length > 1 ? "pools" : "pool"}.`;
    const command = oc("upgrade-preflight pause", ...names, "--reason", pauseReason);
    return names.length > 0 ? [{ description, command }] : [];
  }

  function unpause(pool: Pool): string {
    const isOwn = paused.get(pool) === "person" || paused.get(pool) === "guard";
    return isOwn
      ? oc("upgrade-preflight resume", nameOf(pool))
      : oc("patch", "machineconfigpool", nameOf(pool), "--type", "merge", "-p", '{"spec":{"paused":false}}');
  }

  function updateWorkers(release: string): Step[] {
    if (hosted) return [onManagementCluster("each NodePool", release)];
    if (isUnread) return [{ description: "Unpause each pool that is paused, and follow its nodes.", command: null }];
    const steps = pools
      .filter((pool) => paused.has(pool))
      .map((pool) => ({
        description: `Judge the ${nameOf(pool)} pool, unpause it and follow its nodes.`,
        command: [
          oc("upgrade-preflight", "--pool", nameOf(pool)),
          unpause(pool),
          oc("upgrade-preflight", "--watch", "--pool", nameOf(pool)),
        ].join(" && "),
      }));
    paused.clear();
    return steps;
  }

  function prepare({ target, chores = [], channel, isJudged }: PlannedHop): Step[] {
    const name = targetName(target);
    const switching = `Switch to a channel that offers ${name}.`;
    // With --via the paused pools are part of the plan, and no finding.
    const via = paused.size > 0 && (!target.version || endsTwoHops(target.version)) ? ["--via", "auto"] : [];
    const judge = {
      description: `Judge the update to ${name}, by the offers and gates that the cluster has then.`,
      command: oc("upgrade-preflight", ...naming(target), ...via),
    };
    const switches = !channel
      ? []
      : [
          hosted
            ? {
                description: `On the management cluster, set spec.channel of the HostedCluster to ${channel}.`,
                command: null,
              }
            : { description: switching, command: oc("adm upgrade channel", channel) },
        ];
    return [...chores.map(choreStep), ...switches, ...(isJudged ? [] : [judge])];
  }

  function update({ target, start, isRisky }: PlannedHop): Step[] {
    // A cluster that has offers will list a later hop by then, or should refuse it.
    const isExplicit = target.namedByImage && !inputs.clusterVersion.items.some(hasOffers);
    const flags = isExplicit ? ["--allow-explicit-upgrade"] : [];
    const risks =
      isRisky && !isExplicit ? " It is refused until you accept its risks with --allow-not-recommended." : "";
    const starting = hosted
      ? onManagementCluster("the HostedCluster", target.image ?? targetName(target))
      : {
          description: `Start the update to ${targetName(target)}.${risks}`,
          command: start ? commandLine(start) : oc("adm upgrade", ...naming(target), ...flags),
        };
    const watch = {
      description: "Follow it to its end.",
      command: oc("upgrade-preflight", "--watch", ...naming(target)),
    };
    return target.stage === "planned" ? [starting, watch] : [watch];
  }

  const releaseOf = (hop?: PlannedHop): string => hop?.target.image ?? "the cluster's own release";
  return {
    hops: hops.map((hop, index) => [
      ...(index === 0 && catchesUpFirst ? updateWorkers(releaseOf()) : []),
      ...prepare(hop),
      ...(hop.workersWait ? pause() : []),
      ...update(hop),
      ...(hop.workersWait || index === hops.length - 1 ? [] : updateWorkers(releaseOf(hop))),
    ]),
    closing: updateWorkers(releaseOf(hops.at(-1))),
  };
}

function onManagementCluster(object: string, release: string): Step {
  return {
    description: `On the management cluster, set spec.release.image of ${object} to ${release}.`,
    command: null,
  };
}

/** Those of --via. */
export function stepsOf(
  inputs: StepInputs,
  context: Context,
  judgement: Judged,
  clusterFlags: readonly string[],
): Step[] {
  const { update, secondHop, controlPlaneOnly, topology } = context;
  if (!controlPlaneOnly || topology === "External" || "unknown" in update) return [];
  const findings = judgement.checks.flatMap((check) => check.findings);
  const linksOf = ({ id }: Finding): Links => judgement.links.get(id) ?? {};

  if (findings.some((found) => linksOf(found).noWay && found.severity === "blocker" && !found.waiver)) return [];

  const hops: PlannedHop[] = [];
  if (update.target) {
    const start = upgradeCommand(context, clusterFlags, judgement);
    hops.push({ target: update.target, workersWait: secondHop !== null, isJudged: true, start });
  }
  if (secondHop) {
    const chores = findings.filter((found) => linksOf(found).betweenHops);
    hops.push({ target: secondHop, workersWait: false, chores, channel: channelFor(inputs, secondHop) });
  }
  const steps = stepsOfHops(inputs, { hops, clusterFlags });
  const first = whyNotYet(inputs, context, judgement);
  return [...(first ? [{ description: first, command: null }] : []), ...steps.hops.flat(), ...steps.closing];
}

function choreStep({ message, remedy, fixes: [fix] = [] }: Finding): Step {
  const command = fix?.commands.map(commandLine).join(" && ") || null;
  return { description: `${message} ${fix && command ? `${fix.title}.` : remedy}`, command };
}

function naming(target: Target): string[] {
  return target.namedByImage && target.image ? ["--to-image", target.image] : ["--to", targetName(target)];
}

function channelFor({ clusterVersion: { items } }: StepInputs, { version }: Target): string | undefined {
  const channel = items.find(hasOffers)?.spec.channel ?? "";
  return version && endsBefore(channel, version) ? channelOfMinor(channel, version) : undefined;
}
