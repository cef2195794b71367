// What decides how a node pulls. The pull secret and the proxy's URL hold credentials, so the registry
// probe reads these itself and only its result enters the snapshot.
import * as z from "zod";
import { list, struct, text, textMap, words } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource, type Resource } from "../resource.ts";
import { configMap } from "./config-maps.ts";

const mirrorRule = z.object({ source: text, mirrors: words, mirrorSourcePolicy: text });
export type MirrorRule = z.output<typeof mirrorRule>;

const mirrorSet = z.object({
  metadata: metadata(),
  spec: struct({
    imageDigestMirrors: list(mirrorRule),
    imageTagMirrors: list(mirrorRule),
    repositoryDigestMirrors: list(mirrorRule),
  }),
});
export type MirrorSet = z.output<typeof mirrorSet>;

export const mirrorKinds = {
  digestMirrors: defineResource("config.openshift.io/v1", "ImageDigestMirrorSet", { schema: mirrorSet }),
  tagMirrors: defineResource("config.openshift.io/v1", "ImageTagMirrorSet", { schema: mirrorSet }),
  contentSourcePolicies: defineResource("operator.openshift.io/v1alpha1", "ImageContentSourcePolicy", {
    schema: mirrorSet,
  }),
};
export const mirrorResources: readonly Resource<MirrorSet>[] = Object.values(mirrorKinds);

const registrySources = struct({
  insecureRegistries: words,
  allowedRegistries: words,
  blockedRegistries: words,
  containerRuntimeSearchRegistries: words,
});
export type RegistrySources = Omit<z.output<typeof registrySources>, "containerRuntimeSearchRegistries">;

export const imageConfig = defineResource("config.openshift.io/v1", "Image", {
  name: "cluster",
  schema: z.object({
    metadata: metadata(),
    spec: struct({ additionalTrustedCA: struct({ name: text }), registrySources }),
  }),
});

export const clusterProxy = defineResource("config.openshift.io/v1", "Proxy", {
  name: "cluster",
  schema: z.object({ metadata: metadata(), status: struct({ httpProxy: text, httpsProxy: text, noProxy: text }) }),
});

export const pullSecret = defineResource("v1", "Secret", {
  namespaced: true,
  namespaces: ["openshift-config"],
  name: "pull-secret",
  schema: z.object({ metadata: metadata(), data: textMap([".dockerconfigjson"]) }),
});

/** The system's roots plus the proxy's `trustedCA`. */
export const trustedBundle = configMap("openshift-config-managed", "trusted-ca-bundle");

/** With the installer's `additionalTrustBundle`. */
export const trustBundles = [trustedBundle, configMap("openshift-config", "user-ca-bundle")];
