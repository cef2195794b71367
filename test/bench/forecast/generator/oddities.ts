import type { Scenario } from "./scenario.ts";
import type { Theme } from "./tenant.ts";
import { podObject } from "./workloads.ts";

/** Each pool's nodes joined in the same second, as an installer's can. */
export function tieAges({ layout: { machines }, rules }: Scenario): void {
  for (const machine of machines)
    machine.ageDays = (machines.find(({ pool }) => pool === machine.pool) ?? machine).ageDays;
  rules[""]?.push("cluster: tied nodes");
}

/** A finished pod, with or without a finalizer that nothing will remove. */
export const addFinishedPod: Theme = (tenant) => {
  const { random, namespace, hosts, scenario } = tenant;
  const finalizers = tenant.variant("finished pod", { finalizer: ["lab.test/keep"], "no finalizer": undefined });
  const template = { name: "report", pod: { nodeName: hosts[0].name, restartPolicy: "Never" } };
  const status = { phase: random.pick(["Succeeded", "Failed"]) };
  scenario.latecomers.push({ ...podObject(namespace, "report", template, { finalizers }), status });
};
