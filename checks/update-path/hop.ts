import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, ref } from "../../src/engine/check.ts";
import type { Target } from "../../src/platform/release/target.ts";
import type { Found } from "./codes.ts";

/** The update that the cluster would start next, and what it is judged by. */
export interface Hop extends Pick<Inputs, "operators" | "adminGates" | "adminAcks" | "releaseMetadata"> {
  version: ClusterVersion;
  target: Target;
  context: Context;
}

type WithoutObjects<Finding> = Finding extends Found ? Omit<Finding, "objects"> : never;

/** Most of this check's findings are about ClusterVersion alone. */
export function onVersion(version: ClusterVersion, finding: WithoutObjects<Found>): Found[] {
  return [{ ...finding, objects: [ref("ClusterVersion", version)] }];
}
