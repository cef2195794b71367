// Which known risks of a conditional update stand in its way.
import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";
import { type Condition, conditionOf } from "../../cluster/meta.ts";

type ConditionalUpdate = ClusterVersion["status"]["conditionalUpdates"][number];

export interface Risk {
  name: string;
  message: string;
  url: string;
  stance: "applies" | "may-apply" | "accepted" | "does-not-apply";
}

/** Recommended quotes the risks that apply or could not be evaluated, less those in `acceptRisks`. */
export function risksOf({ spec }: ClusterVersion, update: ConditionalUpdate): Risk[] {
  const recommended = conditionOf({ status: update }, "Recommended");
  if (recommended?.status === "True") return [];
  const unnamed = { name: recommended?.reason ?? "unnamed", message: recommended?.message ?? "", url: "" };
  const all = update.risks.length > 0 ? update.risks : [{ ...unnamed, conditions: [] }];
  const accepted = new Set(spec.desiredUpdate?.acceptRisks.map(({ name }) => name));
  const likely = recommended?.status === "False" ? "applies" : "may-apply";
  const risks = all.map(({ conditions, ...risk }): Risk => {
    const applies = conditionOf({ status: { conditions } }, "Applies")?.status;
    if (recommended && quotes(recommended, risk))
      return { ...risk, stance: applies === "Unknown" ? "may-apply" : likely };
    if (applies !== "False" && accepted.has(risk.name)) return { ...risk, stance: "accepted" };
    if (applies === "True") return { ...risk, stance: "applies" };
    return { ...risk, stance: applies === "Unknown" ? "may-apply" : "does-not-apply" };
  });
  if (risks.some(standsInTheWay)) return risks;
  // The update is not recommended, whichever risk is to blame.
  const unaccepted = risks.filter(({ stance }) => stance !== "accepted");
  return risks.map((risk) =>
    unaccepted.length === 0 || unaccepted.includes(risk) ? { ...risk, stance: likely } : risk,
  );
}

export function standsInTheWay({ stance }: Risk): boolean {
  return stance === "applies" || stance === "may-apply";
}

function quotes({ reason, message }: Condition, { name, url }: Pick<Risk, "name" | "url">): boolean {
  return reason === name || (url !== "" && message.includes(url));
}
