import page from "../../docs/checks/disk.md";
import { type Kubelet, kubeletInput } from "../../src/cluster/inputs/kubelet.ts";
import type { Filesystem } from "../../src/cluster/inputs/metrics.ts";
import type { Node } from "../../src/cluster/inputs/nodes.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import type { Reading, Shortfall } from "../../src/cluster/reading.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, defineCheck, needs, needsSome, ref, unknown } from "../../src/engine/check.ts";
import type { RawGap } from "../../src/engine/fixes.ts";
import { manual } from "../../src/engine/fixes.ts";
import { exportedStats, hasKubeletConfig, possibleConfigs } from "../../src/platform/disk/exported-disks.ts";
import type { Range } from "../../src/platform/disk/need.ts";
import { sizedNeeds } from "../../src/platform/disk/release-needs.ts";
import { assessDisks, type DiskAssessment } from "../../src/platform/disk/room.ts";
import { isInFlight, machineConfigNote } from "../../src/platform/nodes/nodes.ts";
import { type PendingNode, pendingNodes } from "../../src/platform/nodes/rollout.ts";
import { byRunning, oc } from "../../src/platform/oc.ts";
import type { Gap } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { count, excerpt, listOf, size } from "../../src/util/wording.ts";
import { codes, type Found } from "./codes.ts";
import { areOsPartitionsMeasured, fullSysroot, tightBoot } from "./os-partitions.ts";

const diskInputs = [
  "nodes",
  "kubelets",
  "pods",
  "pools",
  "operators",
  "releaseSizes",
  "filesystems",
  "kubeletConfigs",
] as const;

export const diskCheck = defineCheck({
  id: "disk",
  essential: true,
  page,
  inputs: diskInputs,
  codes,
  run(inputs, context) {
    const { nodes, pods } = inputs;
    const { topology } = context;
    if (nodes.items.length === 0) return unknown("no nodes were read", needsSome(nodes));
    const results = assessNodes(inputs, context);
    // A hosted cluster usually replaces its nodes with empty ones.
    const isCapped = ({ deferred }: NodeResult): boolean => deferred || topology === "External";
    // A node in flight may have staged its OS already, and then holds two.
    const waiting = results.filter(({ node }) => !isInFlight(node));
    const findings = [
      ...results.flatMap((result) => result.disks.map((disk) => shortage(result, disk, isCapped(result)))),
      ...waiting.flatMap((own) => [
        tightBoot(own.node, own.filesystems),
        fullSysroot(own.node, own.filesystems, isCapped(own)),
      ]),
    ].filter((finding) => finding !== undefined);
    // Only a pool that has a KubeletConfig, or that was not read, may have thresholds of its own.
    const needsConfigs = results.some(
      ({ isExported, pool }) => isExported && (pool ? hasKubeletConfig(pool) : topology !== "External"),
    );
    const undecided = results.filter(({ disks }) => disks.some((disk) => disk.dependsOnReclaim));
    return {
      summary: summarise(results, findings),
      findings: [...findings, ...nodes.items.map(failedStaging)],
      gaps: [
        ...needsSome(nodes),
        ...kubeletGaps(results),
        ...reclaimGaps(undecided, needs(pods), nodes.input),
        ...(needsConfigs ? needs(inputs.kubeletConfigs) : []),
        ...prometheusGaps(waiting, inputs.filesystems),
      ],
    };
  },
});

interface NodeResult extends PendingNode {
  kubelet: Kubelet;
  filesystems: readonly Filesystem[];
  disks: DiskAssessment[];
  /** The kubelet gave no stats, and `disks` come from Prometheus. */
  isExported: boolean;
}

/** The disks of each node that the update has yet to reach. The HTML report draws them. */
export function assessNodes(inputs: Pick<Inputs, (typeof diskInputs)[number]>, context: Context): NodeResult[] {
  const { nodes, kubelets, pods, releaseSizes } = inputs;
  const podsByNode = groupBy(pods.items, (pod) => pod.spec.nodeName);
  const kubeletsByNode = new Map(kubelets.items.map((kubelet) => [kubelet.node, kubelet]));
  const filesystemsByNode = groupBy(inputs.filesystems.items, ({ node }) => node);
  const allPods = pods.shortfall ? undefined : pods.items;
  const diskNeeds = sizedNeeds(context.settings.diskNeeds, releaseSizes.items[0], nodes.items, allPods);
  return pendingNodes(inputs, context).map((waiting) => {
    const name = nameOf(waiting.node);
    const kubelet = kubeletsByNode.get(name) ?? { node: name };
    const ownPods = allPods && (podsByNode.get(name) ?? []);
    const assess = (figures: Kubelet): DiskAssessment[] =>
      assessDisks(waiting.node, figures, ownPods, diskNeeds, context.update.target?.startedAt);
    const filesystems = filesystemsByNode.get(name) ?? [];
    const stats = kubelet.stats ? undefined : exportedStats(waiting.node, filesystems);
    if (!stats) return { ...waiting, kubelet, filesystems, disks: assess(kubelet), isExported: false };
    const configs = possibleConfigs(waiting.node, waiting.pool, inputs.pools.items, inputs.kubeletConfigs.items);
    const disks = tightest(configs.flatMap((config) => assess({ node: name, stats, config })));
    return { ...waiting, kubelet, filesystems, disks, isExported: true };
  });
}

