// Gives the fixtures' small objects the bulk of real ones. What differs between real replicas differs here too.
import { createHash } from "node:crypto";

const hex = (seed) => createHash("sha256").update(seed).digest("hex");
const draw = (seed, below) => Number.parseInt(hex(seed).slice(0, 8), 16) % below;
const times = (amount, make) => Array.from({ length: amount }, (_, index) => make(index));
const shifted = (time, seconds) => new Date(Date.parse(time) + seconds * 1000).toISOString().replace(/\.\d+/, "");

export function uidOf(kind, namespace, name) {
  return hex(`${kind}/${namespace}/${name}`).replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}

export const imageOf = (name) => `registry.invalid/tenants/${name}@sha256:${hex(name)}`;

function fieldSet(value) {
  if (typeof value !== "object" || value === null) return {};
  if (!Array.isArray(value))
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [`f:${key}`, fieldSet(inner)]));
  const key = ["mountPath", "uid", "name", "type", "ip"].find((candidate) => value[0]?.[candidate]);
  const members = key ? value.map((item) => [`k:{"${key}":"${item[key]}"}`, { ".": {}, ...fieldSet(item) }]) : [];
  return Object.fromEntries(members);
}

const fieldsOf = (value) => JSON.stringify(fieldSet(value));
const managed = (manager, time, fieldsV1) => ({
  manager,
  operation: "Update",
  apiVersion: "v1",
  time,
  fieldsType: "FieldsV1",
  fieldsV1,
});

function container(app, name, given) {
  const probe = (path) => ({ httpGet: { path, port: 8443, scheme: "HTTPS" }, periodSeconds: 10, failureThreshold: 3 });
  return {
    name,
    image: imageOf(name === "main" ? app : name),
    args: times(3, (index) => `--option-${index}=${hex(app + index).slice(0, 12)}`),
    env: times(name === "main" ? 8 : 2, (index) => ({
      name: `SETTING_${hex(app + name + index)
        .slice(0, 8)
        .toUpperCase()}`,
      value: `https://${app}.svc.cluster.invalid/${hex(app + index).slice(0, 10)}`,
    })),
    resources: {
      requests: { cpu: given?.resources?.requests.cpu ?? "5m", memory: `${32 + draw(app + name, 96)}Mi` },
      limits: { memory: "512Mi" },
    },
    ...(name === "main" && {
      ports: [{ name: "https", containerPort: 8443, protocol: "TCP" }],
      readinessProbe: probe("/readyz"),
      livenessProbe: probe("/healthz"),
    }),
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] }, runAsNonRoot: true },
    volumeMounts: ["config", "tls"].map((volume) => ({ name: volume, mountPath: `/etc/${volume}`, readOnly: true })),
    imagePullPolicy: "IfNotPresent",
    terminationMessagePath: "/dev/termination-log",
    terminationMessagePolicy: "FallbackToLogsOnError",
  };
}

/** A third of the applications have a sidecar, and a fifth an init container. */
function templateOf(labels, spec) {
  const { app } = labels;
  const dressed = {
    ...spec,
    containers: [container(app, "main", spec.containers[0]), ...(draw(app, 3) ? [] : [container(app, "proxy")])],
    initContainers: draw(app, 5) ? [] : [container(app, "setup")],
    volumes: [
      { name: "config", configMap: { name: `${app}-config`, defaultMode: 420 } },
      { name: "tls", secret: { secretName: `${app}-tls`, defaultMode: 420 } },
    ],
    serviceAccountName: app,
    securityContext: { fsGroup: 1000700000, seLinuxOptions: { level: "s0:c26,c25" } },
  };
  const more = { "app.kubernetes.io/name": app, "app.kubernetes.io/version": `1.${draw(app, 40)}` };
  const template = { metadata: { labels: { ...labels, ...more } }, spec: dressed };
  return { ...template, fields: fieldsOf(template) };
}

let last;
/** The fixtures add an application's objects one after another. */
function cachedTemplate(labels, { nodeName, ...spec }) {
  if (last?.metadata.labels.app !== labels.app) last = templateOf(labels, spec);
  return last;
}

