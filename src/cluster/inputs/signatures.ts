// What decides which signatures a release needs.
import * as z from "zod";
import { struct, text, words } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";
import { configMap } from "./config-maps.ts";

export const managedNamespace = "openshift-config-managed";
export const signatureLabel = "release.openshift.io/verification-signatures";

/** The running release's keyrings and signature stores. */
export const releaseVerification = configMap(managedNamespace, "release-verification");

export const signatureMaps = { ...releaseVerification, name: undefined, labelSelector: signatureLabel };

const imagePolicy = z.object({
  metadata: metadata(["*release.openshift.io/*"]),
  spec: struct({
    scopes: words,
    policy: struct({
      rootOfTrust: struct({ policyType: text, publicKey: struct({ keyData: text, rekorKeyData: text }) }),
      signedIdentity: struct({
        matchPolicy: text,
        exactRepository: struct({ repository: text }),
        remapIdentity: struct({ prefix: text, signedPrefix: text }),
      }),
    }),
  }),
});
export type ImagePolicy = z.output<typeof imagePolicy>;

export const imagePolicies = defineResource("config.openshift.io/v1", "ClusterImagePolicy", { schema: imagePolicy });

export const featureGate = defineResource("config.openshift.io/v1", "FeatureGate", {
  name: "cluster",
  schema: z.object({ metadata: metadata(), spec: struct({ featureSet: text }) }),
});
