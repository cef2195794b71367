import type { KubeObject } from "../../lab/lab.ts";
import { startGuards } from "../../lab/stand-ins/guards.ts";
import { hasEnded, nodePath } from "../../lab/stand-ins/kinds.ts";
import type { ClusterView } from "../../lab/stand-ins/view.ts";
import { nodeObject, poolObject } from "./generator/machines.ts";
import { platformObjects } from "./generator/platform.ts";
import type { Drift, Scenario } from "./generator/scenario.ts";

/** Builds the scenario's cluster. The real scheduler places every pod, so a seed does not fix where they land. */
export async function populate(view: ClusterView, scenario: Scenario, settle: () => Promise<void>): Promise<void> {
  const { lab } = view;
  const { layout, foundations, guards, stages, drifts, latecomers, interruptAt } = scenario;
  const isClaim = ({ kind }: KubeObject) => kind === "PersistentVolumeClaim";
  await lab.apply([
    ...layout.machines.map(nodeObject),
    ...layout.pools.map(poolObject),
    ...foundations.filter((object) => !isClaim(object)),
  ]);
  await settle();
  await lab.apply([...foundations.filter(isClaim), ...platformObjects(layout, interruptAt !== undefined)]);
  startGuards(view, guards);
  for (const claim of foundations.filter(isClaim)) {
    await lab.waitFor("a claim to be bound", async () => {
      return (await lab.get<{ status: { phase: string } }>(claim)).status.phase === "Bound";
    });
  }

  for (const { objects, startOn } of stages) {
    if (await cordonAllBut(view, startOn)) await settle();
    await lab.apply(objects);
    await settle();
  }
  await cordonAllBut(view, undefined);
  for (const drift of drifts) await view.life.insist(() => applyDrift(view, drift));
  if (latecomers.length > 0) {
    await settle();
    await lab.apply(latecomers);
  }
}

/** Says whether anything changed. Only nodes that take ordinary pods need a cordon. */
async function cordonAllBut(view: ClusterView, open: string[] | undefined): Promise<boolean> {
  const flipped = view.nodes.all().filter(({ metadata: { name, labels = {} }, spec }) => {
    const isClosed = open !== undefined && !open.includes(name) && "node-role.kubernetes.io/worker" in labels;
    return isClosed !== Boolean(spec.unschedulable);
  });
  await Promise.all(
    flipped.map(({ metadata, spec }) =>
      view.nodes.write("PATCH", nodePath(metadata.name), { spec: { unschedulable: !spec.unschedulable } }),
    ),
  );
  return flipped.length > 0;
}

async function applyDrift(view: ClusterView, { node, dropLabel, addTaint, sparePods }: Drift): Promise<void> {
  const patch = (body: object, suffix = "") => view.nodes.write("PATCH", nodePath(node) + suffix, body);
  if (dropLabel) await patch({ metadata: { labels: { [dropLabel]: null } } });
  if (addTaint) {
    const { metadata, spec } = view.nodes.named(node) ?? {};
    const taints = [...(spec?.taints ?? []), addTaint];
    await patch({ metadata: { resourceVersion: metadata?.resourceVersion }, spec: { taints } });
  }
  if (sparePods !== undefined) {
    const running = view.pods.all().filter((pod) => pod.spec.nodeName === node && !hasEnded(pod)).length;
    const limit = { pods: String(Math.max(1, running + sparePods)) };
    await patch({ status: { capacity: limit, allocatable: limit } }, "/status");
  }
}
