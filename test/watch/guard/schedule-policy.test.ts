// Seeded random rollouts of one pool, under guards that are killed and started again. Each property is checked against
// what the nodes did, not against the guards' own memory.
import fc from "fast-check";
import { expect, it } from "vitest";
import { pools } from "../../../src/cluster/inputs/pools.ts";
import { holdOf, overridesOf, recordOf, soakedReleaseOf } from "../../../src/cluster/pause-record.ts";
import { pauseChange } from "../../../src/watch/guard/pause-changes.ts";
import { Schedule } from "../../../src/watch/guard/schedule.ts";
import { applyPatch } from "../../fixtures/guarded.ts";

const minute = 60_000;
const tickMs = 15_000;
const runs = { seed: 20, numRuns: 25 };

/** A pool whose operator picks a node as soon as a slot is free, before any guard has seen that. */
class Rollout {
  now = 0;
  pauses = 0;
  soaks = 0;
  unhealthyUntil = 0;
  #raw = { metadata: { name: "worker" }, spec: {}, status: {} };
  #pool = pools.schema.parse(this.#raw);

  constructor(minutes, atOnce) {
    this.nodes = minutes.map((took, index) => ({ name: `worker-${index}`, ms: took * minute }));
    this.atOnce = atOnce;
  }

  get isPaused() {
    return this.#pool.spec.paused;
  }

