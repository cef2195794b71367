// Where a kubelet reports DiskPressure.
import type { TextMap } from "../../cluster/fields.ts";
import type { FilesystemStats, KubeletConfig, KubeletStats } from "../../cluster/inputs/kubelet.ts";
import { parseQuantity } from "../workloads/quantity.ts";

const defaultThresholds: TextMap = {
  "nodefs.available": "10%",
  "nodefs.inodesFree": "5%",
  "imagefs.available": "15%",
  "imagefs.inodesFree": "5%",
};

export interface Gauge {
  capacity: number;
  available: number;
  /** Pressure begins when less than this is available. */
  threshold: number;
}

export interface Disk {
  /** `shared` holds both the kubelet's files and the images. */
  mount: "shared" | "nodefs" | "imagefs";
  /** Absent when the kubelet did not measure it. */
  bytes?: Gauge;
  inodes?: Gauge;
}

export function headroom({ available, threshold }: Gauge): number {
  return available - threshold;
}

/** Without a config, the kubelet's defaults are used. */
export function disksOf({ node }: KubeletStats, config: KubeletConfig | undefined): Disk[] {
  const { fs, runtime } = node;
  const thresholds = thresholdSets(config);
  const disk = (mount: Disk["mount"], signals: string[], samples: FilesystemStats[]): Disk => {
    const settings = (signal: string): string[] =>
      thresholds.flatMap((set) => signals.flatMap((name) => set[`${name}.${signal}`] ?? []));
    return {
      mount,
      bytes: gauge(
        samples[0]?.capacityBytes,
        samples.map((sample) => sample.availableBytes),
        settings("available"),
      ),
      inodes: gauge(
        samples[0]?.inodes,
        samples.map((sample) => sample.inodesFree),
        settings("inodesFree"),
      ),
    };
  };
  return isSameFilesystem(fs, runtime.imageFs)
    ? [disk("shared", ["nodefs", "imagefs"], [fs, runtime.imageFs])]
    : [disk("nodefs", ["nodefs"], [fs]), disk("imagefs", ["imagefs"], [runtime.imageFs])];
}

/** The stats name no device. The two are sampled seconds apart, so their free space may differ a little. */
function isSameFilesystem(a: FilesystemStats, b: FilesystemStats): boolean {
  if (!a.capacityBytes || a.capacityBytes !== b.capacityBytes) return false;
  return Math.abs((a.availableBytes ?? 0) - (b.availableBytes ?? 0)) <= a.capacityBytes * 0.02;
}

function thresholdSets(config: KubeletConfig | undefined): TextMap[] {
  if (!config) return [defaultThresholds];
  const { evictionHard = defaultThresholds, evictionSoft, mergeDefaultEvictionSettings } = config.kubeletconfig;
  // A soft threshold raises the condition at once; only the evictions wait for its grace period.
  return [mergeDefaultEvictionSettings ? { ...defaultThresholds, ...evictionHard } : evictionHard, evictionSoft];
}

function gauge(capacity: number | undefined, samples: (number | undefined)[], settings: string[]): Gauge | undefined {
  if (capacity === undefined) return undefined;
  const available = Math.min(...samples.map((sample) => sample ?? Number.NaN));
  const threshold = Math.max(0, ...settings.map((setting) => thresholdAmount(setting, capacity)));
  return Number.isNaN(available + threshold) ? undefined : { capacity, available, threshold };
}

function thresholdAmount(setting: string, capacity: number): number {
  // The kubelet reads 100% as "switched off".
  if (setting === "100%") return 0;
  return setting.endsWith("%") ? Math.floor((capacity * Number(setting.slice(0, -1))) / 100) : parseQuantity(setting);
}
