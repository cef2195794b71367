import { expect, it } from "vitest";
import { Pace } from "../../../src/sources/net/pace.ts";

it("holds back no request until a server has answered 429", async () => {
  const pace = new Pace();
  let sent = 0;
  const ask = (status) => pace.run(async () => ({ status, headers: {}, body: sent++ }));
  await Promise.all([200, 404, 503].map(ask));
  void Array.from({ length: 100 }, () => ask(200));
  expect(sent).toBe(103);
  await ask(429);
  const held = ask(200);
  expect(sent).toBe(104);
  await held;
  expect(sent).toBe(105);
});
