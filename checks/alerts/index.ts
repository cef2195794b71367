import page from "../../docs/checks/alerts.md";
import type { Alert } from "../../src/cluster/inputs/alerts.ts";
import { minutesSince, nameOf } from "../../src/cluster/meta.ts";
import { defineCheck, needs, unknown, wholeMinutes } from "../../src/engine/check.ts";
import { describeRef } from "../../src/engine/findings.ts";
import { manual, ocOn, type Remedy } from "../../src/engine/fixes.ts";
import { byRunning, oc } from "../../src/platform/oc.ts";
import type { Gap, ObjectRef } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { count, duration, excerpt } from "../../src/util/wording.ts";
import { codes, type Found } from "./codes.ts";
import { Excuses, excuseInputs } from "./excuses.ts";
import { linksOf, subjectsOf } from "./subjects.ts";

/** What an alert below critical means for an update. The first five are those of `oc adm upgrade recommend`. */
const effects: readonly [name: RegExp, effect: string][] = [
  [/^PodDisruptionBudget(At)?Limit$/, "A drain may wait on it"],
  [/^KubeContainerWaiting$/, "Pods that a drain moves may not start either"],
  [/^(KubeNode(NotReady|Unreachable|ReadinessFlapping)|KubeletHealthState)$/, "Its pool may wait for the node"],
  [/^VirtHandlerDaemonSetRolloutFailing$/, "Virtual machines may not migrate"],
  [/^VMCannotBeEvicted$/, "A drain may wait on it"],
  [/^ClusterOperator(Down|Degraded)$/, "The update waits for each operator"],
  [/^(MC[CD](Drain|Pivot|Reboot)Error|MachineConfigControllerPausedPoolKubeletCA)$/, "Nodes may fail to update"],
  [/^NodeFilesystemAlmostOutOf(Space|Files)$/, "The update may not fit"],
  [
    /^etcd(MembersDown|DatabaseQuotaLowSpace|High(Fsync|Commit)Durations|HighNumberOfLeaderChanges)$/,
    "An update adds to etcd's load",
  ],
];

type Concern = Pick<Found, "code" | "severity"> & { effect?: string };

interface Firing {
  alert: Alert;
  name: string;
  subjects: Found["objects"];
  concern: Concern;
}

export const alertsCheck = defineCheck({
  id: "alerts",
  essential: false,
  page,
  inputs: ["alerts", ...excuseInputs],
  codes,
  run(inputs, context) {
    const { alerts, nodes } = inputs;
    if (alerts.absent) return { skipped: "does not apply: the cluster has no routes, so Thanos cannot be asked" };
    if (alerts.shortfall && alerts.items.length === 0) return unknown("no alerts were read", needs(alerts));
    const nodeNames = new Set(nodes.items.map(nameOf));
    const firing = alerts.items.filter(({ state, labels }) => state === "firing" && labels.alertname);
    const concerning = firing.flatMap((alert): Firing[] => {
      const concern = concernOf(alert);
      const name = alert.labels.alertname ?? "";
      return concern ? [{ alert, name, subjects: subjectsOf(alert, nodeNames), concern }] : [];
    });
    const excuses = new Excuses(inputs, context);
    const real = concerning.filter(({ alert, subjects }) => !excuses.covers(alert, subjects));
    // One alert fires for each container, severity and Prometheus replica.
    const groups = groupBy(
      real.sort((a, b) => Number(isCritical(b.alert)) - Number(isCritical(a.alert))),
      ({ name, subjects }) => `${name} ${describeRef(subjects[0])}`,
    );
    const findings = [...groups.values()].map((group) => describe(group, context.now));
    return {
      summary: summarise(firing.length, findings, concerning.length - real.length),
      findings,
      gaps: [...needs(alerts), ...(alerts.items.length === 0 ? [noWatchdog(alerts.input)] : [])],
    };
  },
});

function isCritical({ labels }: Alert): boolean {
  return labels.severity === "critical";
}

function concernOf(alert: Alert): Concern | undefined {
  const { alertname = "", namespace, severity, openShiftUpdatePrecheck } = alert.labels;
  const known = effects.find(([name]) => name.test(alertname))?.[1];
  const effect =
    known ?? (openShiftUpdatePrecheck === "true" ? "Its rule asks for a look before any update" : undefined);
  if (isCritical(alert)) {
    // The prefix takes in add-ons on purpose: storage that is failing matters to a drain.
    const isApplications = namespace && !/^(openshift$|openshift-|kube-|default$)/.test(namespace);
    return isApplications && !effect
      ? { code: "alerts/application", severity: "note" }
      : { code: "alerts/critical", severity: "warning", effect };
  }
  const matters = openShiftUpdatePrecheck === "true" || (known && severity !== "info");
  return matters ? { code: "alerts/update-risk", severity: "warning", effect } : undefined;
}

function describe(group: readonly [Firing, ...Firing[]], now: number): Found {
  const [{ alert, name, subjects, concern }] = group;
  const { labels, annotations, activeAt } = alert;
  const [first] = subjects;
  const others = new Map(
    group.flatMap((member) => member.subjects.slice(1)).map((other) => [describeRef(other), other]),
  );
  const mounts = [...new Set(group.flatMap((member) => member.alert.labels.mountpoint || []))].sort();
  const minutes = minutesSince(activeAt, now);
  const where = first.kind === "Alert" ? first.namespace && ` in ${first.namespace}` : ` on ${describeRef(first)}`;
  const since = Number.isFinite(minutes) ? `, active for ${duration(minutes)}` : "";
  const said = annotations.summary || annotations.description || annotations.message;
  const sentences = [excerpt(`${name} is firing${where ?? ""}${since}`), said && excerpt(said, 200), concern.effect];
  return {
    code: concern.code,
    qualifier: first.kind === "Alert" ? undefined : name,
    severity: concern.severity,
    objects: [first, ...others.values()],
    message: `${sentences.filter(Boolean).join(". ")}.`,
    links: linksOf(name, mounts),
    remedy: remedyOf(annotations.runbook_url, first),
    evidence: {
      alert: name,
      alertSeverity: labels.severity ?? null,
      minutes: wholeMinutes(minutes),
      instances: group.length,
      ...(mounts.length > 0 && { mounts }),
      description: excerpt(annotations.description || annotations.message || "", 1000),
    },
  };
}

export function remedyOf(runbook: string | undefined, subject: ObjectRef): Remedy {
  if (runbook && /^https:\/\/[\w./#%=-]+$/.test(runbook)) return `Follow its runbook: ${runbook}`;
  if (subject.kind === "Alert") return "Read it in the web console, under Observe > Alerting, and fix its cause.";
  return [manual("Start with", ocOn("describe", subject))];
}

function summarise(firing: number, findings: readonly Found[], excused: number): string {
  if (firing === 0) return "no alert is firing";
  const risks = findings.filter(({ severity }) => severity === "warning").length;
  const expected = excused > 0 ? `, ${excused} as expected` : "";
  return `${count(firing, "alert")} firing${expected}; ${risks || "none"} ${risks > 1 ? "matter" : "matters"} to an update`;
}

export function noWatchdog(input: string): Gap {
  const reason = "even Watchdog, which always fires, is missing, so Prometheus may not be evaluating its rules";
  return { input, reason, ...byRunning("Look at it", oc`-n openshift-monitoring get pods`), decisive: false };
}
