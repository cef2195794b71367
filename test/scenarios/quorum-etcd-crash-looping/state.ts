// A crashing etcd pod takes its member, guard and operator with it.
import { Cluster } from "../../fixtures/cluster.ts";
import { addPlatformNamespace, addStaticPods } from "../../fixtures/platform.ts";

export const cluster = new Cluster();
addPlatformNamespace(cluster, "openshift-etcd", "etcd");
cluster.breakPod(addStaticPods(cluster, "etcd")[1], { waiting: "CrashLoopBackOff" });
cluster.breakPod(cluster.guard("etcd", "master-1"));
const members = "2 of 3 members are available, master-1 is unhealthy";
cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", { message: members });
cluster.set(cluster.operator("etcd"), "Degraded", "True", { message: `EtcdMembersDegraded: ${members}` });

export const exitCode = 2;
