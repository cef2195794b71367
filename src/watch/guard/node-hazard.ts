import type { Node } from "../../cluster/inputs/nodes.ts";
import type { HazardKind } from "../../cluster/pause-record.ts";
import type { Hazard } from "./policy.ts";

/** `what` follows the node's name in a sentence. */
export function hazardOn({ metadata: { name, uid } }: Node, hazard: HazardKind, what: string): Hazard {
  return { hazard, node: name, nodeUid: uid || undefined, message: `${name} ${what}.` };
}
