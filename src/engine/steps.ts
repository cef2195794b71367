// What is left to do in an EUS-to-EUS update, in order.

import type { Pool } from "../cluster/inputs/pools.ts";
import { nameOf } from "../cluster/meta.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import { channelOfMinor, endsBefore } from "../platform/release/channels.ts";
import { poolsThatWait } from "../platform/release/hops.ts";
import { type Target, targetName } from "../platform/release/target.ts";
import { hasOffers, updateUnderWay } from "../platform/release/update-state.ts";
import type { Finding, Step } from "../report/report.ts";
import { commandLine, listOf } from "../util/wording.ts";
import type { Context } from "./check.ts";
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

export function stepsOf(
  inputs: StepInputs,
  context: Context,
  judgement: Judged,
  clusterFlags: readonly string[],
): Step[] {
  const { update, secondHop, controlPlaneOnly, topology } = context;
  if (!controlPlaneOnly || topology === "External" || "unknown" in update) return [];
  const { checks, links } = judgement;
  const oc = (verb: string, ...args: string[]): string =>
    commandLine(["oc", ...verb.split(" "), ...clusterFlags, ...args]);
  const pause = (pool: Pool, paused: boolean): string =>
    oc("patch", "machineconfigpool", nameOf(pool), "--type", "merge", "-p", JSON.stringify({ spec: { paused } }));

  function hop(target: Target): Step[] {
    // A cluster that has offers will list the second hop by then, or should refuse it.
    const explicit =
      target.namedByImage && !inputs.clusterVersion.items.some(hasOffers) ? ["--allow-explicit-upgrade"] : [];
    const judged = target === update.target ? upgradeCommand(context, clusterFlags, judgement) : null;
    const start = {
      description: `Start the update to ${targetName(target)}.`,
      command: judged ? commandLine(judged) : oc("adm upgrade", ...naming(target), ...explicit),
    };
    const watch = {
      description: "Follow it to its end.",
      command: oc("upgrade-preflight", "--watch", ...naming(target)),
    };
    return target.stage === "planned" ? [start, watch] : [watch];
  }

  function betweenHops(target: Target): Step[] {
    const chores = checks.flatMap(({ findings }) => findings.filter(({ id }) => links.get(id)?.betweenHops));
    const channel = channelFor(inputs, target);
    const switching = "Switch to a channel that offers the second hop.";
    return [
      ...chores.map(choreStep),
      ...(channel ? [{ description: switching, command: oc("adm upgrade channel", channel) }] : []),
      {
        description: "Judge the second hop, now that the cluster knows its offers and gates.",
        command: oc("upgrade-preflight", ...naming(target), "--via", "auto"),
      },
    ];
  }

  const toPause = poolsToPause(inputs, context);
  const waiting = poolsThatWait(inputs.pools.items, inputs.nodes.items).filter(({ spec }) => spec.paused || secondHop);
  const first = whyNotYet(inputs, context, judgement);
  return [
    ...(first ? [{ description: first, command: null }] : []),
    ...toPause.map((pool) => ({ description: `Pause the ${nameOf(pool)} pool.`, command: pause(pool, true) })),
    ...(update.target ? hop(update.target) : []),
    ...(secondHop ? [...betweenHops(secondHop), ...hop(secondHop)] : []),
    ...waiting.map((pool) => ({
      description: `Judge the ${nameOf(pool)} pool, unpause it and follow its nodes.`,
      command: [
        oc("upgrade-preflight", "--pool", nameOf(pool)),
        pause(pool, false),
        oc("upgrade-preflight", "--watch", "--pool", nameOf(pool)),
      ].join(" && "),
    })),
  ];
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
