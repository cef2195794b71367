import page from "../../docs/checks/verify-health-checks.md";
import { type HealthCheck, healthCheckPause } from "../../src/cluster/inputs/machines.ts";
import { qualifiedName } from "../../src/cluster/meta.ts";
import { needs, ref } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import { isPaused } from "../../src/platform/inventory/inventory.ts";
import { count } from "../../src/util/wording.ts";
import { defineVerifyCheck, summaryOf } from "./define.ts";

const codes = { "verify-health-checks/paused": code<{ since: string | null }>() };
type Found = Observation<typeof codes>;

/** A pause that is this much older than the update was not made for it. */
const windowLeadMs = 7 * 24 * 3_600_000;

export const healthChecksCheck = defineVerifyCheck({
  id: "verify-health-checks",
  essential: true,
  page,
  inputs: ["machineHealthChecks", "clusterVersion"],
  codes,
  run({ machineHealthChecks, clusterVersion }, { before, topology }) {
    if (topology === "External")
      return { skipped: "does not apply: a hosted cluster's machines are managed elsewhere" };
    const began = Date.parse(clusterVersion.items[0]?.status.history[0]?.startedTime ?? "");
    const findings = machineHealthChecks.items.filter(isPaused).map((check): Found => {
      const since = pausedAt(check);
      const name = qualifiedName(check);
      const wasPaused = before?.pausedHealthChecks.has(name) ?? false;
      // The state before is often saved after the pausing, so a date is the better witness.
      const isOld = since ? Date.parse(since) < Math.min(began, before?.observedAt ?? began) - windowLeadMs : wasPaused;
      const state = isOld ? `paused, as it was ${since ? `on ${since.slice(0, 10)}` : "before"}` : "still paused";
      const object = ref("MachineHealthCheck", check);
      const resource = "machinehealthchecks.machine.openshift.io";
      const seen = check.metadata.annotations[healthCheckPause] ?? "";
      return {
        code: "verify-health-checks/paused",
        severity: isOld ? "note" : "blocker",
        objects: [object],
        message: `MachineHealthCheck ${name} is ${state}, so it replaces no failed machine.`,
        remedy: [
          {
            title: "Unpause it",
            risk: "manual",
            changes: [{ object, resource, path: ["metadata", "annotations", healthCheckPause], seen, wanted: null }],
            stays: true,
          },
        ],
        evidence: { since: since ?? null },
        ...(isOld && { reminder: true }),
      };
    });
    // Their controller acts in no other namespace.
    const gaps = needs(machineHealthChecks, ["openshift-machine-api"]);
    const among = count(machineHealthChecks.items.length, "MachineHealthCheck");
    const whole = `${among}, none paused for the update`;
    return { summary: summaryOf(findings, gaps, { whole, among, troubles: "still paused" }), findings, gaps };
  },
});

/** At the latest: it is when the annotation's writer last changed anything. `oc get` leaves this out. */
function pausedAt({ metadata }: HealthCheck): string | undefined {
  const writer = metadata.managedFields.find(
    ({ fieldsV1 }) => fieldsV1["f:metadata"]["f:annotations"][`f:${healthCheckPause}`],
  );
  return writer?.time || undefined;
}
