import { expect, it } from "vitest";
import { proxyFor } from "../../../src/platform/release/proxy.ts";

it.each([
  ["foo.example", "foo.example", false],
  ["foo.example", "a.foo.example", false],
  ["foo.example", "barfoo.example", true],
  [".foo.example", "foo.example", true],
  ["*.foo.example", "a.foo.example", false],
  ["foo.example:5000", "foo.example", true],
  ["x, foo.example:443", "foo.example", false],
  ["192.0.2.0/24", "192.0.2.7:6443", false],
  ["192.0.2.0/24", "foo.example", true],
  ["2001:db8::/32", "[2001:db8::1]", false],
  ["*", "foo.example", false],
  ["", "127.0.0.9", false],
  ["", "localhost", false],
])("with noProxy %j, %s is proxied: %s", (noProxy, host, proxied) => {
  const proxy = proxyFor(new URL(`https://${host}`), { httpProxy: "", httpsProxy: "proxy.invalid:3128", noProxy });
  expect(proxy).toBe(proxied ? "http://proxy.invalid:3128" : undefined);
});