const tolerations = ["not-ready", "unreachable", "memory-pressure"].map((state, index) => ({
  key: `node.kubernetes.io/${state}`,
  operator: "Exists",
  ...(index < 2 ? { effect: "NoExecute", tolerationSeconds: 300 } : { effect: "NoSchedule" }),
}));
const projected = {
  defaultMode: 420,
  sources: [
    { serviceAccountToken: { expirationSeconds: 3607, path: "token" } },
    { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "ca.crt" }] } },
    {
      downwardAPI: { items: [{ path: "namespace", fieldRef: { apiVersion: "v1", fieldPath: "metadata.namespace" } }] },
    },
    { configMap: { name: "openshift-service-ca.crt", items: [{ key: "service-ca.crt", path: "service-ca.crt" }] } },
  ],
};

function networkOf(ip, mac) {
  const routes = ["10.128.0.0/14", "172.30.0.0/16", "169.254.0.5/32", "100.64.0.0/16"];
  const gateway = ip.replace(/\d+$/, "1");
  const ovn = { ip_addresses: [`${ip}/23`], mac_address: mac, gateway_ips: [gateway], role: "primary" };
  return {
    "k8s.ovn.org/pod-networks": JSON.stringify({
      default: { ...ovn, routes: routes.map((dest) => ({ dest, nextHop: gateway })) },
    }),
    "k8s.v1.cni.cncf.io/network-status": JSON.stringify([{ name: "ovn-kubernetes", ips: [ip], mac }], null, 4),
    "openshift.io/scc": "restricted-v2",
    "seccomp.security.alpha.kubernetes.io/pod": "runtime/default",
  };
}

let statusFields;

function dressPod({ metadata, spec, status }) {
  const template = cachedTemplate(metadata.labels, spec);
  const seed = hex(metadata.uid);
  const octets = times(6, (index) => seed.slice(2 * index, 2 * index + 2));
  const ip = `10.${octets
    .slice(0, 3)
    .map((octet) => Number.parseInt(octet, 16))
    .join(".")}`;
  const created = shifted(metadata.creationTimestamp, -Number.parseInt(seed.slice(0, 2), 16));
  const started = shifted(created, 9);
  const token = {
    name: `kube-api-access-${seed.slice(0, 5)}`,
    mountPath: "/var/run/secrets/kubernetes.io/serviceaccount",
  };
  const mounted = (given) => ({ ...given, volumeMounts: [...given.volumeMounts, token] });
  const [containers, initContainers] = [
    template.spec.containers.map(mounted),
    template.spec.initContainers.map(mounted),
  ];
  const statusOf =
    (state) =>
    ({ name, image, volumeMounts }) => ({
      name,
      image,
      imageID: image,
      containerID: `cri-o://${hex(seed + name)}`,
      ready: true,
      state,
      lastState: {},
      volumeMounts,
    });
  const ready = status.conditions[0].status;
  const steps = { PodReadyToStartContainers: "True", Initialized: "True", Ready: ready, ContainersReady: ready };
  const dressedStatus = {
    phase: status.phase,
    conditions: [
      ...Object.entries(steps).map(([type, value]) => ({ type, status: value, lastTransitionTime: started })),
      { type: "PodScheduled", status: "True", lastTransitionTime: created },
    ],
    hostIP: "192.0.2.1",
    podIP: ip,
    podIPs: [{ ip }],
    qosClass: "Burstable",
    startTime: created,
  };
  statusFields ??= fieldsOf({ status: dressedStatus });
  return {
    metadata: {
      ...metadata,
      creationTimestamp: created,
      labels: template.metadata.labels,
      annotations: networkOf(ip, octets.join(":")),
      managedFields: [
        managed("kube-controller-manager", created, template.fields),
        managed(spec.nodeName, started, '{"f:metadata":{"f:annotations":{"f:k8s.ovn.org/pod-networks":{}}}}'),
        managed(
          "multus-daemon",
          started,
          '{"f:metadata":{"f:annotations":{"f:k8s.v1.cni.cncf.io/network-status":{}}}}',
        ),
        managed("kubelet", started, statusFields),
      ],
    },
    spec: {
      ...template.spec,
      nodeName: spec.nodeName,
      containers,
      initContainers,
      tolerations,
      volumes: [...(spec.volumes ?? []), ...template.spec.volumes, { name: token.name, projected }],
    },
    status: {
      ...dressedStatus,
      containerStatuses: containers.map(statusOf({ running: { startedAt: started } })),
      initContainerStatuses: initContainers.map(statusOf({ terminated: { startedAt: created, finishedAt: started } })),
    },
  };
}

