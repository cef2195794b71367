import type { ClusterVersion } from "../../../cluster/inputs/cluster-version.ts";
import type { Node } from "../../../cluster/inputs/nodes.ts";
import { conditionAt } from "../../../cluster/meta.ts";
import { architecturesOf } from "../../nodes/nodes.ts";
import { architectureIn } from "../release-accepted.ts";

/** The update service's `arch`. Nodes of one kind may still run a multi-architecture release. */
export function graphArchitecture(clusterVersion: ClusterVersion, nodes: readonly Node[]): string {
  const accepted = conditionAt(clusterVersion, "ReleaseAccepted", "True");
  const [first = "amd64", second] = architecturesOf(nodes);
  return (accepted && architectureIn(accepted)) || (second ? "multi" : first);
}
