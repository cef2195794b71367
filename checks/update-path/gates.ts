// What the cluster itself puts in an update's way: Upgradeable=False and each of its causes.

import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import type { ClusterOperator } from "../../src/cluster/inputs/operators.ts";
import { type Condition, conditionAt, nameOf } from "../../src/cluster/meta.ts";
import { covers } from "../../src/cluster/reading.ts";
import { ref } from "../../src/engine/check.ts";
import type { Observation } from "../../src/engine/codes.ts";
import { describeRef } from "../../src/engine/findings.ts";
import { manual, type Proposal } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { type OpenGate, openGates } from "../../src/platform/release/admin-gates.ts";
import {
  awaitsPools,
  causeOf,
  isPermanent,
  repeats,
  upgradeableConditions,
} from "../../src/platform/release/upgradeable.ts";
import { behaves } from "../../src/platform/release/versions.ts";
import { groupBy } from "../../src/util/collections.ts";
import { excerpt, listOf } from "../../src/util/wording.ts";
import type { codes, Found } from "./codes.ts";
import { type Hop, onVersion } from "./hop.ts";
import { acknowledge, acksRef } from "./remedies.ts";

const refused = "The cluster refuses a minor update";

export function gateFindings(hop: Hop): Found[] {
  const overridden = overrides(hop);
  if (hop.target.kind !== "minor" && hop.target.kind !== "major") return [...overridden, ...laterOnly(hop)];
  const operators = hop.operators.items.flatMap(operatorGate);
  const gates = adminGates(hop);
  const explained = { overrides: overridden, "admin-ack": gates, "admin-gates": gates, operators };
  const texts = [
    ...closedGates(hop).map(({ text }) => text),
    ...hop.operators.items.map((operator) => conditionAt(operator, "Upgradeable", "False")?.message ?? ""),
  ];
  const isNamed = (condition: Condition): boolean => {
    const cause = causeOf(condition);
    if (cause !== "other") return explained[cause].length > 0;
    if (texts.some((text) => repeats(condition, text))) return true;
    return (
      condition.reason !== "MultipleReasons" && operators.some(({ evidence }) => evidence.reason === condition.reason)
    );
  };
  const others = upgradeableConditions(hop.version).filter((condition) => !isNamed(condition));
  const byType = [...groupBy(others, ({ type }) => type).values()];
  return [...overridden, ...gates, ...operators, ...byType.flatMap((same) => notUpgradeable(hop.version, same))];
}

function closedGates({ adminGates, adminAcks, context }: Hop): OpenGate[] {
  if (!covers(adminGates) || !covers(adminAcks)) return [];
  return openGates(adminGates.items[0]?.data ?? {}, adminAcks.items[0]?.data ?? {}, context.version);
}

function notUpgradeable(version: ClusterVersion, causes: readonly Condition[]): Found[] {
  const [condition] = causes;
  if (!condition) return [];
  const { type, reason } = condition;
  const message = causes.map((cause) => cause.message).join(" ");
  return onVersion(version, {
    code: "update-path/not-upgradeable",
    qualifier: type === "Upgradeable" ? undefined : type,
    severity: "blocker",
    message: `${refused} while Upgradeable is False (${reason}): ${excerpt(message, 600)}.`,
    remedy:
      causeOf(condition) === "admin-ack"
        ? [
            manual(
              "Do what it asks. Find the gate's KEY, then acknowledge it",
              oc`-n openshift-config-managed get configmap admin-gates -o yaml`,
              oc`-n openshift-config patch configmap admin-acks --type merge -p {"data":{"KEY":"true"}}`,
            ),
          ]
        : [manual("Fix what it names. For the whole message", oc`adm upgrade`)],
    evidence: { reason },
  });
}

type OperatorGate = Observation<Pick<typeof codes, "update-path/operator-not-upgradeable">>;

