// Reads in steps, each only if the one before gives cause: a large cluster's pods take far longer than all the rest.
import { budgets } from "../../cluster/inputs/budgets.ts";
import { pods } from "../../cluster/inputs/pods.ts";
import { nameOf } from "../../cluster/meta.ts";
import type { InputId } from "../../cluster/snapshot.ts";
import { type Question, type View, viewOf } from "../../engine/runner.ts";
import type { Status } from "../../report/status.ts";
import { gather, type Order } from "../../sources/gather.ts";
import { readingOnce, type Source } from "../../sources/source.ts";
import { isDraining } from "../../status/holding.ts";
import { causeChecks, causeInputs, progressChecks, progressInputs, statusOf, waitsOf } from "../../status/status.ts";
import { isLongDrain, lastinglyClosed, looksRefused } from "../../status/suspect-drains.ts";

export interface StatusQuestion extends Pick<Question, "settings" | "clusterFlags"> {
  isLive: boolean;
}

export async function readStatus(opened: Source, order: Order, { isLive, ...asked }: StatusQuestion): Promise<Status> {
  // The cluster's monitoring takes a grant of its own, and is slow to answer in mid-update.
  const source = { ...opened, read: readingOnce(opened.read), readFeed: undefined };
  const question = { ...asked, target: { scope: "present" }, leftOut: new Map() } as const;
  const viewWith = async (inputs: readonly InputId[]): Promise<View> =>
    viewOf(
      await gather(source, { ...order, target: question.target, inputs: new Set(inputs), skipsPayload: true }),
      question,
    );

  const view = await viewWith(progressInputs);
  const status = statusOf(view, { ...question, checks: progressChecks });
  if (status.state !== "stuck" && !(await hasRefusedDrain(source, view, isLive))) return status;
  const whole = await viewWith(causeInputs);
  return statusOf(whole, { ...question, checks: causeChecks });
}

async function hasRefusedDrain(source: Source, view: View, isLive: boolean): Promise<boolean> {
  const { now } = view.context;
  const drains = waitsOf(view)
    .filter((wait) => wait.on === "node")
    .filter((wait) => isDraining(wait) && wait.node.spec.unschedulable);
  if (drains.length === 0) return false;
  const { items } = await source.read(budgets);
  const suspects = drains.filter((drain) => isLongDrain(drain) || lastinglyClosed(items, drain, now).length > 0);
  const answers = suspects.map(async (drain) => {
    // A capture answers only the requests that it was taken with.
    const own = await source.read(isLive ? { ...pods, fieldSelector: `spec.nodeName=${nameOf(drain.node)}` } : pods);
    return looksRefused(drain, own.items, items, now);
  });
  return (await Promise.all(answers)).includes(true);
}
