// The parts of a pod, or of a template for one, that decide where and how it can run, and what its eviction costs.
import * as z from "zod";
import { flag, integer, list, listWhere, optional, struct, text, textMap, words } from "../fields.ts";
import { labelSelector, requirement } from "../meta.ts";

const present = optional(z.object({}));

const resources = struct({ requests: textMap(), limits: textMap() });

const choice = optional(z.boolean());

/** A container's own setting comes before its pod's. */
const identity = { runAsUser: optional(z.number()), runAsNonRoot: choice, seccompProfile: struct({ type: text }) };

const container = z.object({
  name: text,
  image: text,
  imagePullPolicy: text,
  restartPolicy: text,
  resources,
  ports: list(z.object({ containerPort: integer, hostPort: integer, hostIP: text, protocol: text })),
  readinessProbe: present,
  lifecycle: struct({ preStop: struct({ sleep: struct({ seconds: integer }) }) }),
  securityContext: struct({
    ...identity,
    privileged: flag,
    allowPrivilegeEscalation: choice,
    readOnlyRootFilesystem: choice,
    capabilities: struct({ add: words }),
  }),
});
export type Container = z.output<typeof container>;

const nodeSelectorTerm = struct({ matchExpressions: list(requirement), matchFields: list(requirement) });
export type NodeSelectorTerm = z.output<typeof nodeSelectorTerm>;

export const nodeSelectorTerms = optional(struct({ nodeSelectorTerms: list(nodeSelectorTerm) }));

const podAffinityTerm = struct({
  labelSelector,
  namespaces: words,
  namespaceSelector: labelSelector,
  topologyKey: text,
});
export type PodAffinityTerm = z.output<typeof podAffinityTerm>;

const podAffinity = struct({
  requiredDuringSchedulingIgnoredDuringExecution: list(podAffinityTerm),
  preferredDuringSchedulingIgnoredDuringExecution: list(z.object({ weight: integer, podAffinityTerm })),
});

const toleration = z.object({ key: text, operator: text, value: text, effect: text });
export type Toleration = z.output<typeof toleration>;

const spreadConstraint = z.object({
  maxSkew: integer,
  minDomains: integer,
  topologyKey: text,
  whenUnsatisfiable: text,
  labelSelector,
  matchLabelKeys: words,
  nodeAffinityPolicy: text,
  nodeTaintsPolicy: text,
});
export type SpreadConstraint = z.output<typeof spreadConstraint>;

const volume = z.object({
  name: text,
  persistentVolumeClaim: optional(struct({ claimName: text })),
  emptyDir: present,
  hostPath: present,
});

export const podSpec = struct({
  nodeName: text,
  schedulerName: text,
  serviceAccountName: text,
  imagePullSecrets: list(z.object({ name: text })),
  hostNetwork: flag,
  hostPID: flag,
  hostIPC: flag,
  securityContext: struct(identity),
  activeDeadlineSeconds: optional(z.number()),
  priorityClassName: text,
  priority: integer,
  preemptionPolicy: text,
  terminationGracePeriodSeconds: optional(z.number()),
  containers: list(container),
  initContainers: list(container),
  overhead: textMap(),
  resources,
  nodeSelector: textMap(),
  tolerations: list(toleration),
  affinity: struct({
    nodeAffinity: struct({
      requiredDuringSchedulingIgnoredDuringExecution: nodeSelectorTerms,
      preferredDuringSchedulingIgnoredDuringExecution: list(
        z.object({ weight: integer, preference: nodeSelectorTerm }),
      ),
    }),
    podAffinity,
    podAntiAffinity: podAffinity,
  }),
  topologySpreadConstraints: list(spreadConstraint),
  volumes: listWhere(volume, "claims, emptyDirs and host paths", ({ persistentVolumeClaim, emptyDir, hostPath }) =>
    Boolean(persistentVolumeClaim || emptyDir || hostPath),
  ),
});
export type PodSpec = z.output<typeof podSpec>;
