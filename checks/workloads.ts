import page from "../docs/checks/workloads.md";
import { defineCheck, needs, unknown, wants } from "../src/engine/check.ts";
import { code, type Observation } from "../src/engine/codes.ts";
import { forecastOf } from "../src/rehearsal/forecast.ts";
import { basicGaps, isBlind, modelGaps } from "../src/rehearsal/gaps.ts";
import { rehearsalInputs } from "../src/rehearsal/model/model.ts";
import { type OutageKind, outagesOf } from "../src/rehearsal/outages.ts";
import { forecastWithoutNodes, outagesOnAnyNodes, seesOnlyPods } from "../src/rehearsal/without-nodes.ts";
import { groupBy } from "../src/util/collections.ts";
import { count, listOf } from "../src/util/wording.ts";

const outage = code<{ namespace: string; workloads: string[] }>();
export const codes = {
  "workloads/one-replica": outage,
  "workloads/drained-together": outage,
  "workloads/waits-for-node": outage,
  "workloads/no-readiness-probe": outage,
  "workloads/pod-lost": outage,
  "workloads/data-lost": outage,
  "workloads/host-path-lost": outage,
  "workloads/volume-lost": outage,
  "workloads/tied-to-node": outage,
  "workloads/job-fails": outage,
  "workloads/vm-shut-down": outage,
};

const kinds: Record<OutageKind, { label: string; effect: string; remedy: string; severity?: "warning" }> = {
  "one-replica": {
    label: "with one replica",
    effect: "Down until their only pod has restarted",
    remedy: "Run a second replica, on another node.",
  },
  "drained-together": {
    label: "drained all at once",
    effect: "Down, as all their replicas go at the same time",
    remedy: "Add a PodDisruptionBudget with maxUnavailable 1, and spread the replicas over nodes.",
  },
  "waits-for-node": {
    label: "waiting for a node",
    effect: "Short of a pod for a whole reboot, as no other node can take it",
    remedy: "Give the pods another node that they may use, or plan for the gap.",
  },
  "no-readiness-probe": {
    label: "with no readiness probe",
    effect: "Counted as ready before they can serve, so the next drain may take the last working pod",
    remedy: "Add a readinessProbe.",
  },
  "pod-lost": {
    label: "lost for good",
    effect: "Evicted and not recreated, as they have no controller",
    remedy: "Put them under a Deployment, or recreate them afterwards.",
  },
  "data-lost": {
    label: "losing emptyDir data",
    effect: "Losing what is in their emptyDir volumes",
    remedy: "Move what must be kept to a persistent volume.",
  },
  "host-path-lost": {
    label: "losing hostPath data",
    effect: "Losing what they wrote to hostPath volumes, as their NodePool replaces its nodes",
    remedy: "Move what must be kept to network storage.",
  },
  "volume-lost": {
    label: "losing local volumes",
    effect: "Losing local volumes for good when their NodePool replaces its nodes, after which their pods stay Pending",
    remedy:
      "Before the NodePool updates, move the data to network storage or to an InPlace NodePool. If replicas can rebuild it, delete each lost PVC and its pod as its node goes.",
    severity: "warning",
  },
  "tied-to-node": {
    label: "tied to a node that goes",
    effect:
      "Pending for good when their NodePool replaces its nodes, as they need a name or label that no new node has",
    remedy: "Select nodes by a label in the NodePool's spec.nodeLabels.",
    severity: "warning",
  },
  "job-fails": {
    label: "out of retries",
    effect: "Failing, as evictions use up their retries",
    remedy: "Let them finish first, or add a podFailurePolicy that ignores DisruptionTarget.",
  },
  "vm-shut-down": {
    label: "shut down",
    effect: "Shut down rather than migrated",
    remedy: "Make them migratable, with evictionStrategy LiveMigrate.",
  },
};

export const workloadsCheck = defineCheck({
  id: "workloads",
  essential: false,
  page,
  inputs: rehearsalInputs,
  codes,
  run(inputs, context) {
    const noDrains = context.topology === "SingleReplica";
    const gaps = noDrains ? [...needs(inputs.nodes), ...needs(inputs.pods)] : basicGaps(inputs, context);
    const lacksNodes = seesOnlyPods(inputs);
    if (isBlind(inputs) && !lacksNodes) return unknown("the rollout could not be rehearsed", gaps);
    const forecast = lacksNodes ? forecastWithoutNodes(inputs, context) : forecastOf(inputs, context);
    const outages = outagesOf(forecast, inputs, noDrains).filter(
      ({ kind }) => !lacksNodes || outagesOnAnyNodes.includes(kind),
    );
    const groups = [...groupBy(outages, ({ kind, object }) => `${object.namespace} ${kind}`)].sort(([a], [b]) =>
      a < b ? -1 : 1,
    );
    const findings = groups.map(([, own]): Observation<typeof codes> => {
      const { kind, object: first } = own[0];
      const { namespace } = first;
      const { effect, remedy, severity = "note" } = kinds[kind];
      const names = own.map(({ object }) => `${object.kind} ${object.name}`);
      const pvcs = own.flatMap((outage) => outage.pvcs ?? []);
      const claims = pvcs.map((name) => ({ kind: "PersistentVolumeClaim", namespace, name }));
      return {
        code: `workloads/${kind}`,
        severity,
        objects: [{ kind: "Namespace", name: namespace }, ...own.map(({ object }) => object), ...claims],
        message: `${effect}, in ${namespace}: ${listOf(names, 3)}${pvcs.length > 0 ? ` (PVC ${listOf(pvcs, 3)})` : ""}.`,
        remedy,
        evidence: { namespace, workloads: names },
      };
    });
    const tallies = [...groupBy(outages, ({ kind }) => kind)].map(
      ([kind, own]) => `${own.length} ${kinds[kind].label}`,
    );
    const affected = count(new Set(outages.map(({ object }) => object)).size, "application");
    const where = count(new Set(outages.map(({ object }) => object.namespace)).size, "namespace");
    // The refining gaps are the drains check's to report.
    gaps.push(
      ...(noDrains ? [] : modelGaps(inputs, forecast.model).filter(({ decisive }) => decisive)),
      ...wants(inputs.operators),
    );
    const quiet = gaps.some(({ decisive }) => decisive)
      ? "no application goes down in what was read"
      : "no application goes down";
    return {
      summary: outages.length > 0 ? `${affected} in ${where} affected: ${tallies.join(", ")}` : quiet,
      findings,
      gaps,
    };
  },
});
