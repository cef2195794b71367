import { viewOf } from "../../../src/engine/runner.ts";
import { defaultSettings } from "../../../src/engine/settings.ts";
import { forecastOf } from "../../../src/rehearsal/forecast.ts";
import { rehearsalInputs } from "../../../src/rehearsal/model/model.ts";
import { gather } from "../../../src/sources/gather.ts";
import { largeCluster } from "../../fixtures/large-cluster.ts";
import { sourceOf } from "../../fixtures/source.ts";
import { shapes } from "./shapes.ts";

const [nodes, pods, shapeIndex] = process.argv.slice(2).map(Number);
const cluster = () => largeCluster(nodes, pods, { shape: Object.values(shapes)[shapeIndex](nodes) });

gather(sourceOf(cluster()), { inputs: new Set(rehearsalInputs), target: {} }).then(async (snapshot) => {
  const { inputs, context } = viewOf(snapshot, { target: {}, settings: defaultSettings });
  // The garbage of building the cluster is not the rehearsal's.
  globalThis.gc?.();
  await new Promise((resolve) => setTimeout(resolve, 300));
  const start = process.cpuUsage();
  const { variants, obstacles } = forecastOf(inputs, context);
  const { user, system } = process.cpuUsage(start);
  console.log(JSON.stringify({ cpuMs: (user + system) / 1000, variants, obstacles: obstacles.length }));
});
