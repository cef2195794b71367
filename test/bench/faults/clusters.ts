// The clusters of the fault runs. Each blocked one has a single blocker, so that one lost input could hide it.
import { generateKeyPairSync } from "node:crypto";
import { addAddon } from "../../fixtures/addons.ts";
import { topologies } from "../../fixtures/cluster.ts";
import { clusterOffering, disconnect } from "../../fixtures/live.ts";
import { configMap, GB, kubelet, mirrorSet, object, pullSecret } from "../../fixtures/objects.ts";
import { machineConfig } from "../../fixtures/platform.ts";
import { withoutKeys } from "../../fixtures/release-key.ts";
import { imagePolicy, signatureMap } from "../../fixtures/signatures.ts";
import { mirror, type Site, source } from "./site.ts";

export interface Subject {
  name: string;
  /** The one blocker's code. */
  blocker?: string;
  /** Matches the requests that the blocker shows in. */
  restsOn?: RegExp;
  shape?: string;
  /** Changes a healthy cluster, and may return flags for the plugin. */
  make?(cluster, site: Site): string[] | unknown;
}

/** Its registry wants a password, its release is signed, and one of its aggregated APIs is really down. */
export function clusterFor({ shape, make }: Subject, site: Site) {
  const { patch, minor, stranger, ca, auth, keyring } = site;
  const cluster = clusterOffering(
    patch,
    [source, mirror].map((host) => ({ host, ca })),
    { shape },
  );
  cluster.version.status.availableUpdates.push({ version: minor.version, image: minor.image });
  withoutKeys(cluster).add(
    pullSecret({ [source]: { auth }, [mirror]: { auth } }),
    configMap("openshift-config-managed/release-verification", { "verifier-public-key-lab": keyring }),
    Object.assign(signatureMap(patch.digest), {
      binaryData: Object.assign(
        {},
        ...[patch, minor, stranger].map((one) => signatureMap(one.digest, one.signature).binaryData),
      ),
    }),
    object("apiregistration.k8s.io/v1", "APIService", "v1beta1.metrics.k8s.io", {
      spec: {
        group: "metrics.k8s.io",
        version: "v1beta1",
        service: { namespace: "default", name: "gone" },
        insecureSkipTLSVerify: true,
        groupPriorityMinimum: 100,
        versionPriority: 100,
      },
    }),
  );
  const flags = make?.(cluster, site);
  return { cluster, flags: Array.isArray(flags) && typeof flags[0] === "string" ? flags : [] };
}

const withBudget = (cluster) => cluster.addApp("shop/app", ["worker-0", "worker-2"], { budget: { maxUnavailable: 1 } });
const withClosedBudget = (cluster) => cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 } });

export const healthy: Subject[] = [
  ...topologies.map((shape) => ({ name: shape, shape })),
  {
    name: "mirrored",
    make(cluster, { patch }) {
      disconnect(cluster).add(mirrorSet(`${source}/elsewhere`, [`${mirror}/ocp`], "NeverContactSource"));
      cluster.get("ImageDigestMirrorSet", "release").spec.imageDigestMirrors.push({
        source: `${source}/ocp`,
        mirrors: [`${mirror}/ocp`],
      });
      return ["--to-image", `${source}/elsewhere/release@${patch.digest}`];
    },
  },
  {
    name: "busy",
    make(cluster) {
      withBudget(cluster);
      cluster.set(cluster.operator("ingress"), "Degraded", "True", { minutes: 1 });
      // It has room only once its unused images are collected.
      cluster.fillDisk("worker-1", { capacity: 60 * GB, used: 46 * GB, images: 30 * GB, inUse: 2 * GB });
      return ["--to-latest"];
    },
  },
  {
    name: "paused workers",
    make: (cluster) => Object.assign(cluster.pool("worker").spec, { paused: true }),
  },
  {
    name: "mid-upgrade",
    make(cluster, { patch }) {
      cluster.startUpdate(patch.version);
      const { spec, status } = cluster.version;
      for (const named of [spec.desiredUpdate, status.desired, status.history[0]]) named.image = patch.image;
      cluster.renderConfigs();
      cluster.advance("worker-0", "rebooting");
      cluster.advance("master-0", "rebooting");
      cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", {
        message: "2 of 3 members are available, master-0 is unhealthy",
      });
      cluster.breakPod(cluster.guard("etcd", "master-0"), { minutes: 1 });
    },
  },
];