  #at(state) {
    const stateOf = ({ backAt }) => (backAt === undefined ? "waiting" : backAt > this.now ? "flying" : "done");
    return this.nodes.filter((node) => stateOf(node) === state);
  }

  get isFinished() {
    return this.#at("done").length === this.nodes.length;
  }

  /** Guards judge the same view, and a write is refused once another has landed. */
  tick(guards) {
    this.now += tickMs;
    const free = this.isPaused ? 0 : this.atOnce - this.#at("flying").length;
    for (const node of this.#at("waiting").slice(0, free))
      Object.assign(node, { pickedAt: this.now, backAt: this.now + node.ms });
    const steps = guards.map((guard) => guard.schedule.step(this.#facts(guard), this.now));
    const wish = ({ changes }) => pauseChange(this.#pool, { ...changes.get("worker"), hasHazard: false }, this.now);
    const change = steps.map(wish).find(Boolean);
    if (change) {
      const before = this.#pool;
      applyPatch(this.#raw, change.patch);
      this.#pool = pools.schema.parse(this.#raw);
      if (this.isPaused && !before.spec.paused) this.pauses++;
      if (recordOf(this.#pool)?.soak && !recordOf(before)?.soak) this.soaks++;
    }
    return steps.map(({ ending }) => ending);
  }

  #facts({ estimateMs }) {
    const pool = this.#pool;
    const inFlight = this.#at("flying").map(({ name, pickedAt }) => ({ name, startedAt: pickedAt }));
    const state = inFlight.length > 0 ? "in-flight" : this.now < this.unhealthyUntil ? "unhealthy" : "healthy";
    const facts = {
      name: "worker",
      hold: holdOf(pool),
      record: recordOf(pool),
      isControlPlane: false,
      mayPause: true,
      isRolling: true,
      atOnce: this.atOnce,
      waiting: this.#at("waiting").map(({ name }) => name),
      inFlight,
      updated: this.#at("done").map(({ name }) => ({ name })),
      estimate: { ms: estimateMs, basis: "given" },
      graceMs: 0,
      overriddenUntil: Date.parse(overridesOf(pool).window?.until) || undefined,
      soakedRelease: soakedReleaseOf(pool),
      soakHealth: { state, trouble: "" },
    };
    return { release: "4.18.10", isIdle: false, pools: [facts], controlPlaneLeft: () => undefined };
  }
}

function guardOf({ until, soakMs, estimate = 15 }) {
  const windowEnd = until && { until, label: "", isDuration: false };
  const schedule = new Schedule({ windowEnd, soakMs, autoPause: true, allowanceMs: 30 * minute });
  return { schedule, estimateMs: estimate * minute };
}

const rollouts = {
  minutes: fc.array(fc.constantFrom(10, 11, 12), { minLength: 2, maxLength: 9 }),
  atOnce: fc.integer({ min: 1, max: 3 }),
  restarts: fc.array(fc.nat(300), { maxLength: 6 }),
};

it("spreads a rollout over windows, with no node in flight at any close or between them", () => {
  const arbitrary = fc.record({
    ...rollouts,
    length: fc.integer({ min: 20, max: 70 }),
    estimates: fc.array(fc.constantFrom(12, 15, 18), { minLength: 1, maxLength: 2 }),
    soakMs: fc.constantFrom(undefined, 4 * minute),
  });
  fc.assert(
    fc.property(arbitrary, ({ minutes, atOnce, restarts, length, estimates, soakMs }) => {
      const rollout = new Rollout(minutes, atOnce);
      for (let windows = 1; !rollout.isFinished; windows++) {
        expect(windows).toBeLessThanOrEqual(minutes.length + 1);
        const [from, until] = [rollout.now, rollout.now + length * minute];
        const start = () => estimates.map((estimate) => guardOf({ until, soakMs, estimate }));
        let [guards, ended] = [start(), false];
        for (let tick = 0; !ended && !rollout.isFinished; tick++) {
          if (restarts.includes(tick)) guards = start();
          ended = rollout.tick(guards).every(Boolean);
          if (rollout.now > until + 2 * minute) throw new Error("The guard outlasted its window");
        }
        for (const { pickedAt, backAt } of rollout.nodes)
          if (pickedAt > from) expect(backAt).toBeLessThanOrEqual(until);
        expect(rollout.isPaused).toBe(!rollout.isFinished);
        rollout.now += 24 * 60 * minute;
      }
      expect(rollout.soaks).toBe(soakMs && minutes.length > atOnce ? 1 : 0);
    }),
    runs,
  );
});

it("soaks once, and starts no second batch until the first has been healthy throughout", () => {
  const arbitrary = fc.record({
    ...rollouts,
    soak: fc.integer({ min: 1, max: 20 }),
    faults: fc.array(fc.nat(120), { maxLength: 3 }),
    guards: fc.integer({ min: 1, max: 2 }),
  });
  fc.assert(
    fc.property(arbitrary, ({ minutes, atOnce, restarts, soak, faults, guards: amount }) => {
      fc.pre(minutes.length > atOnce);
      const rollout = new Rollout(minutes, atOnce);
      const start = () => Array.from({ length: amount }, () => guardOf({ soakMs: soak * minute }));
      let [guards, lastFault] = [start(), 0];
      for (let tick = 0; !rollout.isFinished; tick++) {
        if (tick > 2000) throw new Error("The soak never passed");
        if (restarts.includes(tick)) guards = start();
        if (faults.includes(tick) && rollout.isPaused) {
          rollout.unhealthyUntil = rollout.now + minute;
          lastFault = rollout.unhealthyUntil;
        }
        rollout.tick(guards);
      }
      const healthyFrom = Math.max(lastFault, ...rollout.nodes.slice(0, atOnce).map(({ backAt }) => backAt));
      expect(rollout.nodes[atOnce].pickedAt).toBeGreaterThanOrEqual(healthyFrom + soak * minute);
      expect([rollout.pauses, rollout.soaks, rollout.isPaused]).toEqual([1, 1, false]);
    }),
    runs,
  );
});

function play(rollout, guards, minutes) {
  for (let tick = 0; tick < (minutes * minute) / tickMs; tick++) rollout.tick(guards);
  return rollout.nodes.flatMap(({ pickedAt }) => (pickedAt ? Math.floor(pickedAt / minute) : []));
}

it("goes on once the first node shows that the estimate was too cautious", () => {
  const rollout = new Rollout([5, 5, 5, 5, 5], 1);
  expect(play(rollout, [guardOf({ until: 18 * minute })], 20)).toEqual([0, 5, 10]);
  expect([rollout.pauses, rollout.isPaused]).toEqual([2, true]);
});

it("allows for a node in flight that is slower than any before it", () => {
  const rollout = new Rollout([5, 30, 30], 1);
  expect(play(rollout, [guardOf({ until: 60 * minute })], 70)).toEqual([0, 5]);
});

it("keeps to the earlier of two windows until it is over", () => {
  const rollout = new Rollout(Array(9).fill(10), 1);
  const guards = [30, 60].map((end) => guardOf({ until: end * minute }));
  expect(play(rollout, guards, 70)).toEqual([0, 10, 30, 40]);
  expect(rollout.pauses).toBe(2);
});

it("lets a guard that starts with a later end extend the window, and the first stands down", () => {
  const rollout = new Rollout(Array(9).fill(10), 1);
  const first = guardOf({ until: 30 * minute });
  play(rollout, [first], 19);
  expect(rollout.isPaused).toBe(true);
  expect(play(rollout, [first, guardOf({ until: 60 * minute })], 50)).toEqual([0, 10, 20, 30, 40]);
  expect(rollout.pauses).toBe(2);
});

it.each([
  ["a time of day, with the cluster's clock behind", false, -20, [0, 10, 20]],
  ["a time of day, with the cluster's clock ahead", false, 20, [0, 10, 20, 30, 40]],
  ["a duration, with the cluster's clock ahead", true, 20, [0, 10, 20, 30, 40, 50, 60]],
])("counts %s", (_, isDuration, ahead, expected) => {
  const windowEnd = { until: 60 * minute, label: "", isDuration };
  const schedule = Object.assign(new Schedule({ windowEnd, autoPause: true }), { clockAheadMs: ahead * minute });
  expect(play(new Rollout(Array(9).fill(10), 1), [{ schedule, estimateMs: 15 * minute }], 80)).toEqual(expected);
});
