// An update that is slow, or stands still, before and after the pools' turn.
import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import { conditionAt, conditionOf, minutesSince, nameOf } from "../../src/cluster/meta.ts";
import { ref, wholeMinutes } from "../../src/engine/check.ts";
import { eachComplaint } from "../../src/engine/subjects.ts";
import type { ReleaseWait } from "../../src/platform/progress/release.ts";
import { manual, ocIn, ocOn } from "../../src/platform/proposals.ts";
import { lastUpdateMinutes, updateUnderWay } from "../../src/platform/release/update-state.ts";
import { versionOperator } from "../../src/platform/release/version-operator.ts";
import { duration, explanation } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

export function stuck(version: ClusterVersion, wait: ReleaseWait): Found | undefined {
  if (wait.pace !== "stuck") return undefined;
  const found = {
    code: "cluster-version/update-stuck",
    severity: "blocker",
    evidence: { minutes: wholeMinutes(wait.minutes), usualMinutes: wait.usualMinutes, waitsFor: wait.on },
  } as const;
  const time = `${duration(wait.minutes)}, where up to ${duration(wait.usualMinutes)} is usual`;
  if (wait.on === "operator") {
    const operator = ref("ClusterOperator", wait.operator);
    const working = conditionAt(wait.operator, "Progressing", "True");
    return {
      ...found,
      objects: [operator, ref("ClusterVersion", version)],
      message: `The update has waited for the ${nameOf(wait.operator)} operator for ${time}${working ? `: ${explanation(working)}` : ""}.`,
      remedy: [manual("Fix what keeps it from finishing, usually a pod. Start with", ocOn("describe", operator))],
      links: { parts: eachComplaint("Progressing"), sharedCause: `progressing ${operator.name}` },
    };
  }
  const said = conditionOf(version, wait.on === "request" ? "ReleaseAccepted" : "Progressing");
  const what =
    wait.on === "request" ? "The cluster has been loading the requested release" : "The update has stood still";
  const log = ocIn(versionOperator.namespace, "logs", `deployment/${versionOperator.name}`, "--tail=50");
  return {
    ...found,
    objects: [ref("ClusterVersion", version)],
    message: `${what} for ${time}${said ? `: ${explanation(said)}` : ""}.`,
    remedy: [manual("See what the cluster-version operator waits for", log)],
    links: { symptomOf: ["cluster-failing"] },
  };
}

export function slow(version: ClusterVersion, waits: readonly ReleaseWait[], now: number): Found | undefined {
  const entry = updateUnderWay(version);
  if (!entry || waits.some(({ pace }) => pace === "stuck")) return undefined;
  const elapsed = minutesSince(entry.startedTime, now);
  const usual = lastUpdateMinutes(version) ?? 60;
  const waiting = conditionAt(version, "Failing", "Unknown");
  if (!waiting && (elapsed <= usual + 10 || waits.every(({ pace }) => pace === "usual"))) return undefined;
  return {
    code: "cluster-version/update-slow",
    severity: "warning",
    objects: [ref("ClusterVersion", version)],
    message: `The update has run for ${duration(elapsed)}, where about ${duration(usual)} is usual${waiting ? `: ${explanation(waiting)}` : ""}.`,
    remedy: [manual("See which operator it waits for", ["oc", "adm", "upgrade"], ["oc", "get", "clusteroperators"])],
    evidence: { elapsedMinutes: wholeMinutes(elapsed), usualMinutes: wholeMinutes(usual) },
  };
}
