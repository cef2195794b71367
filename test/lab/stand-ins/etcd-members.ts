import { hostsOf } from "./guards.ts";
import { type Condition, condition, holds, type Stored, withCondition } from "./kinds.ts";
import type { ClusterView } from "./view.ts";

const path = "/apis/operator.openshift.io/v1/etcds";

/** Keeps the etcd operator's member message in step with the nodes. The members in `broken` are down regardless. */
export function startEtcdMembers(view: ClusterView) {
  const life = view.newLifetime();
  const etcds = view.follow<Stored & { status: { conditions?: Condition[] } }>(path);
  const broken = new Set<string>();
  life.repeat(async () => {
    const etcd = etcds.named("cluster");
    const members = hostsOf(view, "etcd");
    const down = members.filter((node) => !holds(node, "Ready") || broken.has(node.metadata.name));
    const message = [
      `${down.length > 0 ? `${members.length - down.length} of ` : ""}${members.length} members are available`,
      ...down.map(({ metadata }) => `${metadata.name} is unhealthy`),
    ].join(", ");
    if (!etcd || condition(etcd, "EtcdMembersAvailable")?.message === message) return;
    const conditions = withCondition(etcd, { type: "EtcdMembersAvailable", status: "True", message });
    await etcds.write("PATCH", `${path}/cluster/status`, { status: { conditions } });
  });
  return { broken, stop: life.stop };
}