/** Of several assessments of one disk, that with the highest eviction threshold. */
function tightest(disks: readonly DiskAssessment[]): DiskAssessment[] {
  return [...groupBy(disks, ({ mount, unit }) => `${mount} ${unit}`).values()].map((same) =>
    same.reduce((least, disk) => (disk.headroom < least.headroom ? disk : least)),
  );
}

function summarise(results: readonly NodeResult[], findings: readonly Found[]): string {
  const of = (amount: number): string => `${amount} of ${count(results.length, "node")}`;
  const having = (...wanted: Found["code"][]): number =>
    new Set(findings.filter(({ code }) => wanted.includes(code)).map(({ objects }) => objects[0].name)).size;
  const short = having("disk/past-eviction-line", "disk/no-room", "disk/sysroot-full");
  const tight = having("disk/tight", "disk/boot-tight");
  const source = results.some(({ isExported }) => isExported) ? ", by Prometheus" : "";
  const unmeasured = results.filter(({ disks }) => disks.length === 0).length;
  if (results.length === 0) return "no node is left to update";
  if (short > 0) return `${of(short)} ${short === 1 ? "lacks" : "lack"} room${source}`;
  if (tight > 0) return `${of(tight)} may lack room${source}`;
  if (unmeasured > 0) return `no disk stats for ${of(unmeasured)}`;
  const least = Math.min(
    ...results.flatMap(({ disks }) => disks.filter(({ unit }) => unit === "bytes").map(({ headroom }) => headroom)),
  );
  return `room on ${count(results.length, "node")}${source}; the tightest has ${size(least)} above its eviction threshold`;
}

function shortage({ node, pool, kubelet }: NodeResult, disk: DiskAssessment, capped: boolean): Found | undefined {
  const { fit, unit, mount, headroom, reclaimable, need, gauge } = disk;
  if (fit === "yes") return undefined;
  const name = nameOf(node);
  const amount = (value: number): string =>
    unit === "bytes" ? size(value) : `${Math.round(value).toLocaleString("en")} inodes`;
  const where = mount === "shared" ? name : `The ${mount === "imagefs" ? "image" : "root"} filesystem of ${name}`;
  const between = ({ low, high }: Range): string => [...new Set([amount(low), amount(high)])].join(" to ");
  const needed = `${need.low === need.high ? "about " : ""}${between(need)}`;
  const collectable = reclaimable ? `, and image collection could free ${between(reclaimable)}` : "";
  const position = headroom < 0 ? `is ${amount(-headroom)} past` : `has ${amount(headroom)} above`;
  const figures = `${where} ${position} its eviction threshold${collectable}; the update needs ${needed}.`;
  const stall = `${pool ? `the ${nameOf(pool)} pool` : "its rollout"} would wait for ever with no error`;
  const heaviest = [...(kubelet.stats?.pods ?? [])]
    .map(({ podRef, "ephemeral-storage": { usedBytes } }) => ({ pod: `${podRef.namespace}/${podRef.name}`, usedBytes }))
    .filter(({ usedBytes }) => usedBytes > 0)
    .sort((a, b) => b.usedBytes - a.usedBytes)
    .slice(0, 3);
  const heavyPods = listOf(heaviest.map(({ pod, usedBytes }) => `${pod} (${size(usedBytes)})`));
  const heavy = heavyPods && ` Heaviest pods: ${heavyPods}.`;
  const verdicts = {
    "past-threshold": ["disk/past-eviction-line", "blocker", `That is DiskPressure, and ${stall}.${heavy}`],
    no: ["disk/no-room", "blocker", `It would report DiskPressure, and ${stall}.${heavy}`],
    maybe: ["disk/tight", "warning", `It may report DiskPressure; then ${stall}.${heavy}`],
    "after-collection": ["disk/needs-collection", "note", "It fits once the kubelet has removed unused images."],
  } as const;
  const [code, severity, effect] = verdicts[fit];
  const prune = oc`debug node/${name} -- chroot /host crictl rmi --prune`;
  return {
    code,
    qualifier: [mount !== "shared" && mount, unit !== "bytes" && unit].filter(Boolean).join("-"),
    severity: capped && severity === "blocker" ? "warning" : severity,
    objects: [ref("Node", node)],
    message: `${figures} ${effect}`,
    remedy:
      fit === "after-collection"
        ? [manual("To make room beforehand", prune)]
        : [
            manual(
              `Grow its disk or free ${amount(need.high - headroom)} on it. Move heavy pods away, and drop unused images`,
              prune,
            ),
          ],
    evidence: {
      unit,
      mount,
      ...gauge,
      headroom,
      reclaimable: reclaimable?.low ?? null,
      reclaimableHigh: reclaimable?.high ?? null,
      needLow: need.low,
      needHigh: need.high,
      heaviestPods: heaviest,
    },
  };
}

