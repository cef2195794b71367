// The pod that --probe-node runs, and what its status and log say.
import * as z from "zod";
import { list, optional, struct, text } from "../../cluster/fields.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import type { NodePull } from "../../cluster/inputs/payload.ts";
import { nameOf } from "../../cluster/meta.ts";
import { isMaster, isWindows, notReadyReasons } from "../../platform/nodes/nodes.ts";
import { pullResultOf } from "../../platform/workloads/image-pull.ts";
import { UserError } from "../../util/errors.ts";
import { excerpt } from "../../util/wording.ts";
import { metadataFile, policyMark, referencesFile } from "../registry/release.ts";

/** Where the cluster runs its own download of a release, so that no project's pull secret or policy interferes. */
export const probeNamespace = "openshift-cluster-version";

export const probeDeadlineSeconds = 300;

/** By default a healthy master, since that is where the cluster will pull the release first. */
export function chooseNode(nodes: readonly Node[], wanted: string | true): string | undefined {
  const linux = nodes.filter((node) => !isWindows(node));
  if (wanted !== true) {
    if (linux.some((node) => nameOf(node) === wanted)) return wanted;
    throw new UserError(`--probe-node found no Linux node "${wanted}". Choose one from oc get nodes.`);
  }
  const healthy = linux.filter((node) => notReadyReasons(node).length === 0);
  const node = healthy.find(isMaster) ?? healthy[0];
  return node && nameOf(node);
}

const fileMark = "==> /";
const endMark = "==> end";
const printFiles = `for f in /${metadataFile} /${referencesFile} $(grep -ls '^${policyMark}' /release-manifests/*); do echo; echo "==> $f"; cat "$f"; done; echo; echo "${endMark}"`;

/** The image may be one that nothing has verified yet, so it gets no token, no privilege and nothing of the host. */
export function probePod(name: string, nodeName: string, image: string): object {
  return {
    apiVersion: "v1",
    kind: "Pod",
    // Not the cluster-version operator's own label: it prunes those pods.
    metadata: { name, labels: { "app.kubernetes.io/managed-by": "upgrade-preflight" } },
    spec: {
      nodeName,
      restartPolicy: "Never",
      activeDeadlineSeconds: probeDeadlineSeconds,
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      tolerations: [{ operator: "Exists" }],
      containers: [
        {
          name: "release",
          image,
          imagePullPolicy: "Always",
          command: ["/bin/sh", "-c", printFiles],
          resources: { requests: { cpu: "10m", memory: "50Mi" } },
          securityContext: {
            runAsNonRoot: true,
            runAsUser: 65534,
            allowPrivilegeEscalation: false,
            readOnlyRootFilesystem: true,
            capabilities: { drop: ["ALL"] },
            seccompProfile: { type: "RuntimeDefault" },
          },
        },
      ],
    },
  };
}

/** Undefined for a log that was cut short. */
export function filesInLog(log: string): Map<string, string> | undefined {
  if (!log.trimEnd().endsWith(endMark)) return undefined;
  const sections = log.slice(0, log.lastIndexOf(endMark)).split(`\n${fileMark}`).slice(1);
  return new Map(sections.map((part) => [part.slice(0, part.indexOf("\n")), part.slice(part.indexOf("\n") + 1)]));
}

const cause = { reason: text, message: text };
const container = z.object({
  imageID: text,
  state: struct({ waiting: optional(struct(cause)), terminated: optional(struct(cause)) }),
});
export const probeStatus = z.object({ status: struct({ phase: text, ...cause, containerStatuses: list(container) }) });

/** `settled` is false while waiting longer could tell more. */
export function pullIn({ status }: z.output<typeof probeStatus>): Omit<NodePull, "node"> & { settled: boolean } {
  const { imageID, state } = status.containerStatuses[0] ?? container.parse({});
  const { reason, message } = state.waiting ?? state.terminated ?? status;
  const detail = excerpt([reason, message].filter(Boolean).join(": "), 600);
  const ended = status.phase === "Succeeded" || status.phase === "Failed";
  const result = pullResultOf({ reason, message });
  if (imageID || result === "pulled") return { outcome: "pulled", detail, settled: ended || result === "pulled" };
  if (result) return { outcome: result, detail, settled: true };
  const stage = excerpt([status.reason, status.message].filter(Boolean).join(": ")) || detail || status.phase;
  return {
    outcome: "no-verdict",
    detail: `its pod ${ended ? "ended" : "is still waiting"} (${stage})`,
    settled: ended,
  };
}
