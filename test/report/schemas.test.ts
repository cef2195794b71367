import { expect, it } from "vitest";
import * as z from "zod";
import { configSchema } from "../../src/config/schema.ts";
import { eventSchema } from "../../src/report/events.ts";
import { fixListSchema } from "../../src/report/fixes.ts";
import { fleetSchema } from "../../src/report/fleet.ts";
import { planSchema } from "../../src/report/plan.ts";
import { reportSchema } from "../../src/report/report.ts";
import { routeSchema } from "../../src/report/route.ts";
import { fleetStatusSchema, statusSchema } from "../../src/report/status.ts";

it.each([
  ["report", reportSchema, {}],
  ["plan", planSchema, {}],
  ["fixes", fixListSchema, {}],
  ["route", routeSchema, {}],
  ["events", eventSchema, {}],
  ["fleet", fleetSchema, {}],
  ["status", statusSchema, {}],
  ["fleet-status", fleetStatusSchema, {}],
  ["config", configSchema, { target: "draft-7" }],
])("publishes the current %s schema", async (name, schema, options) => {
  const published = z.toJSONSchema(schema, { io: "input", ...options });
  await expect(`${JSON.stringify(published, null, 2)}\n`).toMatchFileSnapshot(`../../docs/${name}.schema.json`);
});
