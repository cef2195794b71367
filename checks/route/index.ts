// What each hop of a route needs, foreseen from today's objects. It is no check of the preflight, but shares their rules.
import type { InputId, Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, needs } from "../../src/engine/check.ts";
import { identify } from "../../src/engine/runner.ts";
import { stepsOfHops } from "../../src/engine/steps.ts";
import { hazardInputs } from "../../src/platform/release/hazards/hazard.ts";
import { poolsThatWait } from "../../src/platform/release/hops.ts";
import type { Target } from "../../src/platform/release/target.ts";
import { hasOffers } from "../../src/platform/release/update-state.ts";
import { kubernetesOf, updateKind } from "../../src/platform/release/versions.ts";
import { kubeletMinorOf, workerReboots } from "../../src/platform/release/worker-reboots.ts";
import type { Finding, Gap, Step } from "../../src/report/report.ts";
import { callsRemovedBy } from "../removed-apis.ts";

export const routeInputs: readonly InputId[] = [...hazardInputs, "requestCounts", "namespaces", "operators"];

export interface RouteHop {
  from: string;
  to: string;
  image: string | null;
  /** One that offers this hop. A step switches to it. */
  channel: string | null;
  /** Anything but true or absent means that `oc adm upgrade` refuses it until its risks are accepted. */
  recommended?: boolean | null;
}

export interface JudgedRoute {
  /** One for each hop that was given. */
  hops: {
    /** In this hop, or when their pools are unpaused at its end. */
    workersReboot: boolean;
    /** What must be done before it. Only the first hop's can be blockers. The steps do not repeat them. */
    findings: Finding[];
    steps: Step[];
  }[];
  /** A decisive one means that a gate may have been missed. */
  gaps: Gap[];
  closingSteps: Step[];
}

/** `context` is `viewOf(...).context`, of which the target is not used. `clusterFlags` go into every command. */
export function judgeRoute(
  { inputs }: { inputs: Inputs },
  context: Context,
  route: readonly RouteHop[],
  clusterFlags: readonly string[],
): JudgedRoute {
  const [first] = route;
  if (!first) return { hops: [], gaps: [], closingSteps: [] };
  const hosted = context.topology === "External";
  const offered = inputs.clusterVersion.items.some(hasOffers);
  const targets = route.map(
    ({ from, to, image }): Target => ({
      version: to,
      image,
      kind: updateKind(from, to),
      chosenBy: "flag",
      stage: "planned",
      offer: "none",
      namedByImage: !offered && image !== null,
    }),
  );
  const canWait = hosted || poolsThatWait(inputs.pools.items, inputs.nodes.items).length > 0;
  const kubelet = Math.min(kubernetesOf(first.from), ...inputs.nodes.items.map(kubeletMinorOf));
  const legs = route.map((hop) => ({ ...hop, needsUnpausedBefore: false, forbidsPause: !canWait }));
  const reboots = workerReboots(legs, kubelet, hosted);
  const calls = callsRemovedBy(targets, first.from, inputs);
  const channels = [inputs.clusterVersion.items[0]?.spec.channel, ...route.map(({ channel }) => channel)];
  const steps = stepsOfHops(inputs, {
    clusterFlags,
    hosted,
    hops: targets.map((target, index) => ({
      target,
      workersWait: !reboots[index],
      channel: (offered && channels[index + 1] !== channels[index] && channels[index + 1]) || undefined,
    })),
  });
  return {
    hops: route.map((_, index) => ({
      workersReboot: reboots[index] ?? true,
      findings: identify(
        calls.filter(({ evidence }) => evidence.hop === index + 1),
        clusterFlags,
      ),
      steps: steps.hops[index] ?? [],
    })),
    gaps: [inputs.nodes, inputs.pools, inputs.requestCounts].flatMap((reading) => needs(reading)),
    closingSteps: steps.closing,
  };
}
