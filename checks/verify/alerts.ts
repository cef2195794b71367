import page from "../../docs/checks/verify-alerts.md";
import type { Alert } from "../../src/cluster/inputs/alerts.ts";
import { nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import { needs, unknown } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import { describeRef } from "../../src/engine/findings.ts";
import { alertKeyOf } from "../../src/platform/inventory/inventory.ts";
import { availabilityInputs, keyOf, workloadsIn } from "../../src/platform/inventory/workloads.ts";
import { groupBy } from "../../src/util/collections.ts";
import { count, excerpt } from "../../src/util/wording.ts";
import { noWatchdog, remedyOf } from "../alerts/index.ts";
import { subjectsOf } from "../alerts/subjects.ts";
import { defineComparison, neededBefore } from "./define.ts";

const codes = {
  "verify-alerts/new": code<{ alert: string; alertSeverity: string; instances: number }>({
    symptomOf: ["workload-down", "volume-lost", "operator-down", "node-failing"],
  }),
};
type Found = Observation<typeof codes>;

const workloadLabels = { deployment: "Deployment", statefulset: "StatefulSet", daemonset: "DaemonSet" };

export const alertsCheck = defineComparison({
  id: "verify-alerts",
  essential: false,
  page,
  inputs: ["alerts", "nodes", ...availabilityInputs],
  codes,
  run(inputs, { before, now }) {
    const { alerts, nodes } = inputs;
    if (alerts.absent) return { skipped: "does not apply: the cluster has no routes, so Thanos cannot be asked" };
    if (alerts.shortfall) return unknown("no alerts were read", needs(alerts));
    const unreadBefore = neededBefore(before, "alerts");
    if (unreadBefore.length > 0) return unknown("no alerts were read before the update", unreadBefore);

    const fresh = alerts.items.filter(
      (alert) =>
        alert.state === "firing" &&
        ["critical", "warning"].includes(alert.labels.severity ?? "") &&
        !before.alerts.has(alertKeyOf(alert)),
    );
    const nodeNames = new Set(nodes.items.map(nameOf));
    const owners = new Map(
      [...workloadsIn(inputs, now)].flatMap(([key, { pods }]) => pods.map((pod) => [qualifiedName(pod), key])),
    );
    const findings = [...groupBy(fresh, alertKeyOf).values()].map((alike) => describe(alike, nodeNames, owners));
    const summary = `${findings.length > 0 ? count(findings.length, "new alert") : "no new alert"} firing`;
    return { summary, findings, gaps: alerts.items.length === 0 ? [noWatchdog(alerts.input)] : [] };
  },
});

function describe(
  alike: [Alert, ...Alert[]],
  nodeNames: ReadonlySet<string>,
  owners: ReadonlyMap<string, string>,
): Found {
  const [{ labels, annotations }] = alike;
  const { alertname = "", severity = "", namespace = "", persistentvolumeclaim } = labels;
  const [first] = subjectsOf(alike[0], nodeNames);
  const named = Object.entries(workloadLabels).flatMap(([label, kind]) =>
    labels[label] ? [{ kind, namespace, name: labels[label] }] : [],
  );
  const subject = named[0] ?? first;
  const workload = [...named.map(keyOf), ...alike.flatMap((one) => owners.get(`${namespace}/${one.labels.pod}`) ?? [])];
  const where = subject.kind === "Alert" ? namespace && ` in ${namespace}` : ` on ${describeRef(subject)}`;
  const said = annotations.summary || annotations.description || annotations.message;
  return {
    code: "verify-alerts/new",
    qualifier: subject.kind === "Alert" ? undefined : alertname,
    severity: severity === "critical" ? "blocker" : "warning",
    objects: [subject],
    message: `${excerpt(`${alertname} is firing${where}`)}, and was not before${said ? `: ${excerpt(said, 200)}` : ""}.`,
    remedy: remedyOf(annotations.runbook_url, subject),
    evidence: { alert: alertname, alertSeverity: severity, instances: alike.length },
    links: { about: { workload, volume: persistentvolumeclaim ? [`${namespace}/${persistentvolumeclaim}`] : [] } },
  };
}