export const blocked: Subject[] = [
  {
    name: "failing",
    blocker: "cluster-version/failing",
    restsOn: /clusterversions/,
    make: (cluster) => cluster.set(cluster.version, "Failing", "True", { reason: "UpdatePayloadFailed" }),
  },
  {
    name: "unacknowledged gate",
    blocker: "update-path/admin-ack-required",
    restsOn: /admin-(acks|gates)|clusterversions/,
    make(cluster) {
      cluster.get("ConfigMap", "admin-gates").data = { "ack-4.18-apis-in-4.19": "Read this." };
      cluster.set(cluster.version, "Upgradeable", "False", { reason: "AdminAckRequired" });
      return ["--to-latest"];
    },
  },
  {
    name: "not a predecessor",
    blocker: "update-path/not-a-predecessor",
    restsOn: /ocp\/release\//,
    make(cluster, { stranger }) {
      disconnect(cluster);
      return ["--to-image", stranger.image];
    },
  },
  {
    name: "empty mirror",
    blocker: "payload/missing",
    restsOn: /imagedigestmirrorsets|\/v2\/empty/,
    make: (cluster) => cluster.add(mirrorSet(`${source}/ocp`, [`${mirror}/empty`], "NeverContactSource")),
  },
  {
    name: "mirror without a layer, by the older rule",
    blocker: "payload/missing-layer",
    restsOn: /imagecontentsourcepolicies|\/v2\/holed\/art/,
    make(cluster) {
      const spec = { repositoryDigestMirrors: [{ source: `${source}/ocp`, mirrors: [`${mirror}/holed`] }] };
      cluster.add(object("operator.openshift.io/v1alpha1", "ImageContentSourcePolicy", "release", { spec }));
    },
  },
  {
    name: "blocked registry",
    blocker: "payload/blocked-by-policy",
    restsOn: /\/images/,
    make: (cluster) =>
      Object.assign(cluster.get("Image", "cluster").spec, {
        registrySources: { blockedRegistries: [`${source}/ocp/art`] },
      }),
  },
  {
    name: "no pull secret for the registry",
    blocker: "payload/unauthorized",
    restsOn: /pull-secret|\/v2\//,
    make: (cluster) => Object.assign(cluster.get("Secret", "pull-secret"), pullSecret({})),
  },
  {
    name: "unsigned release",
    blocker: "payload/signature-missing",
    restsOn: /openshift-config-managed\/configmaps/,
    make: (cluster) => cluster.remove(cluster.get("ConfigMap", "mirrored-release-signatures")),
  },
  {
    name: "image policy",
    blocker: "payload/signature-missing",
    restsOn: /clusterimagepolicies|\.sig$/,
    make(cluster) {
      const { publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
      cluster.add(imagePolicy([`${source}/ocp/art`], btoa(publicKey.export({ type: "spki", format: "pem" }))));
    },
  },
  {
    name: "cordoned worker",
    blocker: "nodes/cordoned",
    restsOn: /v1\/nodes( |$)|machineconfigpools/,
    make(cluster) {
      cluster.pool("worker").spec.maxUnavailable = 2;
      cluster.node("worker-2").spec.unschedulable = true;
    },
  },
  {
    name: "full master",
    blocker: "disk/no-room",
    restsOn: /master-0\/proxy|v1\/pods/,
    make: (cluster) => cluster.fillDisk("master-0", { capacity: 30 * GB, used: 18 * GB, images: 14 * GB }),
  },
  {
    name: "high eviction line",
    blocker: "disk/no-room",
    restsOn: /worker-1\/proxy/,
    make(cluster) {
      cluster.kubelets["worker-1"] = kubelet("worker-1", { images: 0 });
      cluster.kubelets["worker-1"].configz.kubeletconfig.evictionHard["nodefs.available"] = "65%";
    },
  },
  {
    name: "etcd member down",
    blocker: "quorum/member-down",
    restsOn: /etcds|clusteroperators/,
    make: (cluster) =>
      cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", {
        message: "2 of 3 members are available, master-1 is unhealthy",
      }),
  },
  {
    name: "degraded operator",
    blocker: "operators/degraded",
    restsOn: /clusteroperators/,
    make: (cluster) => cluster.set(cluster.operator("ingress"), "Degraded", "True", { minutes: 60 }),
  },
  {
    name: "paused masters",
    blocker: "pools/paused",
    restsOn: /machineconfigpools|infrastructures/,
    make: (cluster) => Object.assign(cluster.pool("master").spec, { paused: true }),
  },
  {
    name: "closed budget",
    blocker: "drains/budget-allows-none",
    restsOn: /poddisruptionbudgets|v1\/pods|statefulsets|infrastructures/,
    make: withClosedBudget,
  },
  {
    name: "exceeded quota",
    blocker: "drains/replacement-cannot-start",
    restsOn: /resourcequotas|statefulsets/,
    make(cluster) {
      withBudget(cluster);
      cluster.add(object("v1", "ResourceQuota", "shop/pods", { status: { hard: { pods: "1" }, used: { pods: "2" } } }));
    },
  },
  {
    name: "default node selector",
    blocker: "drains/replacement-cannot-start",
    restsOn: /schedulers|v1\/namespaces( |$)/,
    make(cluster) {
      withBudget(cluster);
      cluster.get("Scheduler", "cluster").spec.defaultNodeSelector = "tier=gone";
    },
  },
  {
    name: "changed template",
    blocker: "drains/replacement-cannot-start",
    restsOn: /statefulsets/,
    make: (cluster) => Object.assign(withBudget(cluster).owner.spec.template.spec, { nodeSelector: { tier: "gone" } }),
  },
];

/** Only an advisory check blocks these. */
export const advisory: Subject[] = [
  {
    name: "add-on's version limit",
    blocker: "addons/version-limit",
    restsOn: /clusterserviceversions/,
    make: (cluster) => addAddon(cluster, "logging", '"4.18"') && ["--to-latest"],
  },
  {
    name: "rendered config gone",
    blocker: "machines/rendered-config-gone",
    restsOn: /machineconfigs/,
    make: (cluster) => cluster.add(machineConfig("rendered-master-old")),
  },
];
