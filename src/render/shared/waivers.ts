// Words for waivers, which every format shares.

import { codeIn, describeRef } from "../../engine/findings.ts";
import { subjectsOf } from "../../engine/waivers.ts";
import type { Finding, Report, WaiverUse } from "../../report/report.ts";
import { count, listOf } from "../../util/wording.ts";

export function describeWaiver({ reason, expires }: NonNullable<Finding["waiver"]>): string {
  return reason === null ? "Waived for this run, by --waive." : `Waived until ${expires}: ${reason}`;
}

/** A sentence for each waiver that wants its owner's attention. */
export function waiverRemarks({ waivers, checks }: Pick<Report, "waivers" | "checks">): string[] {
  const unwaived = checks.flatMap(({ findings }) => findings.filter(({ waiver }) => !waiver));
  // What a waiver narrowly missed may be among the findings that -n took out.
  const isNarrowed = checks.some(({ hidden }) => hidden);
  return waivers.flatMap((waiver) => {
    const subject = `The waiver of ${waiver.code} (${waiver.origin})`;
    if (waiver.state === "unused")
      return `${subject} is unused.${isNarrowed ? "" : ` ${nearMisses(waiver, unwaived)}`}`;
    if (waiver.unnamed)
      return `${subject} also covers ${listOf(waiver.unnamed.map(describeRef), 3)}, which it does not name. To accept only some, list them under objects in a config file's waiver.`;
    if (waiver.state !== "expired") return [];
    const back = unwaived.filter(({ id }) => waiver.findings.includes(id)).length;
    const effect = back > 0 ? `, so ${count(back, "finding counts", "findings count")} again` : "";
    return `${subject} expired on ${waiver.expires}${effect}.`;
  });
}

/** A waiver names a code, or one finding's id. */
function nearMisses({ code: named }: WaiverUse, unwaived: readonly Finding[]): string {
  const code = codeIn(named);
  const kin = unwaived.filter((finding) => finding.code === code);
  if (kin.length === 0) return "Nothing is left for it to waive.";
  const missed = named === code ? kin.flatMap(subjectsOf).map(describeRef) : kin.map(({ id }) => id);
  return `To apply, it would have to name ${listOf([...new Set(missed)], 3)}.`;
}