function dressWorkload({ kind, metadata, spec }) {
  const { fields, ...template } = cachedTemplate(spec.template.metadata.labels, spec.template.spec);
  const { replicas } = spec;
  const status = { replicas, readyReplicas: replicas, availableReplicas: replicas, observedGeneration: 1 };
  const applied = kind !== "ReplicaSet" && {
    "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(template),
  };
  return {
    metadata: {
      ...metadata,
      labels: template.metadata.labels,
      annotations: { "deployment.kubernetes.io/revision": "2", ...applied },
      managedFields: [managed("kube-controller-manager", metadata.creationTimestamp, fields)],
    },
    spec: { ...spec, template },
    status,
  };
}

/** A kubelet lists its 50 largest images. */
function dressNode({ metadata, status }) {
  const images = times(50, (index) => {
    const name = index < 30 ? `platform-${index}` : `app-${draw(metadata.name + index, 5000)}`;
    return { names: [imageOf(name), imageOf(`${name}-list`)], sizeBytes: 4e8 + draw(name, 2e8) };
  });
  const notes = times(16, (index) => [`k8s.ovn.org/note-${index}`, hex(metadata.name + index).repeat(2)]);
  const dressed = { ...metadata, annotations: { ...metadata.annotations, ...Object.fromEntries(notes) } };
  const managedFields = [managed("kubelet", metadata.creationTimestamp, fieldsOf({ metadata: dressed, status }))];
  return { metadata: { ...dressed, managedFields }, status: { ...status, images } };
}

function dressPlainly({ metadata, spec, status }) {
  return {
    metadata: { ...metadata, managedFields: [managed("oc", metadata.creationTimestamp, fieldsOf({ spec, status }))] },
  };
}

const dressers = {
  Pod: dressPod,
  Node: dressNode,
  DaemonSet: dressWorkload,
  Deployment: dressWorkload,
  ReplicaSet: dressWorkload,
  StatefulSet: dressWorkload,
};

export function dress(object, createdAt) {
  const { name, namespace, ownerReferences } = object.metadata;
  const metadata = {
    creationTimestamp: createdAt,
    generation: 1,
    ...object.metadata,
    uid: uidOf(object.kind, namespace, name),
    ownerReferences: ownerReferences?.map((owner) => ({ ...owner, uid: uidOf(owner.kind, namespace, owner.name) })),
  };
  return { ...object, ...(dressers[object.kind] ?? dressPlainly)({ ...object, metadata }) };
}

/** A kubelet's summary, indented as a real one is. */
export function dressStats({ node }, pods, time) {
  const podStats = pods.map(({ metadata: { name, namespace, labels } }) => {
    const figure = draw(name, 1e8);
    const cpu = { time, usageNanoCores: figure, usageCoreNanoSeconds: figure * 977 };
    const memory = {
      time,
      availableBytes: 5e8 - figure,
      usageBytes: figure,
      workingSetBytes: figure - 4096,
      rssBytes: figure - 8192,
      pageFaults: figure % 1e5,
      majorPageFaults: 0,
    };
    const fs = { time, ...node.fs, usedBytes: figure % 1e7, inodesUsed: figure % 100 };
    const swap = { time, swapAvailableBytes: 0, swapUsageBytes: 0 };
    const link = { name: "eth0", rxBytes: figure * 3, rxErrors: 0, txBytes: figure * 2, txErrors: 0 };
    const containers = draw(labels.app, 3) ? ["main"] : ["main", "proxy"];
    return {
      podRef: { name, namespace, uid: uidOf("Pod", namespace, name) },
      startTime: time,
      containers: containers.map((inner) => ({
        name: inner,
        startTime: time,
        cpu,
        memory,
        rootfs: fs,
        logs: fs,
        swap,
      })),
      cpu,
      memory,
      network: { time, ...link, interfaces: [link] },
      volume: ["config", "tls", "kube-api-access"].map((volume) => ({ ...fs, name: volume })),
      "ephemeral-storage": fs,
      process_stats: { process_count: 1 },
      swap,
    };
  });
  return Buffer.from(JSON.stringify({ node, pods: podStats }, null, 1));
}
