import { setTimeout as sleep } from "node:timers/promises";
import { type Api, hasStatus } from "./api.ts";

/** On a pod: "ignore" leaves it wholly alone, even when it is terminating; "unready" makes it crash-loop. */
export const kubeletAnnotation = "lab.test/kubelet";

interface Condition {
  type: string;
  status: string;
}

interface Pod {
  metadata: {
    name: string;
    namespace: string;
    uid: string;
    deletionTimestamp?: string;
    annotations?: Record<string, string>;
  };
  spec: { nodeName?: string; containers: { name: string; image: string }[] };
  status: { phase: string; startTime?: string; conditions?: Condition[] };
}

interface Node {
  metadata: { name: string };
  status: { conditions?: Condition[] };
}

const isReady = ({ status }: Pod | Node) =>
  status.conditions?.some((c) => c.type === "Ready" && c.status === "True") ?? false;

/** Does to pods what the kubelets of Ready nodes would. Returns a function that stops it, and throws if it had failed. */
export function runPods(api: Api): () => Promise<void> {
  let running = true;
  const loop = (async () => {
    while (running) {
      await syncAll(api);
      await sleep(150);
    }
  })();
  loop.catch((error) => console.error(`lab: the stand-in kubelets stopped: ${error}`));
  return () => {
    running = false;
    return loop;
  };
}

async function syncAll(api: Api): Promise<void> {
  const [nodes, pods] = await Promise.all([
    api.call<{ items: Node[] }>("GET", "/api/v1/nodes?resourceVersion=0"),
    api.call<{ items: Pod[] }>("GET", "/api/v1/pods?resourceVersion=0"),
  ]);
  const alive = new Set(nodes.items.filter(isReady).map((node) => node.metadata.name));
  const tended = pods.items.filter((pod) => alive.has(pod.spec.nodeName ?? ""));
  await Promise.all(
    tended.map((pod) =>
      sync(api, pod).catch((error) => {
        // The pod changed or went since the list; the next round sees that.
        if (!hasStatus(error, 404) && !hasStatus(error, 409)) throw error;
      }),
    ),
  );
}

async function sync(api: Api, pod: Pod): Promise<void> {
  const { name, namespace, uid, deletionTimestamp, annotations } = pod.metadata;
  const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
  const wish = annotations?.[kubeletAnnotation];
  if (wish === "ignore") return;
  const ready = wish !== "unready";
  if (deletionTimestamp) {
    await api.call("DELETE", path, { gracePeriodSeconds: 0, preconditions: { uid } });
  } else if (pod.status.phase === "Pending" || (pod.status.phase === "Running" && isReady(pod) !== ready)) {
    await api.call("PUT", `${path}/status`, { ...pod, status: runningStatus(pod, ready) });
  }
}

export function runningStatus(pod: Pod, ready: boolean): object {
  const now = new Date().toISOString();
  const startTime = pod.status.startTime ?? now;
  const truths = { PodScheduled: true, Initialized: true, ContainersReady: ready, Ready: ready };
  const own = Object.entries(truths).map(([type, holds]) => ({
    type,
    status: holds ? "True" : "False",
    reason: holds ? undefined : "ContainersNotReady",
    lastTransitionTime: now,
  }));
  return {
    ...pod.status,
    phase: "Running",
    startTime,
    conditions: [...(pod.status.conditions ?? []).filter(({ type }) => !(type in truths)), ...own],
    containerStatuses: pod.spec.containers.map(({ name, image }) => ({
      name,
      image,
      imageID: image,
      ready,
      ...(ready ? { started: true, restartCount: 0, state: { running: { startedAt: startTime } } } : crashLoop(now)),
    })),
  };
}

function crashLoop(now: string): object {
  return {
    started: false,
    restartCount: 12,
    state: { waiting: { reason: "CrashLoopBackOff", message: "back-off 5m0s restarting failed container" } },
    lastState: { terminated: { exitCode: 1, reason: "Error", startedAt: now, finishedAt: now } },
  };
}
