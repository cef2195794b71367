import type { Plan, PoolPlan } from "../../report/plan.ts";
import type { CheckResult } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";
import { describePool, describeStep, range } from "../shared/rollout.ts";
import { writeChecks } from "./checks.ts";
import { Page, type Terminal } from "./page.ts";
import { type Invocation, writeHeader, writeVerdict, writeWaiverRemarks } from "./report.ts";
import { writeWindows } from "./windows.ts";

export function renderPlanText(
  plan: Plan,
  terminal: Terminal,
  invocation: Invocation,
  clusterFlags: readonly string[],
): string {
  const page = new Page(terminal);
  writeHeader(page, plan);
  const partial = plan.checks.some(({ id, status }) => id === "drains" && status === "unknown");
  writeWindows(page, plan, partial, clusterFlags);
  for (const pool of plan.pools) writePool(page, pool, partial);
  if (plan.duration) {
    page.text(`${range(plan.duration)}, from ${plan.duration.basis}.`, { label: "In all: ", labelColour: "bold" });
    page.blank();
  }
  const applications = plan.checks.find(({ id }) => id === "workloads");
  const others = plan.checks.filter((check) => check !== applications);
  writeChecks(page, others, { all: terminal.all });
  if (applications?.findings.length) writeApplications(page, applications);
  page.blank();
  writeWaiverRemarks(page, plan);
  writeVerdict(page, plan, invocation);
  return page.toString();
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
  if (largestMaxUnavailable || !(partial || pool.upgradeType === "Replace")) page.text(largest, { indent: 2 });
  page.blank();
}

/** In full, unlike the report's summary of them. */
function writeApplications(page: Page, check: CheckResult): void {
  page.blank();
  page.text(check.summary, { label: "Applications: ", labelColour: "bold" });
  for (const [namespace, findings] of groupBy(check.findings, ({ objects }) => objects[0]?.name)) {
    page.text(namespace ?? "", { indent: 2, colour: "bold" });
    for (const { code, objects } of findings) {
      const workloads = objects.slice(1).map(({ kind, name }) => `${kind} ${name}`);
      page.text(workloads.join(", "), { indent: 4, label: `${code}: ` });
    }
  }
}
