import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import type { Condition } from "../../src/cluster/meta.ts";
import { ref } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import type { ReleaseWait } from "../../src/platform/progress/release.ts";

/** Empty where no condition says it. */
type Reported = { condition?: string; reason?: string; since?: string };

export const codes = {
  "cluster-version/invalid": code<Reported>({ acceptedBy: "--allow-upgrade-with-warnings" }),
  "cluster-version/failing": code<Reported>({
    acceptedBy: "--allow-upgrade-with-warnings",
    shows: ["cluster-failing"],
    symptomOf: ["operator-down"],
  }),
  "cluster-version/operator-stopped": code<{ minutes: number | null }>(),
  "cluster-version/updating": code<Reported>(),
  "cluster-version/already-updating": code<Reported>(),
  "cluster-version/update-slow": code<{ elapsedMinutes: number | null; usualMinutes: number | null }>(),
  "cluster-version/update-stuck": code<{ minutes: number | null; usualMinutes: number; waitsFor: ReleaseWait["on"] }>({
    symptomOf: ["operator-down", "node-failing", "operand-down", "pod-trouble", "pool-stopped"],
  }),
  "cluster-version/request-pending": code<Reported>(),
  "cluster-version/request-refused": code<Reported>(),
  "cluster-version/request-ignored": code<{ version: string; why: "current-image" | "not-offered" }>(),
  "cluster-version/request-forced": code(),
  "cluster-version/old-release": code(),
  "cluster-version/hosted": code(),
};
export type Found = Observation<typeof codes>;

export function about(
  version: ClusterVersion,
  condition?: Condition,
): { objects: Found["objects"]; evidence: Reported } {
  const own = condition && { condition: condition.type, reason: condition.reason, since: condition.lastTransitionTime };
  return { objects: [ref("ClusterVersion", version)], evidence: own ?? {} };
}
