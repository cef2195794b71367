import type { KubeObject } from "../lab.ts";
import { holds } from "./kinds.ts";
import type { ClusterView } from "./view.ts";

const namespace = "openshift-storage";
const app = "rook-ceph-osd";
const budgetsPath = `/apis/policy/v1/namespaces/${namespace}/poddisruptionbudgets`;

export function osdOn(host: string): KubeObject {
  const labels = { app, "topology-location-host": host };
  const spec = {
    nodeSelector: { "kubernetes.io/hostname": host },
    containers: [{ name: "osd", image: "images.invalid/ceph" }],
  };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: `${app}-${host}`, namespace },
    spec: { replicas: 1, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

/** Once an OSD is down, Rook swaps its one budget for closed ones on the other hosts, until Ceph has recovered. */
export function startRook(view: ClusterView, hosts: readonly string[], recoveryMs: number) {
  const life = view.newLifetime();
  const isUp = (host: string) =>
    view.pods
      .all()
      .some(
        (pod) =>
          pod.metadata.labels?.["topology-location-host"] === host &&
          holds(pod, "Ready") &&
          !pod.metadata.deletionTimestamp,
      );

  const keepOnly = (budgets: { name: string; spec: object }[]) =>
    life.insist(async () => {
      for (const { name, spec } of budgets)
        if (!view.budgets.named(name)) await view.budgets.write("POST", budgetsPath, { metadata: { name }, spec });
      for (const { metadata } of view.budgets.all())
        if (metadata.namespace === namespace && !budgets.some(({ name }) => name === metadata.name))
          await view.budgets.write("DELETE", `${budgetsPath}/${metadata.name}`);
    });
  const closedOn = (host: string) => ({
    name: `${app}-host-${host}`,
    spec: { maxUnavailable: 0, selector: { matchLabels: { "topology-location-host": host } } },
  });

  life.repeat(async () => {
    await life.until(() => hosts.every(isUp));
    await keepOnly([{ name: app, spec: { maxUnavailable: 1, selector: { matchLabels: { app } } } }]);
    await life.until(() => !hosts.every(isUp));
    await keepOnly(hosts.filter(isUp).map(closedOn));
    await life.until(() => hosts.every(isUp));
    await life.sleep(recoveryMs);
  });
  return { stop: life.stop };
}
