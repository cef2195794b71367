// The tests of the rows about nodes, pools and their configs.
import { generatedAnnotation } from "../../../cluster/inputs/machine-configs.ts";
import { osImageOverridden } from "../../../cluster/inputs/machines.ts";
import type { Node } from "../../../cluster/inputs/nodes.ts";
import type { Pool } from "../../../cluster/inputs/pools.ts";
import { controllerOf, findNamed, nameOf } from "../../../cluster/meta.ts";
import { isMaster } from "../../nodes/nodes.ts";
import { poolsThatWait } from "../hops.ts";
import type { Hazard, HazardInputs, Hop } from "./hazard.ts";
import { configNamesOf, hasNodes, nodesIn, runsLinux10 } from "./pool-configs.ts";

/** A config that names today's stock image is not marked as an override yet, and pins the pool all the same. */
export function osImageOverrides(inputs: HazardInputs): Hazard[] {
  const pinning = inputs.sourceConfigs.items
    .filter(({ metadata, spec }) => spec?.osImageURL && !(generatedAnnotation in metadata.annotations))
    .map(nameOf)
    .filter((name) => !/^00-(master|worker|arbiter)$/.test(name));
  return inputs.pools.items.flatMap((pool): Hazard[] => {
    const rendered = findNamed(inputs.machineConfigs.items, pool.spec.configuration.name);
    const configs = configNamesOf(pool, inputs).filter((name) => pinning.includes(name));
    const isPinned = configs.length > 0 || rendered?.metadata.annotations[osImageOverridden] === "true";
    return isPinned && hasNodes(pool, inputs) ? [{ type: "os-image", pool: nameOf(pool), configs }] : [];
  });
}

const cpuFlagLabel = "feature.node.kubernetes.io/cpu-cpuid.";

/** Only Node Feature Discovery shows CPU flags. */
export function oldCpus(pools: readonly Pool[], inputs: HazardInputs): Hazard[] {
  const lacksAvx2 = ({ metadata: { labels }, status }: Node): boolean =>
    status.nodeInfo.architecture === "amd64" &&
    Object.keys(labels).some((key) => key.startsWith(cpuFlagLabel)) &&
    !(`${cpuFlagLabel}AVX2` in labels);
  const nodes = pools.flatMap((pool) => nodesIn(pool, inputs));
  const [first, ...others] = nodes.filter((node) => lacksAvx2(node) && !runsLinux10(node)).map(nameOf);
  return first ? [{ type: "old-cpu", nodes: [first, ...others] }] : [];
}

export function unlabelledMasters({ nodes }: HazardInputs): Hazard[] {
  const label = "node-role.kubernetes.io/control-plane";
  const masters = nodes.items.filter(isMaster);
  const [first, ...others] = masters.filter(({ metadata }) => !(label in metadata.labels)).map(nameOf);
  const isOnNone = others.length + 1 === masters.length;
  return first ? [{ type: "master-label", nodes: [first, ...others], label, isOnNone }] : [];
}

/** The controller gives a ContainerRuntimeConfig a finalizer for each MachineConfig that it generates, by that name. */
export function lostConfigs({ machineConfigs, runtimeConfigs }: HazardInputs): Hazard[] {
  if (machineConfigs.shortfall || machineConfigs.items.length === 0) return [];
  const existing = new Set(machineConfigs.items.map(nameOf));
  return runtimeConfigs.items.flatMap(({ metadata }) =>
    metadata.finalizers.flatMap((finalizer, index): Hazard[] =>
      /^99-[^/]+$/.test(finalizer) && !existing.has(finalizer)
        ? [{ type: "lost-config", runtimeConfig: metadata.name, finalizer, index }]
        : [],
    ),
  );
}

export function ipsecWithPausedPools({ pods, pools, nodes }: HazardInputs, { pausesWorkers }: Hop): Hazard[] {
  const hasIpsec = pods.items.some(
    (pod) => pod.metadata.namespace === "openshift-ovn-kubernetes" && controllerOf(pod)?.name.startsWith("ovn-ipsec"),
  );
  const [first, ...others] = poolsThatWait(pools.items, nodes.items)
    .filter(({ spec }) => spec.paused || pausesWorkers)
    .map(nameOf);
  return hasIpsec && first ? [{ type: "ipsec-paused", pools: [first, ...others] }] : [];
}
