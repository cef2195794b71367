import { readFileSync } from "node:fs";
import path from "node:path";
import Ajv from "ajv/dist/2020.js";
import jsYaml from "js-yaml";
import { expect, it } from "vitest";
import { replyOf, riskOf, serveGraph } from "../fixtures/graph.ts";
import { plugin, root, save, saveCluster, scratch } from "../fixtures/plugin.ts";
import { clusterAt } from "../fixtures/route.ts";

/** The cluster's files, and the discovery document of one that serves none of the APIs that they lack. */
function savedWhole(cluster) {
  const discovery = {
    apiVersion: "apidiscovery.k8s.io/v2",
    items: [{ metadata: { name: "apps" } }],
    kind: "APIGroupDiscoveryList",
  };
  const dir = path.dirname(saveCluster(cluster));
  save("aggregated-discovery-apis.yaml", discovery, dir);
  save(
    "configmaps.all-namespaces.json",
    { apiVersion: "v1", kind: "ConfigMapList", items: cluster.all("ConfigMap") },
    dir,
  );
  return ["--from", dir];
}

const hostile = { ...riskOf("Leak", "Always"), message: "<script>x</script> \u001b[2J [a](b)" };
const reply = replyOf(["4.16.8 4.16.50", "4.16.50 4.17.40", "4.17.40 4.18.30", ["4.17.40 4.18.31", hostile]]);

it("writes each format of one route, and exits 2 for a risk that applies", async () => {
  const dir = scratch();
  const formats = ["text", "yaml", "markdown", "html"];
  const reports = formats.flatMap((format) => ["--report", `${format}=${path.join(dir, format)}`]);
  const input = ["--from", saveCluster(clusterAt("4.16.8")), "--graph", save("graph.json", reply)];
  const { code, stdout, stderr } = await plugin(["route", "--to", "4.18.31", ...input, ...reports, "-o", "json"]);
  const route = JSON.parse(stdout);
  expect([code, stderr, route.hops.map(({ recommended }) => recommended)]).toEqual([2, "", [true, true, false]]);
  const validate = new Ajv({ strict: true }).compile(
    JSON.parse(readFileSync(path.join(root, "docs/route.schema.json"))),
  );
  expect(validate(route), JSON.stringify(validate.errors)).toBe(true);

  const [text, yaml, markdown, html] = formats.map((format) => readFileSync(path.join(dir, format), "utf8"));
  expect(jsYaml.load(yaml)).toEqual(route);
  for (const shown of [text, markdown, html]) {
    for (const words of ["BLOCKED", "Hop 3: 4.17.40 → 4.18.31", route.hops[2].image, "Leak"])
      expect(shown).toContain(words);
    expect(shown).not.toContain("\u001b");
  }
  expect(html).not.toContain("<script>");
  expect(markdown).toContain("`<script>x</script>`");
});

it("prints an ImageSetConfiguration for just the route's releases, and none without a graph", async () => {
  const { url, requests } = await serveGraph(reply);
  const args = ["-o", "imageset", "route", "--to", "4.18", ...savedWhole(clusterAt("4.16.8", { upstream: url }))];
  const offline = await plugin(args);
  expect([offline.code, offline.stdout, requests]).toEqual([3, "", []]);
  expect(offline.stderr).toMatch(/^ +curl .*stable-4\.18\}'$/m);

  const { code, stdout } = await plugin([...args, "--online"]);
  const channels = ["4.16.50", "4.17.40", "4.18.30"].map((version) => ({
    name: `stable-${version.slice(0, 4)}`,
    minVersion: version,
    maxVersion: version,
  }));
  expect([code, jsYaml.load(stdout)]).toEqual([
    0,
    {
      apiVersion: "mirror.openshift.io/v2alpha1",
      kind: "ImageSetConfiguration",
      mirror: { platform: { architectures: ["amd64"], channels, graph: true } },
    },
  ]);
});

it("is incomplete for files that lack what a gate rests on, and ready where they show that there is none", async () => {
  const config = save("fleet.yaml", 'targets: [{ contexts: [qa], to: "4.17" }]');
  const flags = ["--graph", save("graph.json", reply), "--context", "qa", "--config", config];
  const cluster = clusterAt("4.16.8");
  const partial = await plugin(["route", ...flags, "--from", saveCluster(cluster)]);
  expect([partial.code, partial.stdout]).toEqual([3, expect.stringContaining("the files hold no Network cluster")]);
  const capture = path.join(scratch(), "capture.json.gz");
  await plugin(["capture", capture, ...savedWhole(cluster)]);
  const whole = await plugin(["route", ...flags, "--from", capture]);
  expect([whole.code, whole.stdout]).toEqual([0, expect.stringContaining("READY: 2 hops to 4.17.40")]);
});

it("names a target that cannot be chosen, and pauses the pools of --via whichever checks run", async () => {
  const only = ["--from", saveCluster(clusterAt("4.16.50", { offers: ["4.17.40"] })), "--only", "update-path"];
  expect((await plugin([...only, "--to", "4.18"])).stdout).toContain("Target: 4.18, to which no update");
  expect((await plugin([...only, "--to", "4.18.30", "--via", "auto"])).stdout).toContain("pause worker");
});

it.each([
  ["route", "needs a destination"],
  ["route --to 4.20 --via auto", "--via does not go with route"],
  ["route --to 4.20 --report junit=route.xml", "does not go with route"],
  ["-o imageset", "does not go with"],
])("%s is an error", async (line, cause) => {
  expect(await plugin(line.split(" "))).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});
