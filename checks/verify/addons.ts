import page from "../../docs/checks/verify-addons.md";
import { conditionAt, conditionOf, findIn, findNamed, nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import { covers } from "../../src/cluster/reading.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, needs, ref } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import { manual } from "../../src/engine/fixes.ts";
import { addonKeyOf, installedAddons, type PastAddon } from "../../src/platform/inventory/inventory.ts";
import { keyOf } from "../../src/platform/inventory/workloads.ts";
import { oc } from "../../src/platform/oc.ts";
import { count, explanation } from "../../src/util/wording.ts";
import { failedInstalls } from "../addons/health.ts";
import { defineComparison, neededBefore, neededIf, summaryOf } from "./define.ts";

const codes = {
  "verify-addons/broken": code<{ before: string }>({ symptomOf: ["workload-down"] }),
  "verify-addons/gone": code<{ before: string }>(),
};
type Found = Observation<typeof codes>;

const inputs = ["serviceVersions", "subscriptions", "extensions", "deployments", "namespaces"] as const;
type AddonInputs = Pick<Inputs, (typeof inputs)[number]>;

export const addonsCheck = defineComparison({
  id: "verify-addons",
  essential: true,
  page,
  inputs,
  codes,
  run(read, context) {
    const { before } = context;
    const healthy = [...before.addons].filter(([, { wasHealthy }]) => wasHealthy);
    const extensions = [...before.extensions].flatMap(([name, wasInstalled]) => (wasInstalled ? name : []));
    const findings = [
      ...healthy.flatMap(([key, past]) => ofServiceVersion(key, past, read, context)),
      ...extensions.flatMap((name) => ofExtension(name, read)),
    ];
    const gaps = [
      ...neededIf(healthy.length > 0, read.serviceVersions),
      ...neededIf(extensions.length > 0, read.extensions),
      ...(findings.some((found) => found.code === "verify-addons/gone") ? needs(read.subscriptions) : []),
      ...neededBefore(before, "serviceVersions"),
      // Few clusters have any, and before 4.18 none can.
      ...neededBefore(before, "extensions", read.extensions.items.length > 0),
    ];
    const total = healthy.length + extensions.length;
    const whole = `${count(total - findings.length, "add-on")} installed, as before`;
    const summary = summaryOf(findings, gaps, { whole, among: count(total, "add-on"), troubles: "broken or gone" });
    return { summary, findings, gaps };
  },
});

function ofServiceVersion(key: string, past: PastAddon, read: AddonInputs, context: Context): Found[] {
  const { namespace, name } = past;
  const subscription = findIn(read.subscriptions.items, namespace, past.subscription ?? "");
  const versions = installedAddons(read).filter(
    ({ metadata, spec }) =>
      metadata.namespace === namespace &&
      (addonKeyOf(namespace, metadata.name) === key ||
        spec.replaces === name ||
        metadata.name === subscription?.status.installedCSV),
  );
  if (versions.some(({ status }) => status.phase === "Succeeded")) return [];
  if (versions.length > 0) {
    const operands = read.deployments.items
      .filter(({ metadata }) => metadata.namespace === namespace)
      .filter(({ metadata }) => findNamed(versions, metadata.labels["olm.owner"]));
    const workload = operands.map((one) => keyOf({ kind: "Deployment", namespace, name: nameOf(one) }));
    return failedInstalls(versions, context).map(({ severity, objects, message, remedy }) => ({
      code: "verify-addons/broken",
      // Every drain of its pod unsettles an add-on for some minutes.
      severity: severity === "note" ? "note" : "blocker",
      objects,
      message: `Add-on ${message} It was healthy before.`,
      remedy,
      evidence: { before: name },
      links: { about: { workload } },
    }));
  }
  if (!covers(read.serviceVersions, namespace)) return [];
  const isNamespaceGone =
    covers(read.namespaces) && read.namespaces.items.length > 0 && !findNamed(read.namespaces.items, namespace);
  const isUninstalled = !subscription && (past.subscription !== undefined || isNamespaceGone);
  const rest = subscription ? `, although its Subscription ${qualifiedName(subscription)} is still there` : "";
  return [
    {
      code: "verify-addons/gone",
      severity: isUninstalled ? "note" : "blocker",
      objects: [{ kind: "ClusterServiceVersion", namespace, name }],
      message: `Add-on ${namespace}/${name} ${isUninstalled ? "has been uninstalled" : `is gone${rest}`}.`,
      remedy: [manual("See what OLM says", oc`-n ${namespace} describe subscriptions.operators.coreos.com`)],
      evidence: { before: name },
    },
  ];
}

function ofExtension(name: string, { extensions }: AddonInputs): Found[] {
  const extension = findNamed(extensions.items, name);
  const evidence = { before: name };
  if (!extension) {
    const message = `ClusterExtension ${name} has been uninstalled.`;
    const objects: Found["objects"] = [{ kind: "ClusterExtension", name }];
    const remedy = "Nothing, if that is as meant.";
    return covers(extensions)
      ? [{ code: "verify-addons/gone", severity: "note", objects, message, remedy, evidence }]
      : [];
  }
  if (conditionAt(extension, "Installed", "True")) return [];
  return [
    {
      code: "verify-addons/broken",
      severity: "blocker",
      objects: [ref("ClusterExtension", extension)],
      message: `ClusterExtension ${name} was installed, and is not: ${explanation(conditionOf(extension, "Installed") ?? {})}.`,
      remedy: [manual("Fix what it reports", oc`describe clusterextension ${name}`)],
      evidence,
    },
  ];
}