function operatorGate(operator: ClusterOperator): OperatorGate[] {
  const condition = conditionAt(operator, "Upgradeable", "False");
  if (!condition) return [];
  return [
    {
      code: "update-path/operator-not-upgradeable",
      severity: "blocker",
      objects: [ref("ClusterOperator", operator)],
      message: `${refused} while ${nameOf(operator)} reports Upgradeable=False (${condition.reason}): ${excerpt(condition.message, 600)}.`,
      remedy: isPermanent(condition)
        ? "This feature set cannot be switched off, so the cluster can only take patch updates. Install a new one for the next minor."
        : [manual("Fix what it names. For the whole message", oc`describe clusteroperator ${nameOf(operator)}`)],
      evidence: { reason: condition.reason },
      links: {
        ...(awaitsPools(condition) && { symptomOf: ["pool-short-of-capacity"] }),
        ...(isPermanent(condition) && { noWay: true }),
      },
    },
  ];
}

function adminGates(hop: Hop): Found[] {
  const { adminGates, adminAcks } = hop;
  if (!covers(adminGates) || !covers(adminAcks)) return [];
  const gatesRef = { kind: "ConfigMap", namespace: "openshift-config-managed", name: "admin-gates" };
  const [[gates], [acks]] = [adminGates.items, adminAcks.items];
  const broken = (object: typeof gatesRef, fault: string, key?: string): Found => ({
    code: "update-path/admin-gates-broken",
    qualifier: key,
    severity: "blocker",
    objects: [object],
    message: `${refused} because ConfigMap ${object.namespace}/${object.name} ${fault}.`,
    remedy: key
      ? [manual("Remove or fix the key", oc`-n ${object.namespace} edit configmap ${object.name}`)]
      : [
          manual(
            "The cluster-version operator recreates it; see why it does not",
            oc`-n openshift-cluster-version logs deployment/cluster-version-operator`,
          ),
        ],
    evidence: key ? { gate: key } : {},
  });
  if (!gates) return [{ ...broken(gatesRef, "is missing"), behind: acks ? [] : [broken(acksRef, "is missing")] }];
  const open = closedGates(hop).map(({ key, text, broken: isBroken }): Found => {
    if (isBroken) return broken(gatesRef, `has the malformed or empty gate ${key}`, key);
    return {
      code: "update-path/admin-ack-required",
      qualifier: key,
      severity: "blocker",
      objects: [acksRef, gatesRef],
      message: `${refused} until an administrator acknowledges ${key}: ${excerpt(text, 600)}.`,
      remedy: acknowledge(key, acks?.data),
      evidence: { gate: key },
    };
  });
  return acks ? open : [broken(acksRef, "is missing"), ...open];
}

function overrides({ version, target }: Hop): Found[] {
  const unmanaged = version.spec.overrides.filter((override) => override.unmanaged);
  if (unmanaged.length === 0) return [];
  const names = unmanaged.map(describeRef);
  const tolerated = target.kind === "patch" && behaves(version.status.desired.version, "patchesDespiteOverrides");
  return onVersion(version, {
    code: "update-path/overrides",
    severity: tolerated ? "warning" : "blocker",
    message: `Overrides leave ${listOf(names)} unmanaged. ${tolerated ? "The update will pass them by, and may wait for them." : "The cluster refuses the update while they are set."}`,
    remedy: [withoutOverrides(version)],
    evidence: { overrides: names },
  });
}

/** An older capture lacks their groups, without which the API server would refuse the undo. */
function withoutOverrides(version: ClusterVersion): Proposal {
  const all = version.spec.overrides;
  const seen = all.flatMap(({ group, ...override }) => (group === undefined ? [] : { group, ...override }));
  return {
    title: "Hand them back to the release",
    risk: "manual",
    changes: [{ object: ref("ClusterVersion", version), path: ["spec", "overrides"], seen, wanted: null }],
    ...(seen.length < all.length && { stays: true }),
  };
}

function laterOnly({ version, target }: Hop): Found[] {
  const condition = conditionAt(version, "Upgradeable", "False");
  if (!condition || causeOf(condition) === "overrides") return [];
  return onVersion(version, {
    code: "update-path/minor-updates-held",
    severity: "note",
    message: `Upgradeable is False (${condition.reason}). That stops a minor update${target.kind ? ", not this patch" : ""}.`,
    remedy: [manual("Before the next minor update, read the reason", oc`adm upgrade`)],
    evidence: { reason: condition.reason },
  });
}
