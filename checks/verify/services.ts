import page from "../../docs/checks/verify-services.md";
import { covers } from "../../src/cluster/reading.ts";
import { needs } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import { manual, ocOn } from "../../src/engine/fixes.ts";
import { serviceInputs, servicesIn } from "../../src/platform/inventory/services.ts";
import { availabilityInputs, workloadsIn } from "../../src/platform/inventory/workloads.ts";
import { count } from "../../src/util/wording.ts";
import { defineComparison, neededBefore, refAt, summaryOf } from "./define.ts";
import { type Fate, fateOf } from "./workloads.ts";

export const codes = {
  "verify-services/no-endpoints": code<{ endpointsBefore: number; workloads: string[] }>({
    symptomOf: ["workload-down"],
  }),
};
type Found = Observation<typeof codes>;

/** With these, the workload's own finding says all that there is to say. */
const excusing: readonly (Fate | undefined)[] = ["scaled-down", "deleted", "stopped", "starting", "already-down"];

export const servicesCheck = defineComparison({
  id: "verify-services",
  essential: true,
  page,
  inputs: [...serviceInputs, ...availabilityInputs],
  codes,
  run(inputs, { before, now }) {
    const present = workloadsIn(inputs, now);
    const services = servicesIn(inputs, present);
    const fate = (key: string): Fate | undefined => {
      const past = before.workloads.get(key);
      return past && fateOf(past, inputs, now);
    };
    const empty = [...services].filter(([, { endpoints }]) => endpoints === 0);
    const findings = empty.flatMap(([name, state]): Found[] => {
      const past = before.services.get(name);
      if (!past?.endpoints) return [];
      const wasIdle = (key: string): boolean => before.workloads.get(key)?.wanted === 0 && !present.get(key)?.wanted;
      const workloads = [...new Set([...past.workloads, ...state.workloads])].filter((key) => !wasIdle(key));
      if (workloads.length > 0 && workloads.every((key) => excusing.includes(fate(key)))) return [];
      const service = refAt("Service", name);
      return [
        {
          code: "verify-services/no-endpoints",
          severity: "blocker",
          objects: [service],
          message: `Service ${name} has no ready endpoint, and had ${past.endpoints} before.`,
          remedy: [manual("Compare its selector with its pods' labels", ocOn("describe", service))],
          evidence: { endpointsBefore: past.endpoints, workloads },
          links: { about: { workload: workloads } },
        },
      ];
    });

    // One that has endpoints has not lost them, and one that selects a known workload is judged with that.
    const isDoubted = empty.some(([name, { workloads }]) => {
      const wasRead = serviceInputs.every((id) => covers(before.read[id], refAt("Service", name).namespace));
      return (
        !wasRead &&
        (workloads.length === 0 || workloads.some((key) => present.get(key)?.ready || fate(key) === "unknown"))
      );
    });
    const gaps = serviceInputs.flatMap((id) => [...needs(inputs[id]), ...neededBefore(before, id, isDoubted)]);
    const among = count([...before.services.values()].filter(({ endpoints }) => endpoints).length, "Service");
    const whole = `${count(services.size - empty.length, "Service")} with endpoints; none lost them to a fault`;
    return { summary: summaryOf(findings, gaps, { whole, among, troubles: "without endpoints now" }), findings, gaps };
  },
});
