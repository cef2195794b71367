// The table of hazards at its real holding times, which the lab tests shorten.
import { describe, expect, it } from "vitest";
import { guarding, rolling, setPaused } from "../../fixtures/guarded.ts";
import { GB, kubelet, mco } from "../../fixtures/objects.ts";

const [none, worker] = [[], ["worker"]];

function crash(cluster, minutesSinceReboot = 25) {
  cluster.set(cluster.node("worker-0"), "Ready", "True", { minutes: minutesSinceReboot });
  const { pods } = cluster.addApp("ops/agent", ["worker-0", "worker-1"], { kind: "DaemonSet" });
  cluster.breakPod(pods[0], { minutes: minutesSinceReboot, waiting: "CrashLoopBackOff" });
  return pods;
}
function heal(cluster, pod) {
  pod.status.containerStatuses = [];
  cluster.set(pod, "Ready", "True", { minutes: 0 });
}

function fillImageFilesystem(cluster, podBytes) {
  cluster.addPod("logs/hog", "worker-1");
  const figures = kubelet("worker-1", { images: 0, pods: { "logs/hog": podBytes } });
  Object.assign(figures.stats.node.runtime.imageFs, { capacityBytes: 30 * GB, availableBytes: 6 * GB });
  cluster.kubelets["worker-1"] = figures;
}

it("pauses for a separate image filesystem that the drain leaves short", async () => {
  const cluster = rolling();
  fillImageFilesystem(cluster, 1 * GB);
  expect(await guarding(cluster).pass(7)).toEqual(worker);
});

/** Each breaks the cluster, and returns what fixes it. */
const hazards = {
  "drain-stuck": (cluster) => {
    const { budget } = cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 } });
    return () => cluster.remove(budget);
  },
  "disk-short": (cluster) => {
    cluster.kubelets["worker-1"] = kubelet("worker-1", { capacity: 30 * GB, used: 24 * GB, images: 0 });
    return () => Object.assign(cluster.kubelets, { "worker-1": kubelet("worker-1") });
  },
  "disk-pressure": (cluster) => {
    const node = cluster.set(cluster.node("worker-0"), "DiskPressure", "True");
    return () => cluster.set(node, "DiskPressure", "False");
  },
  "not-ready": (cluster) => {
    const node = cluster.set(cluster.node("worker-0"), "Ready", "False", { minutes: 0 });
    return () => cluster.set(node, "Ready", "True");
  },
  "reboot-overdue": (cluster) => {
    const node = cluster.set(cluster.advance("worker-1", "rebooting"), "Ready", "Unknown", { minutes: 30 });
    return () => cluster.set(cluster.advance("worker-1", "done") && node, "Ready", "True");
  },
  "pods-crashing": (cluster) => {
    const [pod] = crash(cluster);
    return () => heal(cluster, pod);
  },
};

it.each([
  ["drain-stuck", 1, 1],
  ["disk-short", 1, 1],
  ["disk-pressure", 1, 15],
  ["not-ready", 5, 15],
  ["reboot-overdue", 5, 15],
  ["pods-crashing", 5, 15],
])("%s pauses after %i min, and a later guard resumes after %i", async (hazard, pauseAfter, resumeAfter) => {
  const cluster = rolling();
  const fix = hazards[hazard](cluster);
  const first = guarding(cluster);
  expect(await first.pass(pauseAfter - 0.5)).toEqual(none);
  expect(await first.pass(0.5)).toEqual(worker);
  expect(first.of("paused")).toMatchObject([{ pool: "worker", hazard, adopted: false }]);

  fix();
  const second = guarding(cluster);
  expect(await second.pass(resumeAfter - 0.5)).toEqual(worker);
  expect(await second.pass(0.5)).toEqual(none);
  expect(second.events.filter(({ pool }) => pool)).toMatchObject([
    { type: "paused", adopted: true },
    { type: "resumed" },
  ]);
  expect(cluster.pool("worker").metadata.annotations).toEqual({});
});

