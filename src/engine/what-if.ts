import type { Pool } from "../cluster/inputs/pools.ts";
import { nameOf } from "../cluster/meta.ts";
import { covers } from "../cluster/reading.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import { UserError } from "../util/errors.ts";

/** The inputs as they would be with these changes to some pools, which `flag` names. */
export function withPoolSpecs(inputs: Inputs, flag: string, specs: ReadonlyMap<string, Partial<Pool["spec"]>>): Inputs {
  const { pools } = inputs;
  if (specs.size === 0) return inputs;
  const names = pools.items.map(nameOf);
  const stranger = [...specs.keys()].find((name) => !names.includes(name));
  if (stranger !== undefined && covers(pools))
    throw new UserError(`${flag}: there is no pool "${stranger}". The pools are: ${names.join(", ") || "none"}.`);
  const items = pools.items.map((pool) => ({ ...pool, spec: { ...pool.spec, ...specs.get(nameOf(pool)) } }));
  return { ...inputs, pools: { ...pools, items } };
}
