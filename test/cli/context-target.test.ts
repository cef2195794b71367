import { expect, it } from "vitest";
import { readConfig } from "../../src/cli/input/config.ts";
import { strayTargets, withContextTarget } from "../../src/cli/input/context-target.ts";
import { parseConfig } from "../../src/config/parse.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { plugin, save, saveCluster } from "../fixtures/plugin.ts";

const config = `targets:
  - { contexts: [prod-eu], to: 4.20.5, via: auto }
  - { contexts: [prod-*, qa], to: 4.19.3 }
  - { contexts: [lab], toLatest: true }
`;
const targetsIn = (text) => readConfig(save("fleet.yaml", text), undefined).contextTargets;
const kubeconfigOn = (context) =>
  save("kubeconfig", {
    "current-context": context,
    contexts: [{ name: context, context: { cluster: "c" } }],
    clusters: [{ name: "c", cluster: { server: "https://127.0.0.1:1" } }],
  });

it.each([
  ["the first entry that matches", { connection: { context: "prod-eu" } }, { version: "4.20.5", via: "auto" }],
  ["a wildcard's", { connection: { context: "prod-us" } }, { version: "4.19.3" }],
  ["the current context's", {}, { latest: true }],
  ["the default for a context that is not named", { connection: { context: "dev" } }, {}],
  ["a flag's", { connection: { context: "prod-eu" }, target: { version: "4.18.10" } }, { version: "4.18.10" }],
  ["--pool's", { target: { pools: ["worker"] } }, { pools: ["worker"] }],
  ["the default for saved files", { source: { savedState: ["dump"] } }, {}],
  ["the default for a server that a flag names", { connection: { server: "https://127.0.0.1:2" } }, {}],
])("the target is %s", async (_, given, expected) => {
  const connection = { kubeconfig: kubeconfigOn("lab"), ...given.connection };
  const request = { source: {}, target: {}, contextTargets: targetsIn(config), ...given, connection };
  expect((await withContextTarget(request)).target).toEqual(expected);
});

it("names a pattern that matches no context", () => {
  expect(strayTargets(targetsIn(config), ["prod-eu", "lab"])).toEqual([expect.stringMatching(/yaml:3: .* "qa"/)]);
});

it.each([
  ["to: 4.20", 'a minor in quotes such as "4.20"'],
  ["to: latest", "targets.to must be a version"],
  ['to: "4.20", via: auto, toImage: a.invalid/r:1', "must be its whole version"],
  ["via: auto", "names no target"],
  ["to: 4.19.3, toLatest: true", "toLatest goes with no other"],
  ["to: 4.19.3, via: 4.18.10", "from one even minor to the next"],
  ["too: 4.19.3", 'Did you mean "to"?'],
])("refuses %s, on its line", (keys, cause) => {
  const parse = () => parseConfig(`targets:\n  - { contexts: [a], ${keys} }`, "f");
  expect(parse).toThrow(cause);
  expect(parse).toThrow(/^f:2: /);
});

it.each([[[]], [["plan"]]])("reaches the command %j", async (command) => {
  const flags = ["--from", saveCluster(new Cluster()), "--context", "qa", "--config", save("fleet.yaml", config)];
  expect(JSON.parse((await plugin([...command, ...flags, "-o", "json"])).stdout).target.version).toBe("4.19.3");
});