describe("no pause", () => {
  it.each(
    Object.entries({
      "for a budget that is only unhealthy now": (cluster) =>
        cluster.breakPod(cluster.addApp("shop/db", ["worker-1", "worker-2"], { budget: { minAvailable: 1 } }).pods[1]),
      "for a stall that is not next": (cluster) =>
        cluster.addApp("shop/db", ["worker-2"], { budget: { minAvailable: 1 } }),
      "for a drain that is already stuck": (cluster) =>
        hazards["drain-stuck"](cluster) && cluster.advance("worker-1", "draining"),
      "for a degraded node": (cluster) =>
        Object.assign(cluster.advance("worker-1", "draining").metadata.annotations, { [mco("state")]: "Degraded" }),
      "for a degraded operator": (cluster) => cluster.set(cluster.operator("ingress"), "Degraded", "True"),
      "for a reboot within its allowance": (cluster) => cluster.advance("worker-1", "rebooting"),
      "for an old node that is NotReady": (cluster) => cluster.set(cluster.node("worker-2"), "Ready", "False"),
      "for crashes just after a reboot": (cluster) => crash(cluster, 2),
      "for pods that crash on old nodes too": (cluster) =>
        cluster.breakPod(crash(cluster)[1], { waiting: "CrashLoopBackOff" }),
      "for a new revision that crashes": (cluster) =>
        Object.assign(crash(cluster)[0].metadata, { labels: { "controller-revision-hash": "new" } }),
      "for a disk that the drain frees": (cluster) => {
        cluster.addPod("logs/hog", "worker-1");
        cluster.kubelets["worker-1"] = kubelet("worker-1", {
          capacity: 30 * GB,
          used: 24 * GB,
          images: 0,
          pods: { "logs/hog": 12 * GB },
        });
      },
      "for a separate image filesystem that the drain frees": (cluster) => fillImageFilesystem(cluster, 12 * GB),
      "of the master pool": (cluster) => cluster.set(cluster.advance("master-0", "done"), "DiskPressure", "True"),
      "of a pool with no old node left": (cluster) =>
        ["worker-1", "worker-2"].map((node) => cluster.set(cluster.advance(node, "done"), "DiskPressure", "True")),
    }),
  )("%s", async (_, change) => {
    const cluster = rolling();
    change(cluster);
    expect(await guarding(cluster).pass(7)).toEqual(none);
  });

  it("without --auto-pause, which says once that it would", async () => {
    const cluster = rolling();
    hazards["disk-pressure"](cluster);
    const watch = guarding(cluster, { autoPause: false });
    expect(await watch.pass(3)).toEqual(none);
    expect(watch.of("would-pause")).toMatchObject([{ pool: "worker", hazard: "disk-pressure", node: "worker-0" }]);
  });
});

it("pauses every worker and custom pool for a degraded operator when asked to", async () => {
  const cluster = rolling();
  cluster.addPool("infra");
  cluster.addNode("infra-0", "infra");
  cluster.set(cluster.operator("ingress"), "Degraded", "True");
  const watch = guarding(cluster, { pauseOn: ["operators"] });
  expect(await watch.pass(4.5)).toEqual(none);
  expect(await watch.pass(0.5)).toEqual(["worker", "infra"]);
});

it.each([
  ["disk-pressure", (cluster) => cluster.remove(cluster.node("worker-0"))],
  ["pods-crashing", (cluster) => cluster.remove(cluster.get("Pod", "agent-0"))],
])("waits for a person when the evidence of %s vanishes", async (hazard, vanish) => {
  const cluster = rolling();
  hazards[hazard](cluster);
  const watch = guarding(cluster, { graceMs: 30_000 });
  await watch.pass(1);
  vanish(cluster);
  expect(await watch.pass(3)).toEqual(worker);
  expect(watch.codes()).toContain("watch/pause-needs-a-person");
});

it("does not resume on what it cannot read, and starts its holding time again after an outage", async () => {
  const cluster = rolling();
  const fix = hazards["drain-stuck"](cluster);
  const watch = guarding(cluster);
  await watch.pass(0.5);
  watch.blind(31);
  expect(watch.codes()).toContain("watch/blind");
  expect(await watch.pass(0.5)).toEqual(none);
  expect(await watch.pass(0.5)).toEqual(worker);
  fix();
  watch.unread = ["poddisruptionbudgets"];
  expect(await watch.pass(3)).toEqual(worker);
});

it.each([true, false])(
  "stays quiet once a person unpauses, across a restart; annotation kept: %s",
  async (keepsAnnotation) => {
    const cluster = rolling();
    hazards["disk-pressure"](cluster);
    const watch = guarding(cluster);
    await watch.pass(1);
    setPaused(cluster.pool("worker"), false, "oc");
    if (!keepsAnnotation) cluster.pool("worker").metadata.annotations = {};
    expect(await watch.pass(2)).toEqual(none);
    expect(watch.of("overridden")).toHaveLength(1);
    const later = guarding(cluster);
    expect(await later.pass(2)).toEqual(none);
    cluster.set(cluster.advance("worker-1", "done"), "DiskPressure", "True");
    expect(await later.pass(1)).toEqual(worker);
  },
);

it("says when its pause holds back a new config, and when a node slipped through", async () => {
  const cluster = rolling();
  hazards["disk-pressure"](cluster);
  const watch = guarding(cluster);
  await watch.pass(1);
  cluster.advance("worker-1", "draining");
  cluster.pool("worker").spec.configuration.name = "rendered-worker-fixed";
  await watch.pass();
  expect(watch.codes()).toEqual(expect.arrayContaining(["watch/pause-holds-new-config", "watch/node-slipped-through"]));
});
