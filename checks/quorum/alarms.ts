import type { EtcdInfo } from "../../src/cluster/inputs/etcd-info.ts";
import { manual } from "../../src/engine/fixes.ts";
import { etcdRef } from "../../src/platform/control-plane/etcd.ts";
import { oc } from "../../src/platform/oc.ts";
import { groupBy } from "../../src/util/collections.ts";
import { excerpt, listOf } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

const etcdctl = oc`-n openshift-etcd exec etcd-NODE -c etcdctl -- etcdctl`;

export function judgeAlarms(info: EtcdInfo | undefined): Found[] {
  return [...groupBy(info?.alarms ?? [], ({ alarm }) => excerpt(alarm, 40))].map(([alarm, raised]) => {
    const members = raised.map(({ member }) => member);
    return {
      code: "quorum/etcd-alarm",
      severity: "blocker",
      objects: [etcdRef],
      qualifier: alarm,
      message: `etcd has raised the alarm ${alarm} on ${listOf(members)}. Until it is cleared, etcd refuses the writes that an update makes.`,
      remedy:
        alarm === "NOSPACE"
          ? [
              manual("Delete what fills the database, defragment each member, the leader last, and then clear it", [
                ...etcdctl,
                "alarm",
                "disarm",
              ]),
            ]
          : [
              manual("Replace the member or restore a backup before updating. See whether it still stands", [
                ...etcdctl,
                "alarm",
                "list",
              ]),
            ],
      evidence: { alarm, members },
    };
  });
}
