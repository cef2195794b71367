// A pod that admission lets through, and that then waits for a node or a volume.

import { nameOf } from "../../src/cluster/meta.ts";
import { ref } from "../../src/engine/check.ts";
import { type Change, manual, type Proposal } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import type { PlatformWorkload } from "../../src/platform/workloads/platform-workloads.ts";
import type { Rejection } from "../../src/rehearsal/model/reasons.ts";
import type { Halt } from "../../src/rehearsal/restart/rolling-update.ts";
import { listOf } from "../../src/util/wording.ts";
import { rejectedBy } from "../drains/words.ts";
import type { Found } from "./codes.ts";
import { subjectsOf, titleOf } from "./subjects.ts";

type Waiting = Exclude<Halt, { kind: "refused" }>;

/** The operators that let their workload's strategy be set. The others undo a change to it. */
const recreateSettings = new Map([
  [
    // openshift/api imageregistry/v1, ImageRegistrySpec.
    "Deployment openshift-image-registry/image-registry",
    { object: { kind: "Config", name: "cluster" }, resource: "configs.imageregistry.operator.openshift.io" },
  ],
]);

/** The operator copies both fields to its Deployment, which therefore shows what they are now. */
function recreated(setting: Pick<Change, "object" | "resource">, { replicas = 1 }: PlatformWorkload): Proposal {
  const changes: Change[] = [
    { ...setting, path: ["spec", "rolloutStrategy"], seen: "RollingUpdate", wanted: "Recreate" },
    { ...setting, path: ["spec", "replicas"], seen: replicas, wanted: 1 },
  ];
  return {
    title: "Have the old pod stop first, at the cost of a short outage at each rollout",
    risk: "manual",
    changes: changes.filter(({ seen, wanted }) => seen !== wanted),
  };
}

const holdings: Partial<Record<Rejection["kind"], string>> = {
  "host-port": "the host port",
  "pvc-in-use": "the ReadWriteOncePod volume",
  "anti-affinity": "the place under pod anti-affinity",
  spread: "the place in the topology spread",
};

export function surgeFinding(workload: PlatformWorkload, halt: Waiting): Found {
  const { namespace } = workload.ref;
  const isVolume = halt.kind === "volume-attached";
  const old = halt.left.slice(0, workload.ref.kind === "DaemonSet" ? 1 : 3);
  const names = old.map(nameOf);
  const held = isVolume
    ? `ReadWriteOnce PVC ${halt.pvc}`
    : (halt.besideOld && holdings[halt.besideOld.kind]) || "the room";
  const holders = names.length === 1 ? `the old pod ${names[0]} holds` : `the old pods ${listOf(names)} hold`;
  const effect = isVolume ? "On any other node it cannot attach the volume" : "No other node can take it";
  const setting = recreateSettings.get(titleOf(workload.ref));
  const otherwise = isVolume ? "use ReadWriteMany storage" : "give it a spare node";
  const lasting = setting
    ? [recreated(setting, workload)]
    : [
        manual(
          `The lasting fix is the strategy Recreate, or maxSurge 0, where its operator allows that; or ${otherwise}. Until then, once the new pod is waiting`,
          oc`-n ${namespace} delete pod ${names[0] ?? ""}`,
        ),
      ];
  return {
    code: "admission/surge",
    severity: "warning",
    objects: [
      workload.ref,
      ...(isVolume ? [{ kind: "PersistentVolumeClaim", namespace, name: halt.pvc }] : []),
      ...old.map((pod) => ref("Pod", pod)),
      ...subjectsOf([workload]).slice(1),
    ],
    message: `${titleOf(workload.ref)} stops no old pod before a new one is ready, but the new pod needs ${held} that ${holders}. ${effect}, so the rollout ${isVolume ? "may" : "would"} never finish.`,
    remedy: lasting,
    evidence: { heldBy: names, needs: isVolume ? "volume" : (halt.besideOld?.kind ?? "room") },
  };
}

export function noNodeFinding(workload: PlatformWorkload, { rejections }: Halt & { kind: "no-node" }): Found {
  return {
    code: "admission/no-node",
    severity: "warning",
    objects: [workload.ref, ...subjectsOf([workload]).slice(1)],
    message: `${titleOf(workload.ref)} would not get all of its pods back after a restart: no node can take one of them (${listOf(rejections.map(rejectedBy), 6)}). The update may wait for it.`,
    remedy:
      "Give it a node with the room, labels and taints that it needs, or correct its node placement in its operator's configuration.",
    evidence: { replicas: workload.replicas ?? null },
  };
}
