import { expect, it } from "vitest";
import { withoutCredentials } from "../../src/util/credentials.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const auth = base64("robot:hunter2");
const jwt = [{ alg: "RS256" }, { sub: "system:serviceaccount:a:b" }, "hunter2"]
  .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
  .join(".");
const secret = { auths: { "mirror.example:5000": { auth, password: 'a "hunter2" b\\', email: "ops@example.com" } } };
const json = JSON.stringify(secret);

it.each([
  [`token ${jwt} has expired.`, "token REDACTED has expired."],
  [`rejected ${jwt}.`, "rejected REDACTED."],
  [json, '{"auths":{"mirror.example:5000":{"auth":"REDACTED","password":"REDACTED","email":"ops@example.com"}}}'],
  [`auths:\n  mirror.example:\n    auth: ${auth}\n`, "auths:\n  mirror.example:\n    auth: REDACTED\n"],
  [`map[auths:map[mirror.example:map[auth:${auth}]]]`, "map[auths:map[mirror.example:map[auth:REDACTED]]]"],
  [`cannot parse {"auths":{"a":{"auth":"${auth.slice(0, 9)}`, 'cannot parse {"auths":{"a":{"auth":"REDACTED'],
  ...[undefined, 2, 4, "\t"].map((indent) => [
    `data: ${base64(JSON.stringify(secret, null, indent))};`,
    "data: REDACTED;",
  ]),
])("cuts the credential from %j", (text, expected) => {
  expect(withoutCredentials(text)).toBe(expected);
});

it.each([JSON.stringify(json), JSON.stringify(JSON.stringify(json)), JSON.stringify(secret, null, 2)])(
  "cuts a pull secret that was quoted or indented: %s",
  (text) => {
    const cut = withoutCredentials(text);
    expect([cut.includes(auth), cut.includes("hunter2"), cut.includes("ops@example.com")]).toEqual([
      false,
      false,
      true,
    ]);
  },
);

it.each([
  "auth: basic is not supported",
  "pod keyJar-7d9.shop.svc failed",
  'secret "password" not found',
  base64(`{"a":1}`),
])("leaves %j alone", (text) => expect(withoutCredentials(text)).toBe(text));
