// A deleted PVC stays for as long as a pod uses it. The update's eviction is what lets it go.

import { isTerminating, type Pod } from "../../src/cluster/inputs/pods.ts";
import { nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import { ObjectIndex } from "../../src/cluster/object-index.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { ref } from "../../src/engine/check.ts";
import { manual } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { pvcNamesOf, workloadOf } from "../../src/platform/workloads/workloads.ts";
import { groupBy } from "../../src/util/collections.ts";
import type { Found } from "./codes.ts";
import { podNames, subjectsOf } from "./subjects.ts";

export function deletedPvcs(pods: readonly Pod[], { pvcs, operators }: Pick<Inputs, "pvcs" | "operators">): Found[] {
  const deleted = new ObjectIndex(pvcs.items.filter(({ metadata }) => metadata.deletionTimestamp));
  const uses = pods
    .filter((pod) => !isTerminating(pod))
    .flatMap((pod) =>
      pvcNamesOf(pod).flatMap((name) => {
        const pvc = deleted.get(pod.metadata.namespace, name);
        return pvc ? [{ pvc, pod }] : [];
      }),
    );
  return [...groupBy(uses, ({ pvc }) => pvc)].map(([pvc, own]): Found => {
    const users = own.map(({ pod }) => pod);
    // A StatefulSet makes the PVCs of its templates again, and those end in the pod's name.
    const isRemade = users.every(
      (pod) => workloadOf(pod)?.kind === "StatefulSet" && nameOf(pvc).endsWith(`-${nameOf(pod)}`),
    );
    const { volumeName } = pvc.spec;
    const finish = `A deletion cannot be undone, so finish it now: restart the pod, and create the PVC again${isRemade ? " if it should use the old volume" : ""}.`;
    const keep = oc`patch pv ${volumeName} -p {"spec":{"persistentVolumeReclaimPolicy":"Retain"}}`;
    return {
      code: "platform-pods/claim-deleted",
      severity: isRemade ? "warning" : "blocker",
      objects: [ref("PersistentVolumeClaim", pvc), ...subjectsOf(users, operators.items)],
      message: `PVC ${qualifiedName(pvc)} is being deleted, and is held only by ${podNames(users)}. It goes when the update restarts that, and ${isRemade ? "the replacement starts with an empty volume" : "no replacement can start without it"}.`,
      remedy: volumeName ? [manual(`${finish} To keep the data, first run`, keep)] : finish,
      evidence: { deletedAt: pvc.metadata.deletionTimestamp, volume: volumeName || null },
    };
  });
}
