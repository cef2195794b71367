// The applications that the update will interrupt, from the findings of the workloads check.
import { codes, workloadsCheck } from "../../../checks/workloads.ts";
import { withCode } from "../../engine/codes.ts";
import { sawAll } from "../../engine/findings.ts";
import type { CheckResult } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";
import { listOf } from "../../util/wording.ts";

type Code = keyof typeof codes;

/** One that does not interrupt is told only of an application that is interrupted anyway. The worst come first. */
const effects: Record<Code, { words: string; interrupts: boolean }> = {
  "workloads/volume-lost": { words: "loses a local volume for good", interrupts: true },
  "workloads/tied-to-node": { words: "stays Pending for good", interrupts: true },
  "workloads/pod-lost": { words: "is evicted and not recreated", interrupts: true },
  "workloads/job-fails": { words: "fails, out of retries", interrupts: true },
  "workloads/vm-shut-down": { words: "is shut down, not migrated", interrupts: true },
  "workloads/one-replica": { words: "is down while its only pod restarts", interrupts: true },
  "workloads/drained-together": { words: "is down while all its replicas restart", interrupts: true },
  "workloads/waits-for-node": { words: "waits for a whole reboot", interrupts: false },
  "workloads/data-lost": { words: "loses its emptyDir data", interrupts: false },
  "workloads/host-path-lost": { words: "loses its hostPath data", interrupts: false },
  "workloads/no-readiness-probe": { words: "has no readiness probe", interrupts: false },
};
const worstFirst = Object.keys(effects) as Code[];

export interface Interruptions {
  /** A row for the applications of one namespace that fare alike. */
  rows: { namespace: string; applications: string[]; effect: string }[];
  total: number;
  /** Only then does an empty list mean that none is. */
  isWhole: boolean;
}

/** A waived finding counts too: the application goes down all the same. */
export function interruptionsIn(checks: readonly CheckResult[]): Interruptions {
  const check = checks.find(({ id }) => id === workloadsCheck.id);
  const told = worstFirst.flatMap((code) =>
    (check?.findings ?? [])
      .filter(withCode(codes, code))
      .flatMap(({ evidence: { namespace, workloads } }) => workloads.map((name) => ({ namespace, name, code }))),
  );
  const interrupted = [...groupBy(told, ({ namespace, name }) => `${namespace} ${name}`).values()]
    .filter((own) => own.some(({ code }) => effects[code].interrupts))
    .map((own) => ({ ...own[0], effect: listOf(own.map(({ code }) => effects[code].words)) }));
  const rows = [...groupBy(interrupted, ({ namespace, effect }) => `${namespace} ${effect}`).values()].map((alike) => {
    const [{ namespace, effect }] = alike;
    const applications = alike.map(({ name }) => name);
    return { namespace, applications, effect: effect.charAt(0).toUpperCase() + effect.slice(1) };
  });
  return { rows, total: interrupted.length, isWhole: sawAll(check) };
}
