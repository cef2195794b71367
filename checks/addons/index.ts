import page from "../../docs/checks/addons.md";
import { copiedLabel, propertiesAnnotation } from "../../src/cluster/inputs/olm.ts";
import { covers } from "../../src/cluster/reading.ts";
import { defineCheck, needs, wants } from "../../src/engine/check.ts";
import { withCode } from "../../src/engine/codes.ts";
import { limitIn } from "../../src/platform/operators/addon-limits.ts";
import { count } from "../../src/util/wording.ts";
import { codes } from "./codes.ts";
import { brokenSubscriptions, failedExtensions, failedInstalls } from "./health.ts";
import { extensionLimits, unknownTarget, versionLimits } from "./limits.ts";

/** OLM installs its own package server as if it were an add-on. The operators check judges that. */
const olmNamespace = "openshift-operator-lifecycle-manager";

export const addonsCheck = defineCheck({
  id: "addons",
  essential: false,
  unwatched: true,
  page,
  inputs: ["serviceVersions", "subscriptions", "installPlans", "extensions", "operators"],
  codes,
  run(inputs, context) {
    const { serviceVersions, subscriptions, installPlans, extensions } = inputs;
    const lists = [serviceVersions, subscriptions, extensions];
    if (lists.every((list) => covers(list) && list.items.length === 0))
      return { skipped: "does not apply: nothing is installed through OLM" };
    const installed = serviceVersions.items.filter(
      ({ metadata, status }) =>
        !(copiedLabel in metadata.labels) &&
        status.reason !== "Copied" &&
        !(metadata.namespace === olmNamespace && metadata.name === "packageserver"),
    );
    const limits = versionLimits(installed, inputs, context);
    const v1 = extensionLimits(inputs, context);
    const findings = [
      ...limits,
      ...v1.findings,
      ...failedInstalls(installed, context),
      ...brokenSubscriptions(subscriptions.items, context),
      ...failedExtensions(extensions.items, context),
    ];
    const mayHaveLimits =
      extensions.items.length > 0 ||
      installed.some(({ metadata }) => limitIn(metadata.annotations[propertiesAnnotation]));
    const uncompared = mayHaveLimits ? unknownTarget(context) : [];
    const gaps = [
      ...uncompared,
      ...lists.flatMap((list) => needs(list)),
      ...v1.gaps,
      ...(limits.length > 0 ? wants(installPlans) : []),
    ];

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
