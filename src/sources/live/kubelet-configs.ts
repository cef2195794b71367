// The settings that are kept of `configz` come from a node's rendered config, so a large pool need not be asked node by node.
import { isDeepStrictEqual } from "node:util";
import type { KubeletConfig, KubeletStats } from "../../cluster/inputs/kubelet.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import { isDone, machineConfigNote, notReadyReasons } from "../../platform/nodes/nodes.ts";
import { cached } from "../../util/collections.ts";

type Answer = Promise<KubeletConfig | undefined>;

/** This many nodes of a config must give the same answer before it stands for any other. */
export const configsCompared = 10;

export class KubeletConfigs {
  readonly #answers = new Map<string, Answer[]>();

  /** `ask` reads the node's own. */
  async of(node: Node, stats: KubeletStats, ask: () => Answer): Answer {
    if (!isDone(node) || notReadyReasons(node).length > 0 || !isHalfFree(stats)) return ask();
    const kin = `${machineConfigNote(node, "currentConfig")} ${node.status.nodeInfo.kubeletVersion}`;
    const answers = cached(this.#answers, kin, () => []);
    if (answers.length < configsCompared) {
      answers.push(ask());
      return answers.at(-1);
    }
    const [first, ...others] = await Promise.all(answers);
    return first && others.every((other) => isDeepStrictEqual(other, first)) ? first : ask();
  }
}

/** A node may have been edited by hand. So wherever a threshold could decide, its own is read. */
function isHalfFree({ node: { fs, runtime } }: KubeletStats): boolean {
  const isHalf = (free = 0, all = Number.POSITIVE_INFINITY): boolean => 2 * free >= all;
  return [fs, runtime.imageFs].every(
    ({ availableBytes, capacityBytes, inodesFree, inodes }) =>
      isHalf(availableBytes, capacityBytes) && isHalf(inodesFree, inodes),
  );
}
