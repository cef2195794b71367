// Whether a cluster is exposed to the risks of an update, by the rules of the cluster-version operator.
import type { ClusterVersion } from "../../../cluster/inputs/cluster-version.ts";
import { conditionOf } from "../../../cluster/meta.ts";
import type { Reading, Shortfall } from "../../../cluster/reading.ts";
import { count } from "../../../util/wording.ts";
import { type Risk, risksOf } from "../risks.ts";
import type { DeclaredRisk } from "./graph.ts";

/** What a risk's query said: exposed or not, or why it said neither. */
export type Answer = boolean | Shortfall;

export interface JudgedRisk extends Pick<DeclaredRisk, "name" | "message" | "url"> {
  /** Null if it could not be evaluated. */
  applies: boolean | null;
  why?: Shortfall;
}

export interface Exposure {
  /** Null if no risk is known to apply, and one could not be evaluated. */
  recommended: boolean | null;
  risks: JudgedRisk[];
}

export const judgeByHand = "Read the risk, and judge whether it applies.";

/** Exactly one sample, of 1 or 0. An empty result is unknown, not safe. */
export function answerIn({ items, shortfall }: Reading<string>): Answer {
  if (shortfall) return shortfall;
  if (items.length !== 1) return { reason: `its query gave ${count(items.length, "sample")}`, remedy: judgeByHand };
  if (items[0] === "0" || items[0] === "1") return items[0] === "1";
  return { reason: "its query gave neither 0 nor 1", remedy: judgeByHand };
}

/** The first rule that evaluates decides. */
export function exposureTo(declared: readonly DeclaredRisk[], answerTo: (query: string) => Answer): Exposure {
  const risks = declared.map(({ rules, ...risk }): JudgedRisk => {
    let why: Shortfall | undefined;
    for (const rule of rules) {
      const answer = rule.type === "Always" || answerTo(rule.query);
      if (typeof answer === "boolean") return { ...risk, applies: answer };
      why ??= answer;
    }
    return { ...risk, applies: null, why };
  });
  const has = (applies: boolean | null): boolean => risks.some((risk) => risk.applies === applies);
  return { recommended: has(true) ? false : has(null) ? null : true, risks };
}

const appliesBy: Record<Risk["stance"], boolean | null> = {
  applies: true,
  accepted: true,
  "may-apply": null,
  "does-not-apply": false,
};

/** What the cluster itself says of an update from its present release, if it lists it. */
export function ownExposure(
  clusterVersion: ClusterVersion,
  to: string,
  declared: readonly DeclaredRisk[],
): Exposure | undefined {
  const { availableUpdates, conditionalUpdates } = clusterVersion.status;
  const update = conditionalUpdates.find(({ release }) => release.version === to);
  const status = update && conditionOf({ status: update }, "Recommended")?.status;
  const isOffered = availableUpdates.some(({ version }) => version === to);
  if (status === "True" || (isOffered && !status)) {
    const accepted = clusterVersion.spec.desiredUpdate?.acceptRisks.map(({ name }) => name) ?? [];
    // Of an accepted risk, a recommendation says nothing.
    const risks = (update?.risks ?? declared).map(({ name, message, url }) => ({
      name,
      message,
      url,
      applies: accepted.includes(name) ? null : false,
    }));
    return { recommended: true, risks };
  }
  if (!update) return undefined;
  const why = { reason: "the cluster could not evaluate it", remedy: judgeByHand };
  return {
    recommended: status === "False" ? false : null,
    risks: risksOf(clusterVersion, update).map(({ stance, ...risk }) => ({
      ...risk,
      applies: appliesBy[stance],
      ...(stance === "may-apply" && { why }),
    })),
  };
}