/** Without Prometheus, a full /boot shows only after it has failed an update. */
function failedStaging(node: Node): Found | undefined {
  const failure = machineConfigNote(node, "ostree-finalize-staged-failure");
  if (!failure) return undefined;
  return {
    code: "disk/os-update-failed",
    severity: "warning",
    objects: [ref("Node", node)],
    message: `The last OS update of ${nameOf(node)} could not be finalised, and the next may fail alike: ${excerpt(failure)}.`,
    remedy: [
      manual(
        "/boot must hold two kernels. Look at it",
        oc`debug node/${nameOf(node)} -- chroot /host df -h /boot /sysroot`,
      ),
    ],
    evidence: {},
  };
}

/** One gap for each cause, however many nodes share it. */
function kubeletGaps(results: readonly NodeResult[]): RawGap[] {
  const lacking = results.filter(
    ({ kubelet, disks, isExported }) =>
      (isExported ? disks.some((disk) => disk.dependsOnReclaim) : kubelet.shortfall) ||
      disks.length === 0 ||
      disks.some((disk) => disk.partial),
  );
  const causeOf = ({ node, kubelet: { stats, config, shortfall, refusedWith } }: NodeResult): string =>
    [isInFlight(node), !stats, !config, !shortfall, shortfall?.failed, refusedWith].join();
  return [...groupBy(lacking, causeOf).values()].map(([first, ...others]) => {
    const { reason, remedy, endsInCommand, denied, unsaved }: Shortfall = first.kubelet.shortfall ?? {
      reason: "the kubelet left some filesystem figures out",
      remedy: "Run again in a minute: a kubelet that has just started has none yet.",
    };
    const names = [first, ...others].map(({ node }) => nameOf(node));
    const scope = names.length === results.length && names.length > 1 ? "every node" : listOf(names, 3);
    // A node that is rebooting cannot answer, and its update is past the point of asking.
    return {
      input: kubeletInput,
      reason: `${reason}, for ${scope}`,
      remedy,
      endsInCommand,
      denied,
      unsaved,
      decisive: !isInFlight(first.node),
    };
  });
}

function prometheusGaps(results: readonly NodeResult[], { input, shortfall, absent }: Reading<Filesystem>): RawGap[] {
  const unseen = results.filter(
    ({ filesystems, disks }) => disks.length === 0 || !areOsPartitionsMeasured(filesystems),
  );
  if (unseen.length === 0 || absent) return [];
  const what = unseen.some(({ disks }) => disks.length === 0) ? "Prometheus' disk figures" : "/boot and /sysroot";
  const names = unseen.map(({ node }) => nameOf(node));
  const { reason, remedy, endsInCommand, denied, unsaved }: Shortfall = shortfall ?? {
    reason: `there are no recent samples of ${listOf(names, 3)}`,
    ...byRunning(
      "Look at their exporters",
      oc`-n openshift-monitoring get pods -o wide -l app.kubernetes.io/name=node-exporter`,
    ),
  };
  return [{ input, reason: `${what}, as ${reason}`, remedy, endsInCommand, denied, unsaved, decisive: false }];
}

function reclaimGaps(undecided: readonly NodeResult[], podGaps: Gap[], input: string): Gap[] {
  if (undecided.length === 0) return [];
  if (podGaps.length > 0) return podGaps;
  const names = undecided.map(({ node }) => nameOf(node));
  const reason = `what image collection could free on ${listOf(names, 3)} is not known, as the images there are not all listed`;
  return [{ input, reason, remedy: "Free enough space that it does not matter.", decisive: true }];
}
