import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CORE_SCHEMA, load } from "js-yaml";
import type { KubeObject, Objects } from "./objects.ts";
import { repoRoot } from "./tools.ts";
import { waitFor } from "./wait.ts";

const realCrds = join(repoRoot, "../shared/crds");

interface Kind {
  kind: string;
  plural?: string;
  shortNames?: string[];
  namespaced?: true;
  noStatus?: true;
}

const kinds: Record<string, Kind[]> = {
  "apiserver.openshift.io/v1": [{ kind: "APIRequestCount" }],
  "config.openshift.io/v1": [
    { kind: "ClusterImagePolicy", plural: "clusterimagepolicies" },
    { kind: "ClusterOperator", shortNames: ["co"] },
    { kind: "ClusterVersion" },
    { kind: "FeatureGate" },
    { kind: "Image" },
    { kind: "ImageDigestMirrorSet", shortNames: ["idms"] },
    { kind: "ImageTagMirrorSet", shortNames: ["itms"] },
    { kind: "Infrastructure" },
    { kind: "Proxy", plural: "proxies" },
    { kind: "Scheduler" },
  ],
  "machine.openshift.io/v1beta1": [{ kind: "MachineHealthCheck", shortNames: ["mhc", "mhcs"], namespaced: true }],
  "machineconfiguration.openshift.io/v1": [
    { kind: "MachineConfig", shortNames: ["mc"], noStatus: true },
    { kind: "MachineConfigNode" },
    { kind: "MachineConfigPool", shortNames: ["mcp"] },
  ],
  "operator.openshift.io/v1": [
    { kind: "Etcd" },
    { kind: "KubeAPIServer" },
    { kind: "KubeControllerManager" },
    { kind: "KubeScheduler" },
  ],
  "operator.openshift.io/v1alpha1": [{ kind: "ImageContentSourcePolicy", plural: "imagecontentsourcepolicies" }],
  "route.openshift.io/v1": [{ kind: "Route", namespaced: true }],
};

export async function installOpenShiftCrds(objects: Objects): Promise<void> {
  const useReal = process.env.LAB_CRDS !== "minimal" && existsSync(realCrds);
  const crds = useReal ? readRealCrds() : minimalCrds();
  await objects.apply(crds);
  for (const crd of crds) {
    await waitFor(`${crd.metadata.name} to be established`, async () => {
      const { status } = await objects.get<{ status: { conditions: { type: string; status: string }[] } }>(crd);
      return status.conditions.some(({ type, status }) => type === "Established" && status === "True");
    });
  }
}

function readRealCrds(): KubeObject[] {
  return readdirSync(realCrds)
    .filter((file) => file.endsWith(".yaml"))
    .map((file) => load(readFileSync(join(realCrds, file), "utf8"), { schema: CORE_SCHEMA }) as KubeObject)
    .map((crd) => ({ ...crd, status: undefined }));
}

function minimalCrds(): KubeObject[] {
  return Object.entries(kinds).flatMap(([apiVersion, list]) => list.map((kind) => minimalCrd(apiVersion, kind)));
}

/** A CRD that accepts any content, for a kind whose real definition is not at hand. */
export function minimalCrd(apiVersion: string, options: Kind): KubeObject {
  const { kind, plural = `${kind.toLowerCase()}s`, shortNames, namespaced, noStatus } = options;
  const [group, version] = apiVersion.split("/");
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural, shortNames },
      scope: namespaced ? "Namespaced" : "Cluster",
      versions: [{ name: version, served: true, storage: true, schema, subresources: noStatus ? {} : { status: {} } }],
    },
  };
}
