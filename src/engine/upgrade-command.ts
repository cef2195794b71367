import type { CheckResult, Finding } from "../report/report.ts";
import type { Context } from "./check.ts";

/** Each stands for a condition on which `oc adm upgrade` refuses: Invalid, Failing and Progressing. */
const refusals = ["cluster-version/invalid", "cluster-version/failing", "cluster-version/already-updating"];

/** The argv that starts a target which was judged ready. It never forces, and accepts only what the user has waived. */
export function upgradeCommand(
  { update, topology }: Context,
  clusterFlags: readonly string[],
  checks: readonly CheckResult[] = [],
): string[] | null {
  const { target } = update;
  // A hosted cluster is updated from its management cluster.
  if (target?.stage !== "planned" || topology === "External") return null;
  const alarms = checks.flatMap(({ findings }) => findings.filter(({ severity }) => severity !== "note"));
  // Only --force gets a tag past oc.
  if (alarms.some(({ code }) => code === "update-path/image-by-tag")) return null;
  const risks = alarms.filter(({ code }) => code === "update-path/risk" && target.offer === "conditional");
  const conditions = alarms.filter(({ code, evidence }) => refusals.includes(code) && "condition" in evidence);
  const acceptances = [
    ...accepting("--allow-not-recommended", risks),
    ...accepting("--allow-upgrade-with-warnings", conditions),
  ];

  const command = ["oc", "adm", "upgrade", ...clusterFlags];
  if (target.namedByImage && target.image) {
    const isRefused = alarms.some(({ code, waiver }) => code === "update-path/not-offered" && !waiver);
    const explicit = target.offer === "none" && !isRefused ? ["--allow-explicit-upgrade"] : [];
    return [...command, "--to-image", target.image, ...explicit, ...acceptances];
  }
  return target.version && target.offer !== "none" ? [...command, "--to", target.version, ...acceptances] : null;
}

function accepting(flag: string, findings: readonly Finding[]): string[] {
  return findings.length > 0 && findings.every(({ waiver }) => waiver) ? [flag] : [];
}
