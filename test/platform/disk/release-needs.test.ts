import { expect, it } from "vitest";
import { nodes } from "../../../src/cluster/inputs/nodes.ts";
import { pods } from "../../../src/cluster/inputs/pods.ts";
import { estimatedNeeds } from "../../../src/platform/disk/need.ts";
import { sizedNeeds } from "../../../src/platform/disk/release-needs.ts";
import { Cluster } from "../../fixtures/cluster.ts";
import { digestOf } from "../../fixtures/objects.ts";

const MB = 1e6;
const names = Array.from({ length: 20 }, (_, index) => `part${index}`);
const running = (name) => `registry.invalid/art@${digestOf(`old ${name}`)}`;
const component = (name, ...layers) => ({
  names: [name],
  image: `registry.invalid/art@${digestOf(name)}`,
  layers: { amd64: layers.map(([digest, size]) => ({ digest, size: size * MB })) },
});
const sizes = {
  components: [
    ...names.map((name) => component(name, ["base", 100], [name, 100])),
    component("rhel-coreos", ["os", 1000]),
  ],
  runningComponents: Object.fromEntries(names.map((name) => [digestOf(`old ${name}`), [name]])),
};

function masterNeed(listedBytes, change = () => {}) {
  const cluster = new Cluster();
  for (const [index, name] of names.slice(0, 19).entries())
    cluster.addPod(`openshift-x/${name}`, `master-${index % 3}`, {
      spec: { containers: [{ name, image: running(name) }] },
    });
  cluster.node("master-0").status.images = names.map((name) => ({ names: [running(name)], sizeBytes: listedBytes }));
  const changed = structuredClone(sizes);
  change(changed, cluster);
  const parsed = ({ kind, schema }) => cluster.all(kind).map((item) => schema.parse(item));
  const { low, high } = sizedNeeds(estimatedNeeds, changed, parsed(nodes), parsed(pods)).master;
  return [low, high].map((bytes) => Math.round(bytes / MB));
}

it("scales 2,000 MB of layers by the growth that the nodes' own images show", () => {
  expect(masterNeed(500 * MB)).toEqual([2000 + 4750, 2000 + 5500]);
});

it("keeps the usual growth where a runtime lists compressed sizes", () => {
  expect(masterNeed(200 * MB)).toEqual([2000 + 4000, 2000 + 6000]);
});

it("allows for an unchanged image until every node has it, since a drain moves its pod", () => {
  const unchanged = ({ components }) => {
    components[0].image = running("part0");
  };
  expect(masterNeed(200 * MB, unchanged)).toEqual([2000 + 3600, 2000 + 6000]);
  const everywhere = (changed, cluster) => {
    unchanged(changed);
    for (const node of ["master-1", "master-2"])
      cluster.node(node).status.images = [{ names: [running("part0")], sizeBytes: 200 * MB }];
  };
  expect(masterNeed(200 * MB, everywhere)).toEqual([2000 + 3600, 2000 + 5400]);
});

it.each([
  ["new-operator", false, 300],
  ["rhel-coreos-extensions", true, 300],
  ["pod", true, 300],
  ["rhel-coreos-10", false, 0],
])("allows for %s, which no pod names", (name, isRunning, more) => {
  const add = ({ components, runningComponents }) => {
    components.push(component(name, [name, 100]));
    if (isRunning) runningComponents[digestOf(`old ${name}`)] = [name];
  };
  expect(masterNeed(200 * MB, add)).toEqual([2000 + 4000, 2000 + 6000 + more]);
});

it("keeps the estimate for nodes whose architecture was not measured", () => {
  const unnamed = (_, cluster) => {
    for (const { status } of cluster.all("Node")) status.nodeInfo.architecture = "";
  };
  expect(masterNeed(200 * MB, unnamed)).toEqual([13_000, 16_000]);
});
