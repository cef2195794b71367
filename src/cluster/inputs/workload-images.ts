// What shows whether a workload's image can still be pulled.
import * as z from "zod";
import { list, optional, struct, text, textMap } from "../fields.ts";
import { metadata, ownedMetadata } from "../meta.ts";
import { shortfall } from "../reading.ts";
import { defineResource } from "../resource.ts";

export const imageRegistry = defineResource("imageregistry.operator.openshift.io/v1", "Config", {
  name: "cluster",
  schema: z.object({
    metadata: ownedMetadata(),
    spec: struct({ managementState: text, storage: struct({ emptyDir: optional(z.object({})) }) }),
  }),
});

export const imageStreams = defineResource("image.openshift.io/v1", "ImageStream", {
  namespaced: true,
  schema: z.object({
    metadata: metadata(),
    status: struct({
      tags: list(z.object({ tag: text, items: list(z.object({ image: text, dockerImageReference: text })) })),
    }),
  }),
});

/** Read by name, and only for --workload-images. No snapshot or capture holds one. */
export const podPullSecret = defineResource("v1", "Secret", {
  namespaced: true,
  schema: z.object({ metadata: metadata(), data: textMap([".dockerconfigjson", ".dockercfg"]) }),
});

export const imageAnswersInput = "workload images";

/** It holds none of a registry's own words, since a tenant chooses the registry. */
export const imageAnswer = z.object({
  image: z.string(),
  /** The pull secrets that it was asked with: see `keyringOf`. */
  keyring: z.string(),
  outcome: z.enum([
    "served",
    "missing",
    "unauthorized",
    "untrusted",
    "rate-limited",
    "unreachable",
    "refers-elsewhere",
    "not-asked",
  ]),
  /** The hosts that gave this outcome. */
  hosts: z.array(z.string()),
  /** A node may have another place to try, or other credentials. */
  partial: z.boolean(),
  /** What a node would have used, and was not read. */
  unread: shortfall.optional(),
});
export type ImageAnswer = z.output<typeof imageAnswer>;
