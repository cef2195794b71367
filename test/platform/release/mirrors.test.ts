import { expect, it } from "vitest";
import { parseImage } from "../../../src/platform/release/image-reference.ts";
import { forbiddingPolicy, routeFor } from "../../../src/platform/release/mirrors.ts";
import { credentialFor } from "../../../src/sources/registry/credentials.ts";
import { digestOf } from "../../fixtures/objects.ts";

const image = parseImage(`src.invalid/ocp/release@${digestOf("a")}`);
const rule = (source, mirrors, serves = "digest") => ({
  source,
  mirrors,
  serves,
  mirrorSourcePolicy: "",
  origin: { kind: "K", name: "n" },
});
const mirrorsOf = (...rules) => routeFor(image, rules).mirrors.map(({ repository }) => repository);

it("replaces the matched part, which ends at a separator", () => {
  expect(mirrorsOf(rule("src.invalid/ocp", ["m.invalid:5000/x"]))).toEqual(["m.invalid:5000/x/release"]);
  expect(mirrorsOf(rule("*.invalid", ["m.example/x"]))).toEqual(["m.example/x/ocp/release"]);
  expect(mirrorsOf(rule("src.invalid/ocp/rel", ["m.invalid/x"]))).toEqual([]);
});

it("uses only the longest source, even one that serves tags alone", () => {
  const broad = rule("src.invalid", ["broad.invalid"]);
  expect(mirrorsOf(broad, rule("src.invalid/ocp", ["narrow.invalid"]))).toEqual(["narrow.invalid/release"]);
  expect(mirrorsOf(broad, rule("src.invalid/ocp", ["narrow.invalid"], "tag"))).toEqual([]);
});

it.each([
  ["zb bc", "zbc"],
  ["c a", "ac"],
  ["ba ab", "ab"],
])("merges the lists %s into %s", (lists, merged) => {
  const rules = lists.split(" ").map((list) =>
    rule(
      "src.invalid/ocp/release",
      [...list].map((letter) => `${letter}.invalid/r`),
    ),
  );
  expect(
    mirrorsOf(...rules)
      .map((mirror) => mirror[0])
      .join(""),
  ).toBe(merged);
});

it("applies registry policy to the original name, exempting the current release's repository from a block", () => {
  const policy = (sources, current) =>
    forbiddingPolicy(image, { allowedRegistries: [], blockedRegistries: [], ...sources }, current);
  expect(policy({ allowedRegistries: ["mirror.invalid"] })).toBe("allowedRegistries");
  expect(policy({ allowedRegistries: ["src.invalid/ocp"] })).toBeUndefined();
  expect(policy({ blockedRegistries: ["src.invalid"] })).toBe("blockedRegistries");
  expect(policy({ blockedRegistries: ["src.invalid"] }, image)).toBeUndefined();
});

it("takes the most specific credential, and no other host's", () => {
  const authFor = (...keys) =>
    credentialFor(new Map(keys.map((key) => [key, { auth: key, identitytoken: "" }])), image)?.auth;
  expect(authFor("src.invalid", "src.invalid/ocp", "https://src.invalid/v1/")).toBe("src.invalid/ocp");
  expect(authFor("https://src.invalid/v1/")).toBe("https://src.invalid/v1/");
  expect(authFor("src.invalid:5000", "*.invalid", "src.invalid/oc")).toBeUndefined();
});
