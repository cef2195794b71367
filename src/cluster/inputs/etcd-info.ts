/** What etcd said of itself to must-gather. The API server does not tell it, so a live cluster has none. */
export interface EtcdInfo {
  /** Empty unless both the member list and a health report on each were saved. Learners do not vote, and are left out. */
  members: { name: string; state: "is healthy" | "is unhealthy" | "has not started" }[];
  alarms: { member: string; alarm: string }[];
}

export const etcdInfoInput = "etcd_info";
