// Why a cluster holds an update back, as its conditions say it.
import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";
import { type Condition, conditionAt } from "../../cluster/meta.ts";

/** By the condition's type, or the operator's own reasons. A ClusterOperator's reason may hold any of these words. */
const causes = [
  ["overrides", /^(UpgradeableClusterVersionOverrides|ClusterVersionOverridesSet)$/],
  ["admin-ack", /^(Upgradeable)?AdminAckRequired$/],
  ["admin-gates", /^(AdminAckConfigMapGate\w+|UnableToAccessAdmin(Gates|Acks)ConfigMap)$/],
  ["operators", /^(UpgradeableClusterOperators|ClusterOperatorsNotUpgradeable)$/],
] as const;

export function causeOf({ type, reason, message }: Condition): (typeof causes)[number][0] | "other" {
  const named = causes.find(([, pattern]) => pattern.test(type) || pattern.test(reason))?.[0];
  return named ?? (message.startsWith("Disabling ownership via cluster version overrides") ? "overrides" : "other");
}

/**
 * One for each cause. Two or more have a condition each, of which one is bad when True. From 4.23 and 5.0 they are
 * only the bullets of one message.
 */
export function upgradeableConditions(version: ClusterVersion): Condition[] {
  const overall = conditionAt(version, "Upgradeable", "False");
  if (!overall) return [];
  const own = version.status.conditions.filter(
    ({ type, status }) =>
      /^Upgradeable./.test(type) && status === (type === "UpgradeableUpgradeInProgress" ? "True" : "False"),
  );
  if (own.length > 0) return own;
  const bullets = overall.reason === "MultipleReasons" ? overall.message.split(/^\* /m).slice(1) : [];
  return bullets.length > 1 ? bullets.map((bullet) => ({ ...overall, message: bullet.trim() })) : [overall];
}

/** Whether a cause repeats a gate's or an operator's text, or one of the bullets in that. */
export function repeats({ message }: Condition, text: string): boolean {
  const flat = (words: string): string => words.replace(/\s+/g, " ").trim();
  const cause = flat(message);
  return [text, ...text.split(/^\* /m)].map(flat).some((part) => part !== "" && cause.includes(part));
}

/** An operator's Upgradeable=False for a feature set such as TechPreviewNoUpgrade, which cannot be undone. */
export function isPermanent({ reason }: Condition): boolean {
  return reason.includes("NoUpgrade");
}

/** What an update that is under way raises by itself, and takes back at its end. */
export function endsWithUpdate(reason: string): boolean {
  return reason === "UpdateInProgress" || reason === "PoolUpdating";
}

/** A pool counts as updating for as long as one of its nodes is out. */
export function awaitsPools({ reason }: Condition): boolean {
  return reason === "PoolUpdating";
}
