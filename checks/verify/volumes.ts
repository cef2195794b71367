import page from "../../docs/checks/verify-volumes.md";
import { nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import { covers } from "../../src/cluster/reading.ts";
import { needs, wantsField } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import { manual, ocOn } from "../../src/engine/fixes.ts";
import { claimUsersIn, type PastClaim } from "../../src/platform/inventory/inventory.ts";
import { availabilityInputs, type Workload, workloadsIn } from "../../src/platform/inventory/workloads.ts";
import { count, listOf } from "../../src/util/wording.ts";
import { defineComparison, neededBefore, neededIf, refAt, summaryOf } from "./define.ts";

type Evidence = { volume: string };
const codes = {
  "verify-volumes/broken": code<Evidence>({ shows: ["volume-lost"] }),
  "verify-volumes/gone": code<Evidence>({ shows: ["volume-lost"] }),
  "verify-volumes/replaced": code<Evidence>(),
};
type Found = Observation<typeof codes>;

export const volumesCheck = defineComparison({
  id: "verify-volumes",
  essential: true,
  page,
  inputs: ["pvcs", "volumes", ...availabilityInputs],
  codes,
  run(inputs, { before, now }) {
    const { pvcs, volumes } = inputs;
    const workloads = workloadsIn(inputs, now);
    const users = claimUsersIn(workloads);
    const claims = new Map(pvcs.items.map((pvc) => [qualifiedName(pvc), pvc]));
    const phases = new Map(volumes.items.map((volume) => [nameOf(volume), volume.status.phase]));

    function faultOf(phase: string, { volume, hadVolume }: PastClaim): string | undefined {
      if (!["Bound", ""].includes(phase)) return `is ${phase}`;
      if (phases.get(volume) === "Failed") return `its volume ${volume} is Failed`;
      return hadVolume && covers(volumes) && !phases.has(volume) ? `its volume ${volume} is gone` : undefined;
    }

    const findings = [...before.claims].flatMap(([name, past]): Found[] => {
      const claim = refAt("PersistentVolumeClaim", name);
      const found = (kind: "broken" | "gone" | "replaced", severity: Found["severity"], message: string): Found[] => {
        const isPast = kind !== "broken";
        const look = ocOn("describe", isPast ? { kind: "PersistentVolume", name: past.volume } : claim);
        const remedy = [manual(isPast ? "See whether its data was retained" : "Find out why", look)];
        const [evidence, links] = [{ volume: past.volume }, { about: { volume: [name] } }];
        return [{ code: `verify-volumes/${kind}`, severity, objects: [claim], message, remedy, evidence, links }];
      };
      const present = claims.get(name);
      if (!present) {
        if (!covers(pvcs, claim.namespace)) return [];
        const mounting = users.get(name);
        if (mounting)
          return found("gone", "blocker", `PVC ${name} is gone, and ${listOf(mounting, 3)} still needs it.`);
        const left = past.users.filter((key) => standsAsBefore(workloads.get(key), before.workloads.get(key)?.wanted));
        return left.length > 0
          ? found("gone", "warning", `PVC ${name} is gone, although ${listOf(left, 3)}, which used it, is not.`)
          : found("gone", "note", `PVC ${name} has been deleted, and nothing needs it.`);
      }
      const { volumeName } = present.spec;
      if (volumeName && volumeName !== past.volume && present.status.phase !== "Lost")
        return found(
          "replaced",
          "warning",
          `PVC ${name} is bound to ${volumeName}, and its data was on ${past.volume}.`,
        );
      const fault = faultOf(present.status.phase, past);
      return fault
        ? found("broken", "blocker", `PVC ${name} was bound, and now ${fault.replace(/^is/, "it is")}.`)
        : [];
    });

    const hasClaims = before.claims.size > 0;
    const gaps = [
      ...neededIf(hasClaims, pvcs),
      ...(hasClaims ? [...needs(volumes), ...wantsField(pvcs, "status.phase")] : []),
      ...neededBefore(before, "pvcs"),
    ];
    const among = count(before.claims.size, "PVC");
    const whole = `${count(before.claims.size - findings.length, "PVC")} bound, as before`;
    return { summary: summaryOf(findings, gaps, { whole, among, troubles: "broken or gone" }), findings, gaps };
  },
});

/** A workload that was deleted or scaled down may well have taken its PVCs along. */
function standsAsBefore(workload: Workload | undefined, wantedBefore = 0): boolean {
  return workload !== undefined && (workload.wanted ?? 0) >= wantedBefore;
}
