import type { Finding, Report } from "../report/report.ts";
import type { LinksById } from "./causes.ts";
import type { Context } from "./check.ts";
import type { Links } from "./faults.ts";

export type Judged = Pick<Report, "verdict" | "checks" | "leftOut"> & { links: LinksById };

/** The argv that starts a target which was judged ready. It never forces, and accepts only what the user has waived. */
export function upgradeCommand(
  { update, topology }: Context,
  clusterFlags: readonly string[],
  { checks, links }: Judged,
): string[] | null {
  const { target } = update;
  // A hosted cluster is updated from its management cluster.
  if (target?.stage !== "planned" || topology === "External") return null;
  const alarms = checks.flatMap(({ findings }) => findings.filter(({ severity }) => severity !== "note"));
  const needing = (flag: Links["acceptedBy"]): Finding[] =>
    alarms.filter(({ id }) => links.get(id)?.acceptedBy === flag);
  if (needing("--force").length > 0) return null;
  const acceptances = (["--allow-not-recommended", "--allow-upgrade-with-warnings"] as const).filter(
    (flag) => needing(flag).length > 0 && needing(flag).every(({ waiver }) => waiver),
  );

  const command = ["oc", "adm", "upgrade", ...clusterFlags];
  if (target.namedByImage && target.image) {
    const isRefused = needing("--allow-explicit-upgrade").some(({ waiver }) => !waiver);
    const explicit = target.offer === "none" && !isRefused ? ["--allow-explicit-upgrade"] : [];
    return [...command, "--to-image", target.image, ...explicit, ...acceptances];
  }
  return target.version && target.offer !== "none" ? [...command, "--to", target.version, ...acceptances] : null;
}
