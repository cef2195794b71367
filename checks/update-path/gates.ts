// What the cluster itself puts in an update's way: Upgradeable=False and each of its causes.

import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import type { ClusterOperator } from "../../src/cluster/inputs/operators.ts";
import { type Condition, conditionAt, nameOf } from "../../src/cluster/meta.ts";
import { covers } from "../../src/cluster/reading.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, ref } from "../../src/engine/check.ts";
import { openGates } from "../../src/platform/release/admin-gates.ts";
import type { Target } from "../../src/platform/release/target.ts";
import { atLeast } from "../../src/platform/release/versions.ts";
import { describeRef } from "../../src/report/report.ts";
import { excerpt, listOf, shell } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

type GateInputs = Pick<Inputs, "operators" | "adminGates" | "adminAcks">;

const refused = "The cluster refuses a minor update";

export function gateFindings(version: ClusterVersion, inputs: GateInputs, target: Target, context: Context): Found[] {
  const overridden = overrides(version, target);
  const operators = inputs.operators.items.flatMap(operatorGate);
  const gates = adminGates(inputs, context.version);
  const isNamed = ({ type, reason }: Condition): boolean => {
    if (/Override/.test(type + reason)) return overridden.length > 0;
    if (/Admin(Ack|Gate)/.test(type + reason)) return gates.length > 0;
    if (/ClusterOperators/.test(type + reason)) return operators.length > 0;
    return operators.some(({ evidence }) => "reason" in evidence && evidence.reason === reason);
  };
  const others = causesOf(version).filter((cause) => !isNamed(cause));
  const minorOnly = [...gates, ...operators, ...others.map((cause) => notUpgradeable(version, cause))];
  if (target.kind === "minor" || target.kind === "major") return [...overridden, ...minorOnly];
  return [...overridden, ...laterOnly(version, target)];
}

/** With two or more causes, each has a condition of its own. One of those is bad when True. */
function causesOf(version: ClusterVersion): Condition[] {
  const overall = conditionAt(version, "Upgradeable", "False");
  if (!overall) return [];
  const own = version.status.conditions.filter(
    ({ type, status }) =>
      /^Upgradeable./.test(type) && status === (type === "UpgradeableUpgradeInProgress" ? "True" : "False"),
  );
  return own.length > 0 ? own : [overall];
}

export function acknowledge(key: string): string {
  return shell`oc -n openshift-config patch configmap admin-acks --type merge -p ${JSON.stringify({ data: { [key]: "true" } })}`;
}

function notUpgradeable(version: ClusterVersion, { type, reason, message }: Condition): Found {
  return {
    code: "update-path/not-upgradeable",
    qualifier: type === "Upgradeable" ? undefined : type,
    severity: "blocker",
    objects: [ref("ClusterVersion", version)],
    message: `${refused} while Upgradeable is False (${reason}): ${excerpt(message, 600)}.`,
    remedy: /AdminAck/.test(type + reason)
      ? `Do what it asks. Find the gate's KEY with oc -n openshift-config-managed get configmap admin-gates -o yaml, then: ${acknowledge("KEY")}`
      : "Mend what it names. For the whole message: oc adm upgrade",
    evidence: { reason },
  };
}

function operatorGate(operator: ClusterOperator): Found[] {
  const condition = conditionAt(operator, "Upgradeable", "False");
  if (!condition) return [];
  return [
    {
      code: "update-path/operator-not-upgradeable",
      severity: "blocker",
      objects: [ref("ClusterOperator", operator)],
      message: `${refused} while ${nameOf(operator)} reports Upgradeable=False (${condition.reason}): ${excerpt(condition.message, 600)}.`,
      remedy: /NoUpgrade/.test(condition.reason)
        ? "This feature set cannot be switched off, so the cluster can only take patch updates. Install a new one for the next minor."
        : shell`Mend what it names. For the whole message: oc describe clusteroperator ${nameOf(operator)}`,
      evidence: { reason: condition.reason },
    },
  ];
}

function adminGates({ adminGates, adminAcks }: GateInputs, version: string | null): Found[] {
  if (!covers(adminGates) || !covers(adminAcks)) return [];
  const gatesRef = { kind: "ConfigMap", namespace: "openshift-config-managed", name: "admin-gates" };
  const acksRef = { kind: "ConfigMap", namespace: "openshift-config", name: "admin-acks" };
  const [[gates], [acks]] = [adminGates.items, adminAcks.items];
  const broken = (object: typeof gatesRef, fault: string, key?: string): Found => ({
    code: "update-path/admin-gates-broken",
    qualifier: key,
    severity: "blocker",
    objects: [object],
    message: `${refused} because ConfigMap ${object.namespace}/${object.name} ${fault}.`,
    remedy: key
      ? shell`Remove or mend the key: oc -n ${object.namespace} edit configmap ${object.name}`
      : "The cluster-version operator recreates it; see why it does not: oc -n openshift-cluster-version logs deployment/cluster-version-operator",
    evidence: key ? { gate: key } : {},
  });
  if (!gates) return [broken(gatesRef, "is missing")];
  const open = openGates(gates.data, acks?.data ?? {}, version).map(({ key, text, broken: isBroken }): Found => {
    if (isBroken) return broken(gatesRef, `has the malformed or empty gate ${key}`, key);
    return {
      code: "update-path/admin-ack-required",
      qualifier: key,
      severity: "blocker",
      objects: [acksRef, gatesRef],
      message: `${refused} until an administrator acknowledges ${key}: ${excerpt(text, 600)}.`,
      remedy: `Do what it asks, then: ${acknowledge(key)}`,
      evidence: { gate: key },
    };
  });
  return acks ? open : [broken(acksRef, "is missing"), ...open];
}

function overrides(version: ClusterVersion, target: Target): Found[] {
  const unmanaged = version.spec.overrides.filter((override) => override.unmanaged);
  if (unmanaged.length === 0) return [];
  const names = unmanaged.map(describeRef);
  const tolerated = target.kind === "patch" && atLeast(version.status.desired.version, 4, 22);
  return [
    {
      code: "update-path/overrides",
      severity: tolerated ? "warning" : "blocker",
      objects: [ref("ClusterVersion", version)],
      message: `Overrides leave ${listOf(names)} unmanaged. ${tolerated ? "The update will pass them by, and may wait for them." : "The cluster refuses the update while they are set."}`,
      remedy: `Hand them back to the release: oc patch clusterversion version --type json -p '[{"op":"remove","path":"/spec/overrides"}]'`,
      evidence: { overrides: names },
    },
  ];
}

function laterOnly(version: ClusterVersion, target: Target): Found[] {
  const condition = conditionAt(version, "Upgradeable", "False");
  if (!condition || /Override/.test(condition.reason)) return [];
  return [
    {
      code: "update-path/minor-updates-held",
      severity: "note",
      objects: [ref("ClusterVersion", version)],
      message: `Upgradeable is False (${condition.reason}). That stops a minor update${target.kind ? ", not this patch" : ""}.`,
      remedy: "Before the next minor update, read the reason: oc adm upgrade",
      evidence: { reason: condition.reason },
    },
  ];
}
