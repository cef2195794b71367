// Prometheus's text format, for the node exporter's textfile collector or a Pushgateway. No label holds an object's
// name, so the number of series is bounded by the checks and their codes.
import { groupAlike } from "../engine/findings.ts";
import type { Finding, Report } from "../report/report.ts";
import { printable } from "../util/wording.ts";

/** A cluster that could not be judged has no report. */
export interface Measured {
  name: string;
  report: Report | null;
}

type Sample = [labels: Record<string, string>, value: number];

interface Gauge {
  name: string;
  help: string;
  samplesOf(report: Report | null, ranAt: number): Sample[];
}

const verdicts: readonly Report["verdict"][] = ["ready", "blocked", "incomplete"];
const statuses: readonly Report["checks"][number]["status"][] = ["pass", "warn", "block", "unknown", "skipped"];

const gauges: readonly Gauge[] = [
  {
    name: "judged",
    help: "1 if the cluster was judged, 0 if it could not be.",
    samplesOf: (report) => [[{}, Number(report !== null)]],
  },
  {
    name: "verdict",
    help: "1 for the cluster's verdict, 0 for the others. A cluster that could not be judged is incomplete.",
    samplesOf: (report) =>
      verdicts.map((verdict) => [{ verdict }, Number(verdict === (report?.verdict ?? "incomplete"))]),
  },
  {
    name: "info",
    help: "The cluster's version, and the version that it was judged for.",
    samplesOf: (report) =>
      report ? [[{ version: report.cluster.version ?? "", target: report.target?.version ?? "" }, 1]] : [],
  },
  {
    name: "check_status",
    help: "1 for each check's status, 0 for the others.",
    samplesOf: (report) =>
      (report?.checks ?? []).flatMap((check) =>
        statuses.map((status): Sample => [{ check: check.id, status }, Number(status === check.status)]),
      ),
  },
  {
    name: "findings",
    help: "How many findings of this code and severity are not waived.",
    samplesOf: (report) => counted(report, ({ waiver }) => !waiver),
  },
  {
    name: "waived_findings",
    help: "How many findings of this code and severity are waived.",
    samplesOf: (report) => counted(report, ({ waiver }) => waiver !== undefined),
  },
  {
    name: "last_run_timestamp_seconds",
    help: "When the run ended, whether or not it could judge the cluster.",
    samplesOf: (_, ranAt) => [[{}, Math.floor(ranAt / 1000)]],
  },
  {
    name: "observed_timestamp_seconds",
    help: "When the cluster's state was read or saved.",
    samplesOf: (report) => (report ? [[{}, Math.floor(Date.parse(report.cluster.observedAt) / 1000)]] : []),
  },
];

function counted(report: Report | null, counts: (finding: Finding) => boolean): Sample[] {
  const findings = (report?.checks ?? []).flatMap((check) => check.findings.filter(counts));
  return groupAlike(findings).map((alike) => [{ code: alike[0].code, severity: alike[0].severity }, alike.length]);
}

/** No sample has a timestamp of its own, since both receivers refuse one. */
export function renderPrometheus(clusters: readonly Measured[], ranAt: number): string {
  const lines = gauges.flatMap(({ name, help, samplesOf }) => {
    const metric = `upgrade_preflight_${name}`;
    const samples = clusters.flatMap(({ name: cluster, report }) =>
      samplesOf(report, ranAt).map(([labels, value]) => `${metric}{${labelsOf({ cluster, ...labels })}} ${value}`),
    );
    return samples.length > 0 ? [`# HELP ${metric} ${help}`, `# TYPE ${metric} gauge`, ...samples] : [];
  });
  return `${lines.join("\n")}\n`;
}

function labelsOf(labels: Record<string, string>): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}="${printable(value).replace(/["\\]/g, "\\$&")}"`)
    .join(",");
}
