import { hostKey, type Machine, zoneKey } from "../machines.ts";
import type { App, Tenant, Theme } from "../tenant.ts";

const driver = "disk.lab.test";
const size = { storage: "1Gi" };

interface Volume {
  spec?: object;
  labels?: Record<string, string>;
  accessMode?: string;
}

const claimSpec = (accessMode = "ReadWriteOnce") => ({
  accessModes: [accessMode],
  storageClassName: "",
  resources: { requests: size },
});

const reachableFrom = (key: string, value = "") => ({
  nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: "In", values: [value] }] }] } },
});

const localTo = ({ name }: Machine): Volume => ({
  spec: { csi: undefined, local: { path: "/mnt/data" }, ...reachableFrom(hostKey, name) },
});

function addClaim({ scenario, namespace }: Tenant, name: string, { spec, labels, accessMode }: Volume): void {
  const volumeName = `${namespace}-${name}`;
  const claim = claimSpec(accessMode);
  scenario.foundations.push(
    {
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: volumeName, labels },
      spec: { capacity: size, accessModes: claim.accessModes, csi: { driver, volumeHandle: volumeName }, ...spec },
    },
    { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name, namespace }, spec: { ...claim, volumeName } },
  );
}

/** A StatefulSet with a replica for each volume. */
function statefulOn(tenant: Tenant, volumes: Volume[]): App {
  for (const [ordinal, volume] of volumes.entries()) addClaim(tenant, `data-app-${ordinal}`, volume);
  return {
    kind: tenant.random.pick(["ordered StatefulSet", "parallel StatefulSet"]),
    replicas: volumes.length,
    spec: { volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec() }] },
  };
}

export const localVolumes: Theme = (tenant) => {
  const { random, hosts } = tenant;
  tenant.covers("volume: local");
  const nodes = hosts.slice(0, 3);
  if (random.chance(0.4)) nodes.push(random.pick(nodes));
  tenant.protectedApp(statefulOn(tenant, random.shuffle(nodes).map(localTo)));
};

/** One replica can never return, and an ordered set then creates none of the higher ordinals. */
export const strandedOrdinal: Theme = (tenant) => {
  const { random, hosts, namespace } = tenant;
  tenant.covers("volume: local", "one ordinal cannot return");
  const nodes = hosts.slice(0, 4);
  const pod = { nodeSelector: tenant.reserve(nodes) };
  tenant.protectedApp({ ...statefulOn(tenant, nodes.map(localTo)), pod }, random.pick([1, 2, 2]));
  tenant.scenario.drifts.push({ node: random.pick(nodes.slice(0, 2)).name, dropLabel: `lab.test/${namespace}` });
};

export const zonalVolumes: Theme = (tenant) => {
  const { random, hosts } = tenant;
  const zones = hosts.flatMap(({ labels }) => labels[zoneKey] ?? []);
  if (zones.length === 0) return localVolumes(tenant);
  const inZone = tenant.variant<(zone: string) => Volume>("volume", {
    "zonal by affinity": (zone) => ({ spec: reachableFrom(zoneKey, zone) }),
    "zonal by label": (zone) => ({ labels: { [zoneKey]: zone } }),
  });
  const volumes = Array.from({ length: random.int(2, 3) }, () => inZone(random.pick(zones)));
  tenant.protectedApp(statefulOn(tenant, volumes));
};

export const singlePodVolume: Theme = (tenant) => {
  const { random } = tenant;
  tenant.covers("volume: ReadWriteOncePod");
  addClaim(tenant, "data", { accessMode: "ReadWriteOncePod" });
  const pod = { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] };
  const labels = { tier: "shared" };
  tenant.app({ name: "writer", kind: "Deployment", replicas: 1, pod, labels });
  tenant.app({ name: "reader", replicas: 2, labels });
  tenant.budget("shared", { maxUnavailable: 1, selector: { matchLabels: labels } });
  if (random.chance(0.6)) tenant.latecomer({ name: "rival", replicas: 1, pod });
};

export const attachLimits: Theme = (tenant) => {
  const { random, hosts, scenario } = tenant;
  tenant.covers("volume: attach limit");
  const nodes = hosts.slice(0, 2);
  const limits = [2, random.int(1, 2)];
  // Other namespaces' volumes have another driver, so that these limits do not strand them.
  const limited = `limited.${driver}`;
  for (const [index, { name }] of nodes.entries()) {
    const drivers = [{ name: limited, nodeID: name, allocatable: { count: limits[index] } }];
    scenario.foundations.push({
      apiVersion: "storage.k8s.io/v1",
      kind: "CSINode",
      metadata: { name },
      spec: { drivers },
    });
  }
  const volumes = Array.from({ length: random.pick([2, 3, 3]) }, (_, ordinal) => ({
    spec: { csi: { driver: limited, volumeHandle: `disk-${ordinal}` } },
  }));
  tenant.protectedApp({ ...statefulOn(tenant, volumes), pod: { nodeSelector: tenant.reserve(nodes) } });
};
