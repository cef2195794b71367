// Seeded random histories. Each property is checked against the history itself, not against the policy's own memory.
import fc from "fast-check";
import { expect, it } from "vitest";
import { decide } from "../../../src/watch/guard/policy.ts";

const minute = 60_000;
const minutes = {
  "drain-stuck": [1, 1],
  "disk-short": [1, 1],
  "disk-pressure": [1, 15],
  "not-ready": [5, 15],
  "reboot-overdue": [5, 15],
  "pods-crashing": [5, 15],
  etcd: [5, 15],
  operators: [5, 15],
};

const change = fc.oneof(
  { weight: 12, arbitrary: fc.constant({}) },
  {
    weight: 5,
    arbitrary: fc.record({
      slot: fc.nat(1),
      state: fc.constantFrom("unhealthy", "unhealthy", "healthy", "healthy", "healthy", "unknown", "vanished"),
    }),
  },
  fc.record({ stale: fc.constant(true) }),
  fc.record({ restart: fc.constant(true) }),
  fc.record({ writeFails: fc.constant(true) }),
  fc.record({ person: fc.constantFrom("foreign", "none", "none") }),
  fc.record({ pausable: fc.constantFrom(true, true, false) }),
);
const histories = fc.record({
  kinds: fc.tuple(...[0, 1].map(() => fc.constantFrom(...Object.keys(minutes)))),
  graceMs: fc.option(fc.constantFrom(0, 2000, 10 * minute), { nil: undefined, freq: 2 }),
  steps: fc.array(
    fc.record({ afterMs: fc.constantFrom(100, 20_000, minute, minute, 4 * minute, 8 * minute), change }),
    { minLength: 20, maxLength: 80 },
  ),
});

/** Plays a history against one pool that obeys the policy, and returns each moment with what was decided in it. */
function play({ kinds, graceMs, steps }) {
  const causes = kinds.map((hazard, slot) => ({ hazard, node: `node-${slot}`, slot }));
  const states = ["healthy", "healthy"];
  let [now, hold, pausable, recorded, history] = [0, "none", true, [], new Map()];
  return steps.map(({ afterMs, change: next }) => {
    now += afterMs;
    if (next.state) states[next.slot] = next.state;
    if (next.person) [hold, recorded] = [next.person, []];
    if (next.restart) history = new Map();
    pausable = next.pausable ?? pausable;
    const hazards = causes
      .filter(({ slot }) => states[slot] === "unhealthy")
      .map((cause) => ({ ...cause, message: "" }));
    const pool = {
      name: "worker",
      hold,
      pausable,
      hazards,
      causes: recorded.map((cause) => ({ ...cause, recovery: states[cause.slot] })),
    };
    const before = structuredClone([history, pool]);
    const decision = decide(history, next.stale ? undefined : [pool], now, graceMs);
    expect([history, pool]).toEqual(before);
    const [action, ...others] = decision.actions;
    expect(others).toEqual([]);
    const moment = { now, ...pool, states: [...states], stale: next.stale, restart: next.restart, action, graceMs };
    history = decision.history;
    if (action && !next.writeFails)
      [hold, recorded] = action.type === "resume" ? ["none", []] : ["own", [...recorded, ...action.hazards]];
    return moment;
  });
}

/** For how long, up to moment `index`, `holds` has been seen true without a break, a stale view or a restart. */
function unbroken(moments, index, holds) {
  if (!holds(moments[index])) return -1;
  let first = index;
  while (first > 0 && !moments[first].restart && !moments[first - 1].stale && holds(moments[first - 1])) first--;
  return moments[index].now - moments[first].now;
}

function always(property) {
  const seen = { pause: 0, resume: 0, "add-causes": 0 };
  const check = (history) => {
    const moments = play(history);
    for (const [index, moment] of moments.entries()) {
      if (moment.action) seen[moment.action.type]++;
      const timeFor = ({ hazard }, column) => moment.graceMs ?? minutes[hazard][column] * minute;
      const isDue = (hazard) =>
        unbroken(moments, index, ({ states }) => states[hazard.slot] === "unhealthy") >= timeFor(hazard, 0);
      const isFixed = (cause) =>
        unbroken(
          moments,
          index,
          ({ states, causes }) => states[cause.slot] === "healthy" && causes.some(({ slot }) => slot === cause.slot),
        ) >= timeFor(cause, 1);
      property(moment, { isDue, isFixed });
    }
  };
  fc.assert(fc.property(histories, check), { seed: 20_260_302, numRuns: 400 });
  // Otherwise the histories would prove nothing.
  for (const times of Object.values(seen)) expect(times).toBeGreaterThan(20);
}

it("does nothing while the view is stale, nor to a pause that is not its own", () => {
  always(({ stale, hold, action }) => {
    if (stale || hold === "foreign") expect(action).toBeUndefined();
  });
});

it("pauses exactly when a pausable pool has had a hazard for its whole holding time", () => {
  always(({ stale, hold, pausable, hazards, action }, { isDue }) => {
    if (stale) return;
    const due = hazards.filter(isDue);
    if (hold === "none" && pausable && due.length > 0) expect(action).toMatchObject({ type: "pause", hazards: due });
    else expect(action?.type).not.toBe("pause");
  });
});

it("resumes exactly when every cause has been fixed for its whole holding time and no hazard is open", () => {
  always(({ stale, hold, hazards, causes, action }, { isFixed }) => {
    if (!stale) expect(action?.type === "resume").toBe(hold === "own" && hazards.length === 0 && causes.every(isFixed));
  });
});

it("never takes vanished or unread evidence for recovery", () => {
  always(({ causes, action }) => {
    if (causes.some(({ recovery }) => recovery !== "healthy")) expect(action?.type).not.toBe("resume");
  });
});

it("records a further hazard on a pool that it holds, so that it too must be fixed", () => {
  always(({ stale, hold, hazards, causes, action }, { isDue }) => {
    const further = hazards.filter((hazard) => isDue(hazard) && !causes.some(({ slot }) => slot === hazard.slot));
    if (!stale) expect(action?.type === "add-causes").toBe(hold === "own" && further.length > 0);
  });
});

it("leaves a pause whose record it cannot read to a person", () => {
  const pool = { name: "worker", hold: "own", pausable: true, hazards: [], causes: [] };
  expect(decide(decide(new Map(), [pool], 0).history, [pool], 99 * minute).actions).toEqual([]);
});
