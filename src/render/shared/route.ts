// What every format says of a route.
import type { Finding } from "../../report/report.ts";
import type { Hop, Route } from "../../report/route.ts";
import { count, listOf } from "../../util/wording.ts";

export function describeRoute({ cluster, hops, to }: Route): string {
  return `${hops[0]?.from ?? cluster.version ?? "unknown version"} → ${hops.at(-1)?.to ?? to}`;
}

export function hopHeading({ from, to }: Hop, index: number): string {
  return `Hop ${index + 1}: ${from} → ${to}`;
}

function tallyOf(findings: readonly Finding[]): string[] {
  return (["blocker", "warning"] as const).flatMap((level) => {
    const amount = findings.filter(({ severity, waiver }) => severity === level && !waiver).length;
    return amount > 0 ? [count(amount, level)] : [];
  });
}

export function describeOutcome({ summary, hops, gaps }: Route): string {
  const unread = hops.length > 0 && gaps.length > 0 ? ["not all was seen"] : [];
  const rest = [...tallyOf(hops.flatMap(({ findings }) => findings)), ...unread];
  return [summary, rest.join(", ")].filter(Boolean).join("; ");
}

export function overviewOf({ hops }: Route): { columns: string[]; rows: string[][] } {
  const rows = hops.map(({ to, channel, workersReboot, recommended, findings }, index) => [
    String(index + 1),
    to,
    channel ?? "unknown",
    workersReboot ? "reboot" : "paused",
    recommended ? "yes" : recommended === null ? "unknown" : "no",
    tallyOf(findings).join(", ") || "-",
  ]);
  return { columns: ["Hop", "To", "Channel", "Workers", "Recommended", "Before it"], rows };
}

/** Those that apply, or may, are findings. */
export function describeClearedRisks({ risks }: Hop): string | undefined {
  const names = risks.filter(({ applies }) => applies === false).map(({ name }) => name);
  return names.length > 0 ? `Known risks that do not apply to this cluster: ${listOf(names)}.` : undefined;
}

/** What the route rests on. */
export function basisOf({ graph, assumptions }: Route): string[] {
  const read = graph?.releases ? graph : undefined;
  return [
    ...(read
      ? [`The graph has ${count(read.releases, `${read.architecture} release`)}, from ${listOf(read.origins)}.`]
      : []),
    ...assumptions,
  ];
}
