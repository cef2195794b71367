// Figures from Prometheus. Each feed is one query, so that all of an item's figures are of one moment.
import * as z from "zod";
import { groupBy } from "../../util/collections.ts";
import { list, measured, text, textMap } from "../fields.ts";
import type { Feed } from "./monitoring.ts";

const vector = z.object({
  status: z.literal("success"),
  data: z.object({
    resultType: z.literal("vector"),
    result: list(z.object({ metric: textMap(), value: z.tuple([z.number(), z.string()]) })),
  }),
});

function queryPath(query: string): string {
  return `/api/v1/query?${new URLSearchParams({ query })}`;
}

/** The value of each sample, as Prometheus writes it. */
export function queryFeed(input: string, query: string): Feed<string> {
  const reply = vector.transform(({ data }) => data.result.map(({ value }) => value[1]));
  return { input, path: queryPath(query), reply, item: z.string() };
}

/** `names` gives each text field its label, and `figures` each number its PromQL. Series that share the names are one item. */
function metricFeed<T>(
  input: string,
  item: z.ZodType<T>,
  names: Readonly<Record<string, string>>,
  figures: Readonly<Record<string, string>>,
): Feed<T> {
  const query = Object.entries(figures)
    .map(([figure, expression]) => `label_replace(${expression},"figure","${figure}","","")`)
    .join(" or ");
  const labels = Object.entries(names);
  const reply = vector.transform(({ data }) =>
    [...groupBy(data.result, ({ metric }) => labels.map(([, label]) => metric[label]).join("\n")).values()].map(
      (series): unknown =>
        Object.fromEntries([
          // A quantile of no observations is NaN.
          ...series
            .map(({ metric, value }) => [metric.figure, Number(value[1])])
            .filter(([, value]) => Number.isFinite(value)),
          ...labels.map(([field, label]) => [field, series[0].metric[label] ?? ""]),
        ]),
    ),
  );
  return { input, path: queryPath(query), reply: reply.pipe(z.array(item)), item };
}

const filesystem = z.object({
  node: z.string(),
  mountpoint: z.string(),
  device: z.string(),
  fstype: z.string(),
  capacityBytes: measured,
  availableBytes: measured,
  /** With the blocks that are reserved for root. */
  freeBytes: measured,
  inodes: measured,
  inodesFree: measured,
  /** Of the sample. Prometheus goes on answering with one that is up to five minutes old. */
  ageSeconds: measured,
});
/** One mount of a node, as node-exporter sees it. */
export type Filesystem = z.output<typeof filesystem>;

// Thanos also serves what users scrape, with their own namespace as a label, and they may choose any job name.
const mounts = `{job="node-exporter",namespace=~"openshift-monitoring|",mountpoint=~"/|/boot|/sysroot|/var|/var/lib|/var/lib/kubelet|/var/lib/containers(/storage)?"}`;
const perMount = (aggregate: string, expression: string): string =>
  `${aggregate} by(instance,mountpoint,device,fstype)(${expression})`;

export const filesystems = metricFeed(
  "node_filesystem metrics",
  filesystem,
  { node: "instance", mountpoint: "mountpoint", device: "device", fstype: "fstype" },
  {
    capacityBytes: perMount("max", `node_filesystem_size_bytes${mounts}`),
    availableBytes: perMount("min", `node_filesystem_avail_bytes${mounts}`),
    freeBytes: perMount("min", `node_filesystem_free_bytes${mounts}`),
    inodes: perMount("max", `node_filesystem_files${mounts}`),
    inodesFree: perMount("min", `node_filesystem_files_free${mounts}`),
    ageSeconds: perMount("min", `time()-timestamp(node_filesystem_avail_bytes${mounts})`),
    // Names a mount that the exporter could not measure, so that its parent is not taken for it.
    failed: perMount("max", `node_filesystem_device_error${mounts}`),
  },
);

const etcdMember = z.object({
  pod: text,
  instance: text,
  databaseBytes: measured,
  /** What would be left after defragmenting. */
  inUseBytes: measured,
  quotaBytes: measured,
  /** 99th percentiles. */
  fsyncSeconds: measured,
  commitSeconds: measured,
});
export type EtcdMemberMetrics = z.output<typeof etcdMember>;

const etcdJob = `{job="etcd",namespace=~"openshift-etcd|"}`;
/** As long as upstream's alerts look back and wait, together. */
export const syncWindowMinutes = 15;
const slowest = (histogram: string): string =>
  `histogram_quantile(0.99,sum by(pod,instance,le)(rate(${histogram}_bucket${etcdJob}[${syncWindowMinutes}m])))`;

export const etcdMetrics = metricFeed(
  "etcd metrics",
  etcdMember,
  { pod: "pod", instance: "instance" },
  {
    databaseBytes: `max by(pod,instance)(etcd_mvcc_db_total_size_in_bytes${etcdJob})`,
    inUseBytes: `max by(pod,instance)(etcd_mvcc_db_total_size_in_use_in_bytes${etcdJob})`,
    quotaBytes: `min by(pod,instance)(etcd_server_quota_backend_bytes${etcdJob})`,
    fsyncSeconds: slowest("etcd_disk_wal_fsync_duration_seconds"),
    commitSeconds: slowest("etcd_disk_backend_commit_duration_seconds"),
  },
);
