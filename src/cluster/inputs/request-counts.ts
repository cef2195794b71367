import * as z from "zod";
import { integer, list, struct, text } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const byUser = list(z.object({ username: text, userAgent: text, requestCount: integer }));

const schema = z.object({
  metadata: metadata(),
  status: struct({
    removedInRelease: text,
    requestCount: integer,
    last24h: list(struct({ byNode: list(z.object({ requestCount: integer, byUser })) })),
  }),
});
export type RequestCount = z.output<typeof schema>;

export const requestCounts = defineResource("apiserver.openshift.io/v1", "APIRequestCount", { schema });
