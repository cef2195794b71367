// What each hop of a route needs, foreseen from today's objects. It is no check of the preflight, but shares their rules.
import { conditionOf } from "../../src/cluster/meta.ts";
import type { InputId, Inputs } from "../../src/cluster/snapshot.ts";
import type { Context } from "../../src/engine/check.ts";
import { whereOwned } from "../../src/engine/owned-fixes.ts";
import { identify } from "../../src/engine/runner.ts";
import { stepsOfHops } from "../../src/engine/steps.ts";
import { hazardInputs } from "../../src/platform/release/hazards/hazard.ts";
import { poolsThatWait } from "../../src/platform/release/hops.ts";
import type { Target } from "../../src/platform/release/target.ts";
import { hasOffers } from "../../src/platform/release/update-state.ts";
import { kubernetesOf, updateKind } from "../../src/platform/release/versions.ts";
import { kubeletMinorOf, mustCatchUp, workerReboots } from "../../src/platform/release/worker-reboots.ts";
import type { Finding, Gap, Step } from "../../src/report/report.ts";
import { addonInputs } from "../addons/index.ts";
import { whatHopsNeed } from "./needs.ts";

export const routeInputs: readonly InputId[] = [
  ...new Set<InputId>([...hazardInputs, ...addonInputs, "requestCounts", "namespaces"]),
];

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
    /** What must be done before it. A later hop's block only if nothing can fix them. The steps do not repeat them. */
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
  // VersionNotFound is the service's own answer, so the right channel brings offers, and their risks with them.
  const offered = inputs.clusterVersion.items.some(
    (version) => hasOffers(version) || conditionOf(version, "RetrievedUpdates")?.reason === "VersionNotFound",
  );
  const planned = route.map((hop) => ({ ...hop, target: targetOf(hop, offered) }));
  const { hops, gaps } = whatHopsNeed(planned, inputs, context);

  // With no pool to pause, as on a compact or single-node cluster, the workloads' nodes reboot in every hop.
  const canWait = hosted || poolsThatWait(inputs.pools.items, inputs.nodes.items).length > 0;
  const present = kubernetesOf(first.from);
  const oldest = Math.min(present, ...inputs.nodes.items.map(kubeletMinorOf));
  const catchesUpFirst = hops[0] !== undefined && mustCatchUp(oldest, hops[0], hosted);
  const reboots = canWait ? workerReboots(hops, catchesUpFirst ? present : oldest, hosted) : hops.map(() => true);

  // A cluster with no update service has no use for a channel.
  let channel = inputs.clusterVersion.items[0]?.spec.channel;
  const steps = stepsOfHops(inputs, {
    clusterFlags,
    hosted,
    catchesUpFirst,
    hops: hops.map((hop, index) => {
      const isNew = offered && hop.channel !== null && hop.channel !== channel;
      if (isNew) channel = hop.channel ?? undefined;
      const isRisky = hop.recommended === false || hop.recommended === null;
      return { target: hop.target, workersWait: !reboots[index], channel: isNew ? channel : undefined, isRisky };
    }),
  });
  const isImpossible = hops.some(({ findings }) => findings.some(({ links }) => links?.noWay));
  const placed = whereOwned(inputs);
  return {
    hops: hops.map(({ findings }, index) => ({
      workersReboot: reboots[index] ?? true,
      findings: identify(
        findings.map((found) => ({ ...found, remedy: placed(found.remedy) })),
        clusterFlags,
      ),
      steps: isImpossible ? [] : (steps.hops[index] ?? []),
    })),
    gaps,
    closingSteps: isImpossible ? [] : steps.closing,
  };
}

function targetOf({ from, to, image }: RouteHop, offered: boolean): Target {
  const namedByImage = !offered && image !== null;
  return {
    version: to,
    image,
    kind: updateKind(from, to),
    chosenBy: "flag",
    stage: "planned",
    offer: "none",
    namedByImage,
  };
}
