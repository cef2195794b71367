// Why a cluster holds an update back, as its conditions say it.
import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";
import { type Condition, conditionAt } from "../../cluster/meta.ts";

const causes = [
  ["overrides", /Override/],
  ["admin-ack", /AdminAck/],
  ["admin-gates", /AdminGate/],
  ["operators", /ClusterOperators/],
] as const;

export function causeOf({ type, reason }: Condition): (typeof causes)[number][0] | "other" {
  return causes.find(([, pattern]) => pattern.test(type + reason))?.[0] ?? "other";
}

/** With two or more causes, each has a condition of its own. One of those is bad when True. */
export function upgradeableConditions(version: ClusterVersion): Condition[] {
  const overall = conditionAt(version, "Upgradeable", "False");
  if (!overall) return [];
  const own = version.status.conditions.filter(
    ({ type, status }) =>
      /^Upgradeable./.test(type) && status === (type === "UpgradeableUpgradeInProgress" ? "True" : "False"),
  );
  return own.length > 0 ? own : [overall];
}

/** An operator's Upgradeable=False for a feature set such as TechPreviewNoUpgrade, which cannot be undone. */
export function isPermanent({ reason }: Condition): boolean {
  return reason.includes("NoUpgrade");
}

/** A conditional update's Recommended condition quotes the risks that apply here, or that could not be evaluated. */
export function quotesRisk({ reason, message }: Condition, { name, url }: { name: string; url: string }): boolean {
  return reason === name || (url !== "" && message.includes(url));
}

/** A pool counts as updating for as long as one of its nodes is out. */
export function awaitsPools({ reason }: Condition): boolean {
  return reason === "PoolUpdating";
}
