import * as z from "zod";
import { flag, integer, list, optional, struct, text, words } from "../fields.ts";
import { conditions, ownedMetadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const release = struct({ version: text, image: text });
export type Release = z.output<typeof release>;

const conditionalUpdate = z.object({
  release,
  risks: list(z.object({ name: text, message: text, url: text, conditions })),
  conditions,
});

/** Enough of the managed fields to tell when the spec was edited. */
const managedFields = list(z.object({ time: text, fieldsV1: struct({ "f:spec": optional(struct({})) }) }));

const schema = z.object({
  metadata: ownedMetadata().and(z.object({ managedFields })),
  spec: struct({
    clusterID: text,
    channel: text,
    upstream: text,
    desiredUpdate: optional(
      struct({
        version: text,
        image: text,
        architecture: text,
        force: flag,
        acceptRisks: list(z.object({ name: text })),
      }),
    ),
    signatureStores: optional(z.array(z.object({ url: text, ca: struct({ name: text }) }))),
    overrides: list(
      z.object({ group: optional(z.string()), kind: text, namespace: text, name: text, unmanaged: flag }),
    ),
  }),
  status: struct({
    observedGeneration: integer,
    desired: struct({ version: text, image: text, channels: words }),
    history: list(z.object({ state: text, version: text, image: text, startedTime: text, completionTime: text })),
    capabilities: struct({ enabledCapabilities: words, knownCapabilities: words }),
    availableUpdates: list(release),
    conditionalUpdates: list(conditionalUpdate),
    conditions,
  }),
});
export type ClusterVersion = z.output<typeof schema>;

export const clusterVersion = defineResource("config.openshift.io/v1", "ClusterVersion", { name: "version", schema });
