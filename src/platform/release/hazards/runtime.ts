// Which setting decides a pool's container runtime.
import { crioDropIns, runtimeIn } from "../../../cluster/inputs/machine-configs.ts";
import type { Pool } from "../../../cluster/inputs/pools.ts";
import { findNamed, nameOf } from "../../../cluster/meta.ts";
import { groupBy } from "../../../util/collections.ts";
import { isDeferred } from "../../nodes/pools.ts";
import { isEmptySelector, selects } from "../../workloads/selectors.ts";
import type { Hazard, HazardInputs, Setting } from "./hazard.ts";
import { configNamesOf, hasNodes, nodesIn, runsLinux10 } from "./pool-configs.ts";

/** The operator's own, which every release writes anew. */
const stockConfig = /^01-[\w-]+-container-runtime$/;
/** 4.17 makes these, so that an updated cluster keeps runc. */
const keepsRunc = /^00-override-(.+)-generated-crio-default-container-runtime$/;
const generatedDropIn = `${crioDropIns}01-ctrcfg-defaultRuntime`;

interface DropIn {
  path: string;
  runtime: string | undefined;
  setting: Setting;
}

/** Each stands in for the MachineConfig that is generated from it, as that is not the place to change it. */
function requestedRuntimes(pool: Pool, names: readonly string[], inputs: HazardInputs): Map<string, DropIn> {
  const requests = inputs.runtimeConfigs.items.flatMap(({ metadata, spec }): [string, DropIn][] => {
    const runtime = spec.containerRuntimeConfig.defaultRuntime;
    const selector = spec.machineConfigPoolSelector;
    const isSelected = !isEmptySelector(selector) && selects(selector, pool.metadata.labels);
    const generated = metadata.finalizers.findLast((name) => names.includes(name));
    if (!runtime || !(generated || isSelected)) return [];
    const setting = { kind: "ContainerRuntimeConfig", name: metadata.name } as const;
    const name = generated ?? `99-${nameOf(pool)}-generated-containerruntime`;
    return [[name, { path: generatedDropIn, runtime, setting }]];
  });
  return new Map(requests);
}

function dropInsOf(name: string, { sourceConfigs }: HazardInputs): DropIn[] {
  if (stockConfig.test(name)) return [];
  const setting = { kind: "MachineConfig", name } as const;
  const files = findNamed(sourceConfigs.items, name)?.spec?.config.storage.files ?? [];
  if (files.length === 0 && keepsRunc.test(name)) return [{ path: generatedDropIn, runtime: "runc", setting }];
  return files.map(({ path, contents }) => ({ path, runtime: runtimeIn(contents), setting }));
}

/** A later MachineConfig replaces a file, and CRI-O obeys the last file that sets the runtime. */
function decidingDropIn(pool: Pool, inputs: HazardInputs): DropIn | undefined {
  const names = configNamesOf(pool, inputs);
  const requested = requestedRuntimes(pool, names, inputs);
  const written = [...new Set([...names, ...requested.keys()])].flatMap(
    (name) => requested.get(name) ?? dropInsOf(name, inputs),
  );
  return [...new Map(written.map((dropIn) => [dropIn.path, dropIn])).values()]
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .findLast(({ runtime }) => runtime);
}

/** Of pools whose next OS has no runc. `migrates` are the pools whose override from 4.17 the target may remove. */
export function runcPools(
  pools: readonly Pool[],
  inputs: HazardInputs,
  { migrates }: { migrates: readonly string[] },
): Hazard[] {
  const affected = pools.flatMap((pool) => {
    const dropIn = decidingDropIn(pool, inputs);
    if (dropIn?.runtime !== "runc" || !hasNodes(pool, inputs)) return [];
    const nodes = nodesIn(pool, inputs);
    return nodes.length > 0 && nodes.every(runsLinux10) ? [] : [{ pool, setting: dropIn.setting }];
  });
  return [...groupBy(affected, ({ setting }) => `${setting.kind}/${setting.name}`).values()].map((group) => {
    const [{ setting }] = group;
    const isMigrated = migrates.includes(keepsRunc.exec(setting.name)?.[1] ?? "");
    const isPaused = group.every(({ pool }) => isDeferred(pool));
    const mayEscape = isMigrated ? "migrated" : isPaused ? "paused" : undefined;
    return { type: "runc", setting, pools: group.map(({ pool }) => nameOf(pool)), mayEscape };
  });
}
