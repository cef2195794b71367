import page from "../../docs/checks/addons.md";
import { copiedLabel, propertiesAnnotation, type ServiceVersion } from "../../src/cluster/inputs/olm.ts";
import { covers } from "../../src/cluster/reading.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, defineCheck, needs, wants } from "../../src/engine/check.ts";
import { withCode } from "../../src/engine/codes.ts";
import { limitIn } from "../../src/platform/operators/addon-limits.ts";
import type { Gap } from "../../src/report/report.ts";
import { count } from "../../src/util/wording.ts";
import { catalogFindings, catalogInputs } from "./catalogs.ts";
import { codes, type Found } from "./codes.ts";
import { brokenSubscriptions, failedExtensions, failedInstalls } from "./health.ts";
import { extensionLimits, isMinor, type Leg, unknownTarget, versionLimits } from "./limits.ts";

/** OLM installs its own package server as if it were an add-on. The operators check judges that. */
const olmNamespace = "openshift-operator-lifecycle-manager";

export const addonInputs = [
  "serviceVersions",
  "subscriptions",
  "installPlans",
  "extensions",
  "operators",
  "packageManifests",
  ...catalogInputs,
] as const;
type AddonInputs = Pick<Inputs, (typeof addonInputs)[number]>;

function installedIn({ serviceVersions }: AddonInputs): ServiceVersion[] {
  return serviceVersions.items.filter(
    ({ metadata, status }) =>
      !(copiedLabel in metadata.labels) &&
      status.reason !== "Copied" &&
      !(metadata.namespace === olmNamespace && metadata.name === "packageserver"),
  );
}

/** The limits and catalogs that these hops pass. Each finding's `evidence.hop` says where. */
export function addonsInTheWay(hops: readonly Leg[], inputs: AddonInputs): { findings: Found[]; gaps: Gap[] } {
  const limits = [versionLimits(installedIn(inputs), inputs, hops), extensionLimits(inputs, hops)];
  const unread = hops.some(isMinor) ? catalogInputs.flatMap((id) => wants(inputs[id])) : [];
  return {
    findings: [...limits.flatMap(({ findings }) => findings), ...catalogFindings(hops, inputs)],
    gaps: [...limits.flatMap(({ gaps }) => gaps), ...unread],
  };
}

function legsOf({ version, update: { target }, secondHop }: Context): Leg[] {
  if (!target) return [];
  // A newer patch of the minor that is being applied is past the limits already.
  const from = target.kind === "patch" ? target.version : version;
  const first = { from, to: target.version, isUnderWay: target.stage === "under-way" };
  return secondHop ? [first, { from: first.to, to: secondHop.version }] : [first];
}

export const addonsCheck = defineCheck({
  id: "addons",
  essential: false,
  unwatched: true,
  page,
  inputs: addonInputs,
  codes,
  run(inputs, context) {
    const { serviceVersions, subscriptions, extensions } = inputs;
    const lists = [serviceVersions, subscriptions, extensions];
    if (lists.every((list) => covers(list) && list.items.length === 0))
      return { skipped: "does not apply: nothing is installed through OLM" };
    const installed = installedIn(inputs);
    const ahead = addonsInTheWay(legsOf(context), inputs);
    const findings = [
      ...ahead.findings,
      ...failedInstalls(installed, context),
      ...brokenSubscriptions(subscriptions.items, context),
      ...failedExtensions(extensions.items, context),
    ];
    const mayHaveLimits =
      extensions.items.length > 0 ||
      installed.some(({ metadata }) => limitIn(metadata.annotations[propertiesAnnotation]));
    const uncompared = mayHaveLimits ? unknownTarget(context) : [];
    const gaps = [...uncompared, ...lists.flatMap((list) => needs(list)), ...ahead.gaps];

    const alarms = findings.filter(({ severity }) => severity !== "note");
    const remarks = [
      [alarms.filter(withCode(codes, "addons/version-limit", "addons/invalid-limit")).length, "in the update's way"],
      [findings.filter(withCode(codes, "addons/upgrade-between-hops")).length, "to upgrade between the hops"],
      [alarms.filter(withCode(codes, "addons/install-failed", "addons/subscription-broken")).length, "in trouble"],
    ].flatMap(([amount, remark]) => (amount ? `${amount} ${remark}` : []));
    const seen = lists.some((list) => !covers(list)) ? " seen" : "";
    const total = `${count(installed.length + extensions.items.length, "add-on")}${seen}`;
    const quiet = uncompared.length > 0 ? "limits not compared" : "none in the update's way";
    return { summary: [total, ...(remarks.length > 0 ? remarks : [quiet])].join(", "), findings, gaps };
  },
});
