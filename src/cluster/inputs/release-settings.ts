// What the registry probe reads from the cluster. No snapshot holds these, so they are listed apart.

import type { Resource } from "../resource.ts";
import { type ConfigMap, configMap } from "./config-maps.ts";
import { clusterProxy, imageConfig, mirrorResources, trustBundles } from "./image-config.ts";
import { featureGate, imagePolicies, releaseVerification, signatureMaps } from "./signatures.ts";

/** All but the pull secret, and the ConfigMaps below. */
export const settingResources: readonly Resource[] = [
  ...mirrorResources,
  imageConfig,
  clusterProxy,
  ...trustBundles,
  imagePolicies,
  featureGate,
  releaseVerification,
  signatureMaps,
];

/** The CAs of registries and signature stores are ConfigMaps here, under names that the administrator chose. */
export const caNamespace = "openshift-config";

export function caMap(name: string): Resource<ConfigMap> {
  return configMap(caNamespace, encodeURIComponent(name));
}
