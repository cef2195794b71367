import type { Estimate, Plan, PoolPlan, Step } from "../../report/plan.ts";
import { groupBy } from "../../util/collections.ts";
import { count, listOf } from "../../util/wording.ts";
import { Page, type Terminal } from "./page.ts";
import { type Invocation, writeChecks, writeHeader, writeVerdict, writeWaiverRemarks } from "./report.ts";

export function renderPlanText(plan: Plan, terminal: Terminal, invocation: Invocation = {}): string {
  const page = new Page(terminal);
  writeHeader(page, plan);
  for (const pool of plan.pools)
    writePool(
      page,
      pool,
      plan.checks.some(({ id, status }) => id === "drains" && status === "unknown"),
    );
  if (plan.duration) {
    page.text(`${range(plan.duration)}, from ${plan.duration.basis}.`, { label: "In all: ", labelColour: "bold" });
    page.blank();
  }
  writeChecks(
    page,
    plan.checks.filter(({ id }) => id !== "workloads"),
  );
  writeApplications(page, plan);
  page.blank();
  writeWaiverRemarks(page, plan);
  writeVerdict(page, plan, invocation);
  return page.toString();
}

export function range({ lowMinutes, highMinutes }: Pick<Estimate, "lowMinutes" | "highMinutes">): string {
  const clock = (minutes: number): string => (minutes < 120 ? `${minutes} min` : `${(minutes / 60).toFixed(1)} h`);
  return `${clock(lowMinutes)} to ${clock(highMinutes)}`;
}

export function describePool({ size, paused, maxUnavailable, order }: Omit<PoolPlan, "largestMaxUnavailable">): string {
  const nodes = order.length === size ? count(size, "node") : `${order.length} of ${size} nodes left`;
  return `${nodes}, ${maxUnavailable} at a time${paused ? "; paused, and rehearsed as if unpaused afterwards" : ""}`;
}

function writePool(page: Page, pool: PoolPlan, partial: boolean): void {
  const { name, size, maxUnavailable, largestMaxUnavailable, duration, order } = pool;
  page.text(describePool(pool), { label: `${name} pool: `, labelColour: "bold" });
  const width = Math.max(...order.map(({ node }) => node.length));
  for (const step of order) {
    const label = `${String(step.position).padStart(String(size).length)}. ${step.node.padEnd(width)}  `;
    page.text(describeStep(step, maxUnavailable > 1), {
      indent: 2,
      label,
      labelColour: step.stalledBy.length > 0 ? "red" : undefined,
    });
  }
  page.text(`Takes ${range(duration)}, from ${duration.basis}.`, { indent: 2 });
  const largest = largestMaxUnavailable
    ? `Its drains finish with a maxUnavailable of up to ${largestMaxUnavailable}.`
    : "It stalls even one node at a time.";
  if (largestMaxUnavailable || !partial) page.text(largest, { indent: 2 });
  page.blank();
}

export function describeStep({ zone, round, moves, stalledBy }: Step, showRound: boolean): string {
  const pods = (keep: (move: Step["moves"][number]) => boolean): string[] => moves.filter(keep).map(({ pod }) => pod);
  const [waiting, homeless] = [pods(({ waits }) => waits), pods(({ to }) => to === null)];
  const moved = moves.length - waiting.length - homeless.length;
  return [
    stalledBy.length > 0 && `STALLS on ${listOf(stalledBy, 3)}`,
    showRound && `round ${round}`,
    zone,
    `${count(moved, "pod")} ${moved === 1 ? "moves" : "move"}`,
    waiting.length > 0 && `${listOf(waiting, 2)} ${waiting.length === 1 ? "waits" : "wait"}`,
    homeless.length > 0 && `${listOf(homeless, 2)} ${homeless.length === 1 ? "does" : "do"} not come back`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** In full, unlike the report's summary of them. */
function writeApplications(page: Page, { checks }: Plan): void {
  const check = checks.find(({ id }) => id === "workloads");
  if (!check || check.findings.length === 0) return;
  page.blank();
  page.text(check.summary, { label: "Applications: ", labelColour: "bold" });
  for (const [namespace, findings] of groupBy(check.findings, ({ objects }) => objects[0]?.name)) {
    page.text(namespace ?? "", { indent: 2, colour: "bold" });
    for (const { code, objects } of findings)
      page.text(
        objects
          .slice(1)
          .map(({ kind, name }) => `${kind} ${name}`)
          .join(", "),
        { indent: 4, label: `${code}: ` },
      );
  }
}
