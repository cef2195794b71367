// plugin/example is written from test/fixtures/example.ts. After changing that, run: npm run goldens
import path from "node:path";
import jsYaml from "js-yaml";
import { expect, it } from "vitest";
import { allDocumentsOf, exampleCluster } from "../fixtures/example.ts";
import { piped, plugin, root } from "../fixtures/plugin.ts";

const folder = path.join(root, "plugin/example");

it("the example cluster is current", async () => {
  const documents = allDocumentsOf(exampleCluster()).map((document) =>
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

it("the plan for it reads as recorded", async () => {
  await expect((await plugin(["plan", "--from", folder], piped)).stdout).toMatchFileSnapshot(
    path.join(folder, "plan.txt"),
  );
});
