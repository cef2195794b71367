import page from "../docs/checks/disk.md";
import { type Context, defineCheck, needs, needsSome, type Observation, ref, unknown } from "../src/check/check.ts";
import type { Gap, Severity } from "../src/check/report.ts";
import { type Kubelet, kubeletInput } from "../src/cluster/kubelet.ts";
import { nameOf } from "../src/cluster/meta.ts";
import type { Node } from "../src/cluster/nodes.ts";
import type { Inputs } from "../src/cluster/snapshot.ts";
import { groupBy } from "../src/collections.ts";
import { assessDisks, type DiskAssessment } from "../src/platform/disk-room.ts";
import { isInFlight, machineConfigNote } from "../src/platform/nodes.ts";
import { sizedNeeds } from "../src/platform/release-needs.ts";
import { type PendingNode, pendingNodes } from "../src/platform/rollout.ts";
import { count, excerpt, listOf, shell, size } from "../src/wording.ts";

const diskInputs = ["nodes", "kubelets", "pods", "pools", "operators", "releaseSizes"] as const;

export const diskCheck = defineCheck({
  id: "disk",
  essential: true,
  page,
  inputs: diskInputs,
  run(inputs, context) {
    const { nodes, pods } = inputs;
    const { topology } = context;
    if (nodes.items.length === 0) return unknown("no nodes were read", needsSome(nodes));
    const results = assessNodes(inputs, context);
    // A hosted cluster usually replaces its nodes with empty ones.
    const findings = results.flatMap((result) =>
      result.disks.flatMap((disk) => shortage(result, disk, result.deferred || topology === "External")),
    );
    const undecided = results.filter(({ disks }) => disks.some((disk) => disk.dependsOnReclaim));
    return {
      summary: summarise(results),
      findings: [...findings, ...nodes.items.flatMap(failedStaging)],
      gaps: [...needsSome(nodes), ...kubeletGaps(results), ...reclaimGaps(undecided, needs(pods), nodes.input)],
    };
  },
});

interface NodeResult extends PendingNode {
  kubelet: Kubelet;
  disks: DiskAssessment[];
}

/** The disks of each node that the update has yet to reach. The HTML report draws them. */
export function assessNodes(inputs: Pick<Inputs, (typeof diskInputs)[number]>, context: Context): NodeResult[] {
  const { nodes, kubelets, pods, releaseSizes } = inputs;
  const podsByNode = groupBy(pods.items, (pod) => pod.spec.nodeName);
  const kubeletsByNode = new Map(kubelets.items.map((kubelet) => [kubelet.node, kubelet]));
  const diskNeeds = sizedNeeds(
    context.settings.diskNeeds,
    releaseSizes.items[0],
    nodes.items,
    pods.shortfall ? undefined : pods.items,
  );
  return pendingNodes(inputs, context).map((waiting) => {
    const name = nameOf(waiting.node);
    const kubelet = kubeletsByNode.get(name) ?? { node: name };
    const ownPods = pods.shortfall ? undefined : (podsByNode.get(name) ?? []);
    return {
      ...waiting,
      kubelet,
      disks: assessDisks(waiting.node, kubelet, ownPods, diskNeeds, context.update.target?.startedAt),
    };
  });
}

function summarise(results: readonly NodeResult[]): string {
  const of = (amount: number): string => `${amount} of ${count(results.length, "node")}`;
  const having = (...fits: DiskAssessment["fit"][]): number =>
    results.filter(({ disks }) => disks.some(({ fit }) => fits.includes(fit))).length;
  const short = having("over-line", "no");
  const unmeasured = results.filter(({ disks }) => disks.length === 0).length;
  if (results.length === 0) return "no node is left to update";
  if (short > 0) return `${of(short)} ${short === 1 ? "lacks" : "lack"} room`;
  if (having("maybe") > 0) return `${of(having("maybe"))} may lack room`;
  if (unmeasured > 0) return `no disk stats for ${of(unmeasured)}`;
  const least = Math.min(
    ...results.flatMap(({ disks }) => disks.filter(({ unit }) => unit === "bytes").map(({ headroom }) => headroom)),
  );
  return `room on ${count(results.length, "node")}; the tightest has ${size(least)} above its eviction line`;
}

