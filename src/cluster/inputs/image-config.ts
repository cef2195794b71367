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

const config = { group: "config.openshift.io", version: "v1" };

export const mirrorResources: readonly Resource<MirrorSet>[] = [
  { ...config, plural: "imagedigestmirrorsets", kind: "ImageDigestMirrorSet", schema: mirrorSet },
  { ...config, plural: "imagetagmirrorsets", kind: "ImageTagMirrorSet", schema: mirrorSet },
  {
    group: "operator.openshift.io",
    version: "v1alpha1",
    plural: "imagecontentsourcepolicies",
    kind: "ImageContentSourcePolicy",
    schema: mirrorSet,
  },
];

const registrySources = struct({
  insecureRegistries: words,
  allowedRegistries: words,
  blockedRegistries: words,
});
export type RegistrySources = z.output<typeof registrySources>;

export const imageConfig = defineResource({
  ...config,
  plural: "images",
  kind: "Image",
  name: "cluster",
  schema: z.object({
    metadata: metadata(),
    spec: struct({ additionalTrustedCA: struct({ name: text }), registrySources }),
  }),
});

export const clusterProxy = defineResource({
  ...config,
  plural: "proxies",
  kind: "Proxy",
  name: "cluster",
  schema: z.object({ metadata: metadata(), status: struct({ httpProxy: text, httpsProxy: text, noProxy: text }) }),
});

export const pullSecret = defineResource({
  group: "",
  version: "v1",
  plural: "secrets",
  kind: "Secret",
  namespaced: true,
  namespaces: ["openshift-config"],
  name: "pull-secret",
  schema: z.object({ metadata: metadata(), data: textMap([".dockerconfigjson"]) }),
});

/** The system's roots plus the proxy's `trustedCA`, and the installer's `additionalTrustBundle`. */
export const trustBundles = [
  configMap("openshift-config-managed", "trusted-ca-bundle"),
  configMap("openshift-config", "user-ca-bundle"),
];
