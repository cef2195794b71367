// Does for a Job's pod what a kubelet would, with the built plugin in place of the image.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { entry, unwrapped } from "../fixtures/plugin.ts";
import { runningStatus } from "./pod-runner.ts";
import { tethered } from "./processes.ts";
import { podPath } from "./stand-ins/kinds.ts";

/** The first container, with its arguments, volumes and service account. Deleting the pod sends SIGTERM. */
export async function runJobPod(lab, pod) {
  const { namespace, uid } = pod.metadata;
  const [container] = pod.spec.containers;
  let { args } = container;
  for (const { name, mountPath } of container.volumeMounts) {
    const { configMap } = pod.spec.volumes.find((volume) => volume.name === name);
    const metadata = { namespace, ...configMap };
    const { data } = configMap ? await lab.get({ apiVersion: "v1", kind: "ConfigMap", metadata }) : { data: {} };
    const folder = path.join(lab.dir, uid, name);
    mkdirSync(folder, { recursive: true });
    for (const [file, content] of Object.entries(data)) writeFileSync(path.join(folder, file), content);
    args = args.map((arg) => arg.replace(mountPath, folder));
  }
  const token = await lab.serviceAccountToken(namespace, pod.spec.serviceAccountName);
  const child = spawn(...tethered([process.execPath, entry, ...args]), {
    env: { KUBECONFIG: lab.kubeconfig("user-a", { user: { token } }), ...unwrapped },
  });
  const closed = once(child, "close");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));
  lab.onStop(() => child.kill("SIGKILL") && closed);

  const report = (status) => lab.request("PATCH", `${podPath(pod)}/status`, { status });
  await report(runningStatus(pod, true));
  let isStopping = false;
  lab.view.pods.onChange((_, changed) => {
    if (isStopping || changed?.metadata.uid !== uid || !changed.metadata.deletionTimestamp) return;
    isStopping = true;
    child.kill("SIGTERM");
  });

  const ended = closed.then(async ([exitCode]) => {
    // A Job waits 10 s or more from a pod's end before it retries. No flag shortens that, so the end is dated back.
    const terminated = { exitCode, finishedAt: new Date(Date.now() - 15 * 60_000).toISOString() };
    const { name, image } = container;
    await report({
      phase: exitCode === 0 ? "Succeeded" : "Failed",
      containerStatuses: [{ name, image, imageID: image, ready: false, restartCount: 0, state: { terminated } }],
    });
    if (isStopping) await lab.request("DELETE", podPath(pod), { gracePeriodSeconds: 0 });
    return exitCode;
  });
  ended.catch(() => {});
  const logs = (text) =>
    lab.waitFor(`"${text}" in the log`, () => {
      if (log.includes(text)) return true;
      throw new Error(log);
    });
  return { ended, logs, log: () => log };
}