function shortage({ node, pool, kubelet }: NodeResult, disk: DiskAssessment, capped: boolean): Observation[] {
  const { fit, unit, mount, headroom, reclaimable, need, gauge } = disk;
  if (fit === "yes") return [];
  const name = nameOf(node);
  const amount = (value: number): string =>
    unit === "bytes" ? size(value) : `${Math.round(value).toLocaleString("en")} inodes`;
  const where = mount === "shared" ? name : `The ${mount === "imagefs" ? "image" : "root"} filesystem of ${name}`;
  const needed = need.low === need.high ? `about ${amount(need.low)}` : `${amount(need.low)} to ${amount(need.high)}`;
  const collectable = reclaimable === undefined ? "" : `, and image collection could free ${amount(reclaimable)}`;
  const position = headroom < 0 ? `is ${amount(-headroom)} past` : `has ${amount(headroom)} above`;
  const figures = `${where} ${position} its eviction line${collectable}; the update needs ${needed}.`;
  const stall = `${pool ? `the ${nameOf(pool)} pool` : "its rollout"} would wait for ever with no error`;
  const heaviest = [...(kubelet.stats?.pods ?? [])]
    .map((pod) => ({
      pod: `${pod.podRef.namespace}/${pod.podRef.name}`,
      usedBytes: pod["ephemeral-storage"].usedBytes,
    }))
    .filter(({ usedBytes }) => usedBytes > 0)
    .sort((a, b) => b.usedBytes - a.usedBytes)
    .slice(0, 3);
  const heavy =
    heaviest.length > 0
      ? ` Heaviest pods: ${listOf(heaviest.map(({ pod, usedBytes }) => `${pod} (${size(usedBytes)})`))}.`
      : "";
  const verdicts: Record<typeof fit, [code: string, severity: Severity, effect: string]> = {
    "over-line": ["disk/past-eviction-line", "blocker", `That is DiskPressure, and ${stall}.${heavy}`],
    no: ["disk/no-room", "blocker", `It would report DiskPressure, and ${stall}.${heavy}`],
    maybe: ["disk/tight", "warning", `It may report DiskPressure; then ${stall}.${heavy}`],
    "after-collection": ["disk/needs-collection", "note", "It fits once the kubelet has removed unused images."],
  };
  const [code, severity, effect] = verdicts[fit];
  const prune = shell`oc debug node/${name} -- chroot /host crictl rmi --prune`;
  return [
    {
      code,
      qualifier: [mount !== "shared" && mount, unit !== "bytes" && unit].filter(Boolean).join("-"),
      severity: capped && severity === "blocker" ? "warning" : severity,
      objects: [ref("Node", node)],
      message: `${figures} ${effect}`,
      remedy:
        fit === "after-collection"
          ? `To make room beforehand: ${prune}`
          : `Grow its disk or free ${amount(need.high - headroom)} on it: move heavy pods away, and drop unused images with ${prune}`,
      evidence: {
        unit,
        mount,
        ...gauge,
        headroom,
        reclaimable: reclaimable ?? null,
        needLow: need.low,
        needHigh: need.high,
        heaviestPods: heaviest,
      },
    },
  ];
}

/** The kubelet does not see /boot, so a full one shows only after it has failed an update. */
function failedStaging(node: Node): Observation[] {
  const failure = machineConfigNote(node, "ostree-finalize-staged-failure");
  if (!failure) return [];
  return [
    {
      code: "disk/os-update-failed",
      severity: "warning",
      objects: [ref("Node", node)],
      message: `The last OS update of ${nameOf(node)} could not be finalised, and the next may fail alike: ${excerpt(failure)}.`,
      remedy: shell`/boot must hold two kernels. Look at it: oc debug node/${nameOf(node)} -- chroot /host df -h /boot /sysroot`,
      evidence: {},
    },
  ];
}

/** One gap for each cause, however many nodes share it. */
function kubeletGaps(results: readonly NodeResult[]): Gap[] {
  const lacking = results.filter(
    ({ kubelet, disks }) => kubelet.shortfall || disks.length === 0 || disks.some((disk) => disk.partial),
  );
  const causeOf = ({ node, kubelet }: NodeResult): string =>
    `${isInFlight(node)} ${kubelet.shortfall?.reason.replaceAll(kubelet.node, "").replace(/[\d.]{7,}/g, "")}`;
  return [...groupBy(lacking, causeOf).values()].map(([first, ...others]) => {
    const { reason, remedy } = first.kubelet.shortfall ?? {
      reason: "the kubelet left some filesystem figures out",
      remedy: "Run again in a minute: a kubelet that has just started has none yet.",
    };
    const names = [first, ...others].map(({ node }) => nameOf(node));
    const scope = names.length === results.length && names.length > 1 ? "every node" : listOf(names, 3);
    // A node that is rebooting cannot answer, and its update is past the point of asking.
    return { input: kubeletInput, reason: `${reason}, for ${scope}`, remedy, decisive: !isInFlight(first.node) };
  });
}

function reclaimGaps(undecided: readonly NodeResult[], podGaps: Gap[], input: string): Gap[] {
  if (undecided.length === 0) return [];
  if (podGaps.length > 0) return podGaps;
  const reason = `what image collection could free on ${listOf(
    undecided.map(({ node }) => nameOf(node)),
    3,
  )} is not known, as no images are listed or measured`;
  return [{ input, reason, remedy: "Free enough space that it does not matter.", decisive: true }];
}
