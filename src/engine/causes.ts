// Which findings explain which. Nothing here changes a severity, a status or the verdict.

import type { CheckResult, Finding } from "../report/report.ts";
import { type Clue, type ClueInputs, Clues, type Subject } from "./subjects.ts";

interface Link {
  cause: RegExp;
  symptom: RegExp;
  /** All of these must be the same in both. */
  same: readonly Subject[];
}

const nodeOut = /^nodes\/(not-ready|disk-pressure)$/;
const podTrouble = /^platform-pods\/(crash-looping|unschedulable|waiting-on-volume|cannot-start|stuck-terminating)/;
const serviceDown = /^webhooks\/(no-endpoint|api-unavailable)$/;
const guardDown = /^quorum\/guard-(not-ready|missing)$/;
const operatorFault = /^operators\/(unavailable|degraded|progressing)$/;
const closedBudget = /^drains\/(budget-unhealthy|may-stall):drains\/budget-unhealthy$/;

/** Each is matched against `labelOf`. No chain of them leads back to its start. */
const links: readonly Link[] = [
  { cause: /^disk\/past-eviction-line$/, symptom: /^nodes\/disk-pressure$/, same: ["node"] },
  { cause: /^nodes\/not-ready$/, symptom: /^quorum\/(master|member)-down$|^static-pods\//, same: ["node"] },
  { cause: /^nodes\/not-ready$/, symptom: /:drains\/pod-stuck-terminating$|^machines\/failed$/, same: ["node"] },
  { cause: nodeOut, symptom: guardDown, same: ["node"] },
  { cause: nodeOut, symptom: podTrouble, same: ["node"] },
  { cause: nodeOut, symptom: operatorFault, same: ["node"] },
  { cause: nodeOut, symptom: closedBudget, same: ["node"] },
  { cause: /^nodes\/cordoned$/, symptom: /^quorum\/guard-missing$/, same: ["node"] },
  {
    cause: /^nodes\/(not-ready|disk-pressure|cordoned|degraded)/,
    symptom: /^pools\/(no-capacity|capacity-reduced)$/,
    same: ["node"],
  },
  { cause: /^platform-pods\/.*:static$/, symptom: /^static-pods\//, same: ["node", "operand"] },
  {
    cause: /^static-pods\/|^platform-pods\/.*:static$/,
    symptom: /^quorum\/(member-down|guard-not-ready|guard-missing)$/,
    same: ["node", "operand"],
  },
  { cause: /^quorum\/member-down$/, symptom: guardDown, same: ["node", "operand"] },
  { cause: /^static-pods\/|^quorum\/member-down$/, symptom: operatorFault, same: ["operand"] },
  { cause: guardDown, symptom: operatorFault, same: ["node", "operand"] },
  { cause: /^nodes\/not-ready$/, symptom: serviceDown, same: ["node"] },
  { cause: podTrouble, symptom: serviceDown, same: ["pod"] },
  { cause: /^machines\/certificate-pending:client$/, symptom: /^nodes\/not-ready$/, same: ["node"] },
  { cause: /^machines\/rendered-config-gone$/, symptom: /^nodes\/degraded$/, same: ["node"] },
  { cause: /^quorum\/guard-/, symptom: closedBudget, same: ["budget"] },
  { cause: podTrouble, symptom: operatorFault, same: ["pod"] },
  { cause: podTrouble, symptom: closedBudget, same: ["pod"] },
  { cause: podTrouble, symptom: /:drains\/pod-stuck-terminating$/, same: ["pod"] },
  { cause: /^drains\/.*:drains\/(?!budget-unhealthy)/, symptom: /^nodes\/degraded:drain$/, same: ["node"] },
  { cause: /^nodes\/degraded/, symptom: /^pools\/degraded$/, same: ["node"] },
  { cause: /^pools\/(degraded|paused|no-capacity)$/, symptom: operatorFault, same: ["pool"] },
  { cause: /^pools\/degraded$/, symptom: /^update-path\/operator-not-upgradeable$/, same: ["pool"] },
  { cause: /^pools\/(no-capacity|capacity-reduced)$/, symptom: /:PoolUpdating$/, same: ["pool"] },
  {
    cause: /^addons\/(version-limit|invalid-limit)$/,
    symptom: /^update-path\/operator-not-upgradeable$/,
    same: ["addon"],
  },
  { cause: /^operators\/(unavailable|degraded)$/, symptom: /^cluster-version\/failing$/, same: ["operand"] },

  // An alert repeats a finding only if it is about the same object, and about the same trouble with it.
  {
    cause: /^nodes\/not-ready$/,
    symptom: /^alerts\/.*:(KubeNode(NotReady|Unreachable|ReadinessFlapping)|KubeletHealthState|KubeContainerWaiting)$/,
    same: ["node"],
  },
  { cause: /^nodes\/(disk-)?pressure$/, symptom: /^alerts\/.*:KubeNodePressure$/, same: ["node"] },
  {
    cause: /^disk\/(past-eviction-line|no-room|tight|sysroot-full)$|^nodes\/disk-pressure$/,
    symptom: /^alerts\/.*:NodeFilesystem\w+(:\/(sysroot|var(\/lib(\/kubelet|\/containers(\/storage)?)?)?)?)*$/,
    same: ["node"],
  },
  { cause: /^disk\/boot-tight$/, symptom: /^alerts\/.*:NodeFilesystem\w+:\/boot$/, same: ["node"] },
  { cause: /^nodes\/degraded/, symptom: /^alerts\/.*:MC[CD](Drain|Pivot|Reboot)Error$/, same: ["node"] },
  { cause: podTrouble, symptom: /^alerts\/.*:Kube(Container|Pod)/, same: ["pod"] },
  { cause: guardDown, symptom: /^alerts\/.*:Kube(Container|Pod)/, same: ["pod"] },
  { cause: /^drains\/|^quorum\/guard-/, symptom: /^alerts\/.*:PodDisruptionBudget/, same: ["budget"] },
  { cause: /^cluster-version\/failing$/, symptom: /^alerts\/.*:ClusterOperatorDegraded$/, same: ["release"] },
  { cause: operatorFault, symptom: /^alerts\/.*:ClusterOperator(Down|Degraded|Flapping)$/, same: ["operand"] },
  {
    cause: /^quorum\/member-down$/,
    symptom: /^alerts\/.*:etcd(MembersDown|InsufficientMembers|NoLeader)$/,
    same: ["operand"],
  },
  { cause: /^quorum\/database-near-quota$/, symptom: /^alerts\/.*:etcdDatabaseQuotaLowSpace$/, same: ["operand"] },
  { cause: /^quorum\/slow-disk$/, symptom: /^alerts\/.*:etcdHigh(Fsync|Commit)Durations$/, same: ["pod"] },
];

/** The code, and for some findings what they are at heart: the alert and its mounts, the kind of stall, a static pod. */
function labelOf({ code, evidence, message }: Finding): string {
  if (code === "nodes/degraded" && message.includes("failed to drain")) return `${code}:drain`;
  if (code.startsWith("platform-pods/") && evidence.operand) return `${code}:static`;
  if (String(evidence.signer).includes("client")) return `${code}:client`;
  if (evidence.reason === "PoolUpdating") return `${code}:PoolUpdating`;
  if (evidence.alert && Array.isArray(evidence.mounts)) return [code, evidence.alert, ...evidence.mounts].join(":");
  const detail = evidence.alert ?? (code.startsWith("drains/") ? evidence.cause : undefined);
  return typeof detail === "string" ? `${code}:${detail}` : code;
}

interface Entry {
  finding: Finding;
  label: string;
  clues: Clue[];
}

export function withCauses(checks: readonly CheckResult[], inputs: ClueInputs): CheckResult[] {
  const clues = new Clues(inputs);
  // A note needs nothing done, so it neither explains nor wants explaining.
  const entries = checks
    .flatMap(({ findings }) => findings.filter(({ severity }) => severity !== "note"))
    .map((finding): Entry => ({ finding, label: labelOf(finding), clues: clues.of(finding) }));
  const suspects = links.map((link) => ({ link, byKey: indexCauses(entries, link) }));

  const causes = new Map<Finding, string[]>();
  for (const symptom of entries) {
    const applying = suspects.filter(({ link }) => link.symptom.test(symptom.label));
    const byClue = symptom.clues.map((clue) =>
      applying
        .flatMap(({ link, byKey }) => keysOf(clue, link.same).flatMap((key) => byKey.get(key) ?? []))
        .filter((cause) => !predates(symptom.finding, cause)),
    );
    if (byClue.every((found) => found.length > 0))
      causes.set(symptom.finding, [...new Set(byClue.flat().map(({ id }) => id))]);
  }
  return checks.map((check) => ({
    ...check,
    findings: check.findings.map((finding) => ({ ...finding, causedBy: causes.get(finding) ?? [] })),
  }));
}

function indexCauses(entries: readonly Entry[], { cause, same }: Link): Map<string, Finding[]> {
  const byKey = new Map<string, Finding[]>();
  for (const { finding, clues } of entries.filter(({ label }) => cause.test(label)))
    for (const key of clues.flatMap((clue) => keysOf(clue, same))) byKey.set(key, [...(byKey.get(key) ?? []), finding]);
  return byKey;
}

function keysOf(clue: Clue, subjects: readonly Subject[]): string[] {
  return subjects.reduce(
    (keys, subject) => keys.flatMap((key) => (clue[subject] ?? []).map((name) => `${key} ${name}`)),
    [""],
  );
}

/** A pod that was failing well before its node did would go on failing once the node is back. */
function predates({ objects, evidence }: Finding, cause: Finding): boolean {
  const [age, causeAge] = [evidence.minutes, cause.evidence.minutes];
  return (
    objects.some(({ kind }) => kind === "Pod") &&
    typeof age === "number" &&
    typeof causeAge === "number" &&
    age > causeAge + 10
  );
}
