// The permissions that the plugin uses, derived from what its inputs declare.
import { checks } from "../../checks/index.ts";
import { pullSecret } from "../cluster/inputs/image-config.ts";
import { monitoringAccess } from "../cluster/inputs/monitoring.ts";
import { caNamespace, settingResources } from "../cluster/inputs/release-settings.ts";
import { podPullSecret } from "../cluster/inputs/workload-images.ts";
import { resources } from "../cluster/snapshot.ts";
import { probeNamespace } from "../sources/live/probe-pod.ts";
import { watchedInputs } from "../watch/guard/inputs.ts";
import type { ExtraGrantId } from "./grant-ids.ts";
import { type Rule, readAndWatchRules, readRules } from "./rules.ts";

export interface Grant {
  purpose: string;
  /** What else its holder could do with it. */
  risk: string;
  without: string;
  rules: readonly Rule[];
}

export type GrantId = "read" | ExtraGrantId;

const watched: ReadonlySet<string> = watchedInputs(checks);
const core = { apiGroups: [""] };
const { machineConfigs, nodes, pods, pools, routes } = resources;

export const grants: Readonly<Record<GrantId, Grant>> = {
  read: {
    purpose: "Lists and watches what the checks and the guard judge. It writes nothing and reads no Secret.",
    risk: "It shows every pod's spec, with any literal environment value, and the proxy's URL and the monitoring config, with any password.",
    without: "Nothing can be judged.",
    rules: [
      ...Object.entries(resources)
        .filter(([, resource]) => resource.kind !== machineConfigs.kind && resource !== routes)
        .flatMap(([id, resource]) => (watched.has(id) ? readAndWatchRules(resource) : readRules(resource))),
      ...settingResources.flatMap(readRules),
      { ...core, namespace: caNamespace, resources: ["configmaps"], verbs: ["get"] },
    ],
  },
  "node-proxy": {
    purpose: "Reads each kubelet's disk stats and eviction settings.",
    risk: "It opens the kubelet's whole API, through which commands can be run in any pod.",
    without: "disk takes free space from monitoring, and is unknown if that cannot be read either.",
    rules: [{ ...core, resources: [`${nodes.plural}/proxy`], verbs: ["get"] }],
  },
  monitoring: {
    purpose: "Reads alerts and metrics from Thanos.",
    risk: "It shows the metrics and alerts of every namespace.",
    without: "alerts is unknown, which leaves the verdict alone; etcd's size and speed, and /boot, are not judged.",
    rules: [...monitoringAccess.resources.flatMap(readRules), ...monitoringAccess.rules],
  },
  "pull-secret": {
    purpose: "Reads the cluster's pull secret, to ask registries as a node would.",
    risk: "It shows the cluster's registry credentials.",
    without: "payload is unknown if a registry wants credentials, unless --registry-config gives your own.",
    rules: readRules(pullSecret),
  },
  "machine-configs": {
    purpose: "Lists MachineConfigs, to find one that is gone, selects runc or overrides the OS image.",
    risk: "Their bodies hold the pull secret.",
    without: "machines is unknown, which leaves the verdict alone, and target-config sees less.",
    rules: readRules(machineConfigs),
  },
  routes: {
    purpose: "Lists Routes on 4.15 and older, to find the SHA-1 certificates that 4.16 rejects.",
    risk: "A Route can hold its certificate's private key.",
    without: "target-config and route name that gate as a gap.",
    rules: readRules(routes),
  },
  "workload-secrets": {
    purpose: "Reads the pull secrets that pods name, for --workload-images.",
    risk: "RBAC cannot limit it to those: it reads every Secret, which amounts to cluster-admin.",
    without: "--workload-images leaves private images unknown, which leaves the verdict alone.",
    rules: [{ ...core, resources: [podPullSecret.plural], verbs: ["get"] }],
  },
  pause: {
    purpose: "Pauses and resumes pools, for --auto-pause, pause and resume.",
    risk: "It can change any field of a pool, and so reconfigure and reboot nodes.",
    without: "The guard only says what it would pause, and pause and resume fail.",
    rules: [{ apiGroups: [pools.group], resources: [pools.plural], verbs: ["get", "patch"] }],
  },
  probe: {
    purpose: "Runs one pod that pulls the release, for --probe-node.",
    risk: `It can run any pod in ${probeNamespace}, which amounts to cluster-admin.`,
    without: "--probe-node asks no node, and leaves payload unknown.",
    rules: [
      { ...core, namespace: probeNamespace, resources: [pods.plural], verbs: ["create", "delete", "get"] },
      { ...core, namespace: probeNamespace, resources: [`${pods.plural}/log`], verbs: ["get"] },
    ],
  },
};
