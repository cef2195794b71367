// Denied reads have one cause and one fix, so people are told of them once.
import type { Gap } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";
import { listOf } from "../../util/wording.ts";

const namedPermissions = 4;

/** One gap for all that are denied, if any is. It names first what most answers depend on. */
export function denialIn(gaps: readonly Gap[]): Gap | undefined {
  const denied = gaps.filter((gap) => gap.denied).sort((a, b) => Number(b.decisive) - Number(a.decisive));
  const needing = (alike: readonly Gap[]): number => alike.filter(({ decisive }) => decisive).length;
  const permissions = [...groupBy(denied, (gap) => gap.denied ?? "")]
    .sort(([, a], [, b]) => needing(b) - needing(a))
    .map(([permission]) => permission);
  const isPartly = denied.some(({ namespacesOnly }) => namespacesOnly);
  const scope = isPartly ? "only the chosen namespaces were judged, as " : "";
  // A role that is merely old lacks a few, and nothing else in the report shows which.
  const named = isPartly || denied[0]?.decisive ? namedPermissions : permissions.length;
  const reason = `${scope}this user may not ${listOf(permissions, named)} (403)`;
  const remedy = "Have an administrator grant the roles that this prints: oc upgrade-preflight rbac";
  return denied[0] && { ...denied[0], reason, remedy };
}

/** The denied ones come last, as one. */
export function withOneDenial(gaps: readonly Gap[]): Gap[] {
  return [...gaps.filter(({ denied }) => !denied), ...[denialIn(gaps) ?? []].flat()];
}

/** A gap that is not decisive is shown without its remedy, but a denial still names the command. */
export function describeUnseen({ reason, denied }: Gap): string {
  return denied ? `${reason}; see oc upgrade-preflight rbac` : reason;
}
