// A person's pause, and what each release makes of the others' annotations.
import { describe, expect, it } from "vitest";
import { pausing } from "../../src/cli/run/pause.ts";
import { resumption } from "../../src/cli/run/resume.ts";
import { pools } from "../../src/cluster/inputs/pools.ts";
import { holdOf, overridesOf, pausePatch } from "../../src/cluster/pause-record.ts";
import { explainPause } from "../../src/platform/nodes/pauses.ts";
import { applyPatch, guarding, rolling, setPaused } from "../fixtures/guarded.ts";
import { judgeWith } from "../fixtures/judge.ts";
import { plugin } from "../fixtures/plugin.ts";

const judge = judgeWith("pools");
const [pausedNote, heldNote] = ["upgrade-preflight/paused", "upgrade-preflight/held"];
const now = Date.parse("2026-03-01T22:00:00Z");
const window = { until: "2026-03-02T05:00:00.000Z" };
const soak = { release: "4.18.10", seconds: 1800, nodes: [{ name: "worker-0" }] };

function workers() {
  const cluster = rolling();
  const raw = cluster.pool("worker");
  const read = () => pools.schema.parse(raw);
  const take = ({ patch, result }) => {
    if (patch) applyPatch(raw, patch);
    return result;
  };
  return {
    cluster,
    raw,
    read,
    pause: (reason) => take(pausing(read(), reason, now)),
    resume: (isNamed) => take(resumption(read(), isNamed)),
    guardPauses: (causes) => applyPatch(raw, pausePatch(read(), causes, now)),
  };
}

it("is lifted only by a resume that names the pool", async () => {
  const { cluster, raw, pause, resume } = workers();
  expect(pause("EUS update")).toBe("paused");
  const watch = guarding(cluster, { graceMs: 0 });
  expect(await watch.pass(1)).toEqual(["worker"]);
  expect(watch.guard.assessment.excused).toEqual(["worker"]);
  expect(resume(false)).toBe("held");
  expect(raw.spec.paused).toBe(true);
  expect(resume(true)).toBe("resumed");
  expect(raw).toMatchObject({ spec: { paused: false } });
  expect(raw.metadata.annotations).toEqual({});
});

it("keeps every reason once, and the preflight gives them with the way to lift it", async () => {
  const { cluster, pause } = workers();
  expect(["EUS", "EUS", undefined, "freeze\u001b[2J"].map(pause)).toEqual([
    "paused",
    "already-paused",
    "already-paused",
    "paused",
  ]);
  const finding = (await judge(cluster)).findings.find(({ code }) => code === "pools/paused");
  expect(finding.message).toContain('with the pause command at 2026-03-01T22:00:00Z: "EUS" and "freeze\ufffd[2J".');
  expect(finding.fixes[0].commands).toEqual([["oc", "upgrade-preflight", "resume", "worker"]]);
});

it("joins a guard's pause, which then outlasts the hazard", async () => {
  const { cluster, read, pause, resume } = workers();
  const watch = guarding(cluster, { graceMs: 0 });
  cluster.set(cluster.node("worker-0"), "DiskPressure", "True");
  expect(await watch.pass()).toEqual(["worker"]);
  expect(pause()).toBe("paused");
  expect(explainPause(read())).toMatchObject({ by: "person", causes: [{ hazard: "disk-pressure" }] });
  cluster.set(cluster.node("worker-0"), "DiskPressure", "False");
  expect(await watch.pass(1)).toEqual(["worker"]);
  expect(resume(false)).toBe("held");
  expect(resumption(read(), true).message).toContain("also ends the guard's pause for disk-pressure on worker-0");
});

it.each([
  ["a plain pause", {}, "kubectl-patch"],
  ["a pause on top of its own old annotation", { [heldNote]: "{}" }, "kubectl-patch"],
  ["a later release's", { [pausedNote]: '{"formatVersion":3}' }, "upgrade-preflight"],
])("does not take over %s", (_, annotations, manager) => {
  const { raw, pause } = workers();
  raw.metadata.annotations = annotations;
  setPaused(raw, true, manager);
  const before = structuredClone(raw);
  expect(pause("mine")).toBe("paused-by-others");
  expect(raw).toEqual(before);
});

describe("across releases", () => {
  it("reads the annotations of format 1", () => {
    const { raw, read, resume } = workers();
    raw.status.configuration.name = "rendered-worker-1";
    raw.metadata.annotations = {
      [pausedNote]:
        '{"formatVersion":1,"time":"2026-03-01T22:00:00.000Z","causes":[{"hazard":"not-ready","node":"worker-0","nodeUid":"u"}],"from":"rendered-worker-1","to":"rendered-worker-2"}',
      "upgrade-preflight/overridden": '{"formatVersion":1,"from":"rendered-worker-1","causes":[{"hazard":"etcd"}]}',
    };
    setPaused(raw, true, "upgrade-preflight");
    expect(explainPause(read()).sentence).toBe(
      "The guard paused the worker pool at 2026-03-01T22:00:00Z, for not-ready on worker-0, and it is still paused.",
    );
    expect(resume(false)).toBe("resumed");
    expect(overridesOf(read()).causes.map(({ hazard }) => hazard)).toEqual(["etcd", "not-ready"]);
  });

  // An older guard resumes only format 1, and an older resume only what has the paused annotation.
  it.each([
    [{}, pausedNote, 1],
    [{ window }, pausedNote, 2],
    [{ soak }, pausedNote, 2],
    [{ people: [{ time: "" }] }, heldNote, 2],
  ])("writes a hazard and %j as %s, format %i", (more, note, formatVersion) => {
    const { raw, guardPauses } = workers();
    guardPauses({ causes: [{ hazard: "etcd" }] });
    guardPauses(more);
    const { annotations } = raw.metadata;
    expect([pausedNote, heldNote].filter((name) => name in annotations)).toEqual([note]);
    expect(JSON.parse(annotations[note])).toMatchObject({ formatVersion, causes: [{ hazard: "etcd" }], ...more });
  });

  it("takes an older guard's pause for a guard's, beside the annotation of a pause that was undone by hand", () => {
    const { raw, read, pause } = workers();
    pause();
    raw.metadata.annotations[pausedNote] =
      '{"formatVersion":1,"time":"t","causes":[{"hazard":"etcd"}],"from":"","to":""}';
    expect([holdOf(read()), explainPause(read()).by]).toEqual(["own", "guard"]);
  });
});

it("explains every cause of a guard's pause", () => {
  const { read, guardPauses } = workers();
  guardPauses({ causes: [{ hazard: "etcd" }], window, soak });
  expect(explainPause(read()).sentence).toContain(
    "for etcd, and the maintenance window ending at 2026-03-02T05:00:00Z, and a 30 min soak of worker-0,",
  );
});

it.concurrent.each([
  ["pause worker --from example", "--from does not go with pause"],
  ["pause", "Name the pools to pause"],
  ["pause worker --pool arbiter", "The arbiter pool must not be paused"],
])("%s exits 1: %s", async (line, cause) => {
  expect(await plugin(line.split(" "))).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });
});
