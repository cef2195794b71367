import { expect, it } from "vitest";
import { fullName } from "../../src/platform/images/names.ts";
import { keyringIn, matching } from "../../src/sources/registry/keyring.ts";

const encoded = (text) => Buffer.from(text).toString("base64");

it.each([
  ["apps.invalid", "apps.invalid/shop/app", true],
  ["https://apps.invalid/v1/", "apps.invalid/shop/app", true],
  ["apps.invalid/shop", "apps.invalid/shop/app", true],
  ["*.apps.invalid", "eu.apps.invalid/shop/app", true],
  ["https://index.docker.io/v1/", "docker.io/nginx", true],
  ["apps.invalid/bank", "apps.invalid/shop/app", false],
  ["apps.invalid", "apps.invalid:5000/shop/app", false],
  ["apps.invalid:*", "apps.invalid:5000/shop/app", false],
  ["apps.invalid", "apps.invalid.other.invalid/shop/app", false],
  ["apps.invalid", "other.invalid/apps.invalid/app", false],
  ["*.apps.invalid", "a.b.apps.invalid/shop/app", false],
])("a pull secret for %s and the image %s: %s", (key, image, matches) => {
  const entries = { [key]: { username: "a", password: "b" } };
  const secrets = [
    { ".dockerconfigjson": encoded(JSON.stringify({ auths: entries })) },
    { ".dockercfg": encoded(JSON.stringify(entries)) },
  ];
  for (const data of secrets)
    expect(matching(keyringIn(data), fullName(image)).map(({ auth }) => auth)).toEqual(matches ? [encoded("a:b")] : []);
});
