// A node's disks as node-exporter reports them, put in the kubelet's terms.
import type { FilesystemStats, KubeletConfig, KubeletStats } from "../../cluster/inputs/kubelet.ts";
import type { KubeletConfigRequest } from "../../cluster/inputs/kubelet-configs.ts";
import type { Filesystem } from "../../cluster/inputs/metrics.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import type { Pool } from "../../cluster/inputs/pools.ts";
import { nameOf } from "../../cluster/meta.ts";
import { parseQuantity } from "../workloads/quantity.ts";
import { isEmptySelector, selects } from "../workloads/selectors.ts";

/** Four scrapes at the slowest stock interval. */
const freshSeconds = 120;
/** What OpenShift keeps back from allocatable storage, unless a KubeletConfig says otherwise. */
const stockReservedBytes = 2 ** 30;

export const kubeletRoot = "/var/lib/kubelet";

export interface Mount extends Filesystem {
  capacityBytes: number;
  availableBytes: number;
}

/** The mount that holds a path. Undefined if it was not measured just now: its parent says nothing of it. */
export function mountOf(filesystems: readonly Filesystem[], path: string): Mount | undefined {
  const [mount] = filesystems
    .filter(({ mountpoint }) => mountpoint === "/" || `${path}/`.startsWith(`${mountpoint}/`))
    .sort((a, b) => b.mountpoint.length - a.mountpoint.length || (a.availableBytes ?? -1) - (b.availableBytes ?? -1));
  // From 4.19 the root is a read-only image of a few MB, and always full.
  if (!mount || /^(overlay|composefs|erofs)$/.test(mount.fstype)) return undefined;
  const { capacityBytes, availableBytes, ageSeconds = Number.POSITIVE_INFINITY } = mount;
  if (!capacityBytes || availableBytes === undefined || ageSeconds > freshSeconds) return undefined;
  return { ...mount, capacityBytes, availableBytes };
}

/** What the kubelet would have said, less what its pods and images use. */
export function exportedStats(node: Node, filesystems: readonly Filesystem[]): KubeletStats | undefined {
  const [root, images] = [mountOf(filesystems, kubeletRoot), mountOf(filesystems, "/var/lib/containers/storage")];
  if (!root || !images) return undefined;
  const stats = ({ capacityBytes, availableBytes, inodes, inodesFree }: Mount): FilesystemStats => ({
    time: "",
    capacityBytes,
    availableBytes,
    inodes,
    inodesFree,
    usedBytes: undefined,
    inodesUsed: undefined,
  });
  return { node: { nodeName: nameOf(node), fs: stats(root), runtime: { imageFs: stats(images) } }, pods: [] };
}

/** The machine-config operator renders each KubeletConfig as a MachineConfig of this name. */
export function hasKubeletConfig(pool: Pool): boolean {
  return pool.spec.configuration.source.some(({ name }) => /^99-.*-kubelet(-\d+)?$/.test(name));
}

/**
 * Every set of eviction settings that the node may be running with; undefined is the kubelet's defaults. Of several
 * KubeletConfigs only one takes effect, and a custom pool inherits the workers'.
 */
export function possibleConfigs(
  node: Node,
  pool: Pool | undefined,
  pools: readonly Pool[],
  requests: readonly KubeletConfigRequest[],
): (KubeletConfig | undefined)[] {
  const selecting = (some: readonly Pool[]): KubeletConfigRequest[] =>
    requests.filter(
      ({ spec: { machineConfigPoolSelector: selector } }) =>
        !isEmptySelector(selector) && some.some(({ metadata }) => selects(selector, metadata.labels)),
    );
  const own = pool ? selecting([pool]) : [];
  const inherits = pool && !["master", "arbiter"].includes(nameOf(pool));
  const inherited = selecting(inherits ? pools.filter((other) => nameOf(other) === "worker") : []);
  const settings = (pool ? [...new Set([...own, ...inherited])] : requests).map(({ spec }) => spec.kubeletConfig);
  const configs = settings.map((kubeletconfig) => ({ kubeletconfig }));
  return [...(own.length > 0 ? [] : [undefined]), ...configs, ...configShownBy(node, settings)];
}

/** Allocatable storage is capacity less the reserve and the hard threshold, so that shows there however it was set. */
function configShownBy(
  { status }: Node,
  settings: readonly KubeletConfigRequest["spec"]["kubeletConfig"][],
): KubeletConfig[] {
  const storage = (amounts: Node["status"]["allocatable"], otherwise: number): number =>
    amounts["ephemeral-storage"] ? parseQuantity(amounts["ephemeral-storage"]) : otherwise;
  const reserves = settings.map(
    ({ systemReserved, kubeReserved }) => storage(systemReserved, stockReservedBytes) + storage(kubeReserved, 0),
  );
  const withheld = storage(status.capacity, Number.NaN) - storage(status.allocatable, Number.NaN);
  const threshold = withheld - Math.max(stockReservedBytes, ...reserves);
  if (!(threshold > 0)) return [];
  const evictionHard = { "nodefs.available": String(threshold) };
  return [{ kubeletconfig: { evictionHard, evictionSoft: {}, mergeDefaultEvictionSettings: false } }];
}
