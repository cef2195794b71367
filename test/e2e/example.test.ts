// plugin/example is written from this fixture. After changing it, run: npx vitest run test/example.test.ts -u
import { readFileSync } from "node:fs";
import path from "node:path";
import jsYaml from "js-yaml";
import { expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { GB, object } from "../fixtures/objects.ts";
import { documentsOf, piped, plugin, root } from "../fixtures/plugin.ts";

const folder = path.join(root, "plugin/example");

it("the example cluster is current", async () => {
  const cluster = new Cluster();
  cluster.version.status.availableUpdates.shift();
  cluster.fillDisk("master-0", { capacity: 30 * GB, used: 18 * GB, images: 14 * GB });
  cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 } });
  cluster.addApp("shop/web", ["worker-0", "worker-2"], { kind: "ReplicaSet", budget: { maxUnavailable: 1 } });
  const scaled = { scaleTargetRef: { kind: "ReplicaSet", name: "web" }, minReplicas: 2, maxReplicas: 4 };
  cluster.add(object("autoscaling/v2", "HorizontalPodAutoscaler", "shop/web", { spec: scaled }));
  const documents = documentsOf(cluster).map((document) =>
    jsYaml.dump(document, { noRefs: true, skipInvalid: true, flowLevel: 4, lineWidth: -1 }),
  );
  await expect(["# A made-up cluster, for `npm start`.\n", ...documents].join("---\n")).toMatchFileSnapshot(
    path.join(folder, "cluster.yaml"),
  );
});

it("the report on it reads as recorded", async () => {
  const { stdout } = await plugin(["--from", folder, "--skip", "payload"], piped);
  await expect(stdout).toMatchFileSnapshot(path.join(folder, "report.txt"));
});

it("the README quotes that report", () => {
  const [, quoted] = /^\$ oc upgrade-preflight\n([^`]+)/m.exec(readFileSync(path.join(root, "README.md"), "utf8"));
  const report = readFileSync(path.join(folder, "report.txt"), "utf8");
  expect(report.split("\n")).toEqual(expect.arrayContaining(quoted.split("\n")));
});

it("the plan for it reads as recorded", async () => {
  await expect((await plugin(["plan", "--from", folder], piped)).stdout).toMatchFileSnapshot(
    path.join(folder, "plan.txt"),
  );
});
