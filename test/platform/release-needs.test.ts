import { expect, it } from "vitest";
import { nodes } from "../../src/cluster/nodes.ts";
import { pods } from "../../src/cluster/pods.ts";
import { estimatedNeeds } from "../../src/platform/disk-need.ts";
import { sizedNeeds } from "../../src/platform/release-needs.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { digestOf } from "../fixtures/objects.ts";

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

function masterNeed(listedBytes) {
  const cluster = new Cluster();
  for (const [index, name] of names.slice(0, 19).entries())
    cluster.addPod(`openshift-x/${name}`, `master-${index % 3}`, {
      spec: { containers: [{ name, image: running(name) }] },
    });
  cluster.node("master-0").status.images = names.map((name) => ({ names: [running(name)], sizeBytes: listedBytes }));
  const parsed = ({ kind, schema }) => cluster.all(kind).map((item) => schema.parse(item));
  const { low, high } = sizedNeeds(estimatedNeeds, sizes, parsed(nodes), parsed(pods)).master;
  return [low, high].map((bytes) => Math.round(bytes / MB));
}

it("scales 2,000 MB of layers by the growth that the nodes' own images show", () => {
  expect(masterNeed(500 * MB)).toEqual([2000 + 4750, 2000 + 5500]);
});

it("keeps the usual growth where a runtime lists compressed sizes", () => {
  expect(masterNeed(200 * MB)).toEqual([2000 + 4000, 2000 + 6000]);
});
