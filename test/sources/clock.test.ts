import { expect, it } from "vitest";
import { WatchClock } from "../../src/sources/informers/watch-clock.ts";
import { clusterTime } from "../../src/sources/live/clock.ts";

const at = (minutes) => Date.parse("2026-03-02T09:00:00Z") + minutes * 60_000;
const node = (minutes, status = "True") => ({
  status: { conditions: [{ type: "Ready", status, lastHeartbeatTime: new Date(at(minutes)).toISOString() }] },
});
const usual = [node(-4), node(-2), node(0)];

it.each([
  ["this machine's clock is wrong", 0, -600, usual, 0],
  ["the replies are dated too early", -600, 0, usual, 0],
  ["the replies are dated too late", 600, 0, usual, 0],
  ["both are behind the heartbeats", -600, -300, usual, -2],
  ["one node's clock is ahead", 0, 0, [node(-4), node(-2), node(600)], 0],
  ["one of two nodes' clocks is ahead", 0, 0, [node(-2), node(60)], 0],
  ["the heartbeats are old, and both clocks agree", 0, 0.5, [node(-600)], 0],
  ["no node is ready", 0, -300, [node(-600, "Unknown")], 0],
])("the cluster's time, when %s", (_, server, local, nodes, expected) => {
  const { time, doubt } = clusterTime({ server: at(server), local: at(local) }, nodes);
  expect([time, doubt !== undefined]).toEqual([at(expected), expected !== server]);
});

it.each([
  ["the replies are dated too late", 600, 0, 0],
  ["this machine's clock is wrong", 0, -600, 0],
  ["the replies are early by about a heartbeat's age", -4.5, 0, 0],
  ["the replies are late by about the most that fits", 12.5, 0, 12.5],
])("a watch's clock runs steadily, when %s", (_, server, local, start) => {
  let elapsed = 0;
  const clock = new WatchClock(() => at(local + elapsed));
  for (; elapsed < 60; elapsed += 0.5) {
    clock.hearServer(new Date(at(server + elapsed)).toUTCString());
    clock.hearNodes([node(Math.floor(elapsed / 5) * 5 - 2)]);
    expect(clock.now()).toBe(at(start + elapsed));
  }
});

it("a watch's clock is not moved by heartbeats that an outage has left old, nor by a node that boots fast", () => {
  const clock = new WatchClock(() => at(-6));
  clock.hearServer(new Date(at(0)).toUTCString());
  for (const nodes of [usual, [node(-25)], [node(60)]]) {
    clock.hearNodes(nodes);
    clock.hearServer(new Date(at(0)).toUTCString());
    expect(clock.now()).toBe(at(0));
  }
});
