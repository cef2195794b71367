import { generateKeyPairSync, randomBytes } from "node:crypto";
import { Api } from "./api.ts";
import { auditFlags } from "./audit.ts";
import type { Authority } from "./pki.ts";
import { freePort } from "./ports.ts";
import type { Daemon } from "./processes.ts";
import { type Tool, tool } from "./tools.ts";
import type { Workspace } from "./workspace.ts";

const groups = {
  admin: "system:masters",
  preflight: "system:masters",
  "control-plane": "system:masters",
  "user-a": "",
  "user-b": "",
  "user-c": "",
};

export type User = keyof typeof groups;

export interface KubeconfigOverrides {
  /** Merged into the cluster entry; `undefined` drops a field. */
  cluster?: Record<string, unknown>;
  /** Replaces the user entry, token and all. */
  user?: Record<string, unknown>;
  /** Merged into the context entry. */
  context?: Record<string, unknown>;
}

/** Where the programs run: on this machine, or in a sandbox with a network of its own. */
export interface Host {
  start(name: Tool, args: string[]): Daemon;
  /** A Unix socket that leads to one of the host's loopback ports, if the tests cannot dial that themselves. */
  bridge?(port: number): string;
}

export function thisMachine(workspace: Workspace): Host {
  // Collecting garbage less often saves the API server a quarter of its CPU time, for about 120 MB.
  // It keeps a copy of every pod, so with 150,000 of them it must collect sooner.
  const env = { GOGC: "400", GOMEMLIMIT: "8GiB" };
  return { start: (name, args) => workspace.start(name, [tool(name), ...args], env) };
}

export interface ControlPlane {
  server: string;
  etcd: string;
  api: Api;
  token(user: User): string;
  kubeconfig(user: User, overrides?: KubeconfigOverrides): string;
  /** Kills the API server, awaits `meanwhile`, and returns once a new one is ready at the same address. */
  restartApiServer(meanwhile?: () => Promise<unknown>): Promise<void>;
}

export async function startControlPlane(
  workspace: Workspace,
  host: Host,
  ca: Authority,
  apiServerFlags: string[] = [],
): Promise<ControlPlane> {
  const secret = randomBytes(12).toString("hex");
  const token = (user: string) => `${user}-${secret}`;
  const etcd = await startEtcd(workspace, host);
  const port = await freePort();
  const server = `https://127.0.0.1:${port}`;
  const flags = [
    `--etcd-servers=${etcd}`,
    `--secure-port=${port}`,
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--service-cluster-ip-range=10.96.0.0/16",
    "--allow-privileged",
    "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
    // A node's host name would be looked up in the machine's DNS.
    "--kubelet-preferred-address-types=InternalIP",
    ...securityFlags(workspace, ca, token),
    ...auditFlags(workspace),
    ...apiServerFlags,
  ];
  let apiServer = host.start("kube-apiserver", flags);
  const api = new Api({ server, ca: ca.cert, token: token("admin"), socketPath: host.bridge?.(port) });
  workspace.onStop(() => api.close());
  const ready = () => workspace.waitFor("the API server", () => api.call("GET", "/readyz"), 120_000);
  await ready();
  await workspace.waitFor("the default namespace", () => api.call("GET", "/api/v1/namespaces/default"));

  const kubeconfig = (user: User, overrides: KubeconfigOverrides = {}) =>
    workspace.write(`kubeconfig-${user}-${randomBytes(4).toString("hex")}`, {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "lab",
      clusters: [{ name: "lab", cluster: { server, "certificate-authority": ca.certFile, ...overrides.cluster } }],
      users: [{ name: user, user: overrides.user ?? { token: token(user) } }],
      contexts: [{ name: "lab", context: { cluster: "lab", user, ...overrides.context } }],
    });
  async function restartApiServer(meanwhile?: () => Promise<unknown>): Promise<void> {
    await apiServer.stop();
    try {
      await meanwhile?.();
    } finally {
      apiServer = host.start("kube-apiserver", flags);
      await ready();
    }
  }
  return { server, etcd, api, token, kubeconfig, restartApiServer };
}

async function startEtcd(workspace: Workspace, host: Host): Promise<string> {
  const [client, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  host.start("etcd", [
    `--data-dir=${workspace.path("etcd")}`,
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    // A lone member still sits out an election, and its data need not survive a crash.
    "--heartbeat-interval=20",
    "--election-timeout=100",
    "--unsafe-no-fsync",
    // As in OpenShift. The default of 2 GiB does not hold 150,000 pods.
    `--quota-backend-bytes=${8 * 2 ** 30}`,
  ]);
  return client;
}

function securityFlags(workspace: Workspace, ca: Authority, token: (user: string) => string): string[] {
  const serving = ca.serverCertificate(["127.0.0.1", "localhost", "*.lab.test"]);
  const tokens = Object.entries(groups).map(([user, group]) =>
    [token(user), user, user, group].filter(Boolean).join(","),
  );
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const signingKey = workspace.write(
    "service-account.key",
    privateKey.export({ type: "sec1", format: "pem" }).toString(),
  );
  return [
    `--tls-cert-file=${serving.certFile}`,
    `--tls-private-key-file=${serving.keyFile}`,
    `--client-ca-file=${ca.certFile}`,
    `--token-auth-file=${workspace.write("tokens.csv", tokens.join("\n"))}`,
    "--authorization-mode=RBAC",
    "--service-account-issuer=https://kubernetes.default.svc",
    `--service-account-key-file=${signingKey}`,
    `--service-account-signing-key-file=${signingKey}`,
  ];
}

export interface Controllers {
  /** A new scheduler tries every Pending pod again, as the old one would within five minutes. */
  restartScheduler(): Promise<void>;
  /** Stops both, awaits `meanwhile`, and starts them anew. */
  restart(meanwhile: () => Promise<unknown>): Promise<void>;
}

export function startControllers(
  workspace: Workspace,
  host: Host,
  controlPlane: ControlPlane,
  more: string[] = [],
): Controllers {
  const kubeconfig = controlPlane.kubeconfig("control-plane");
  const schedulerConfig = workspace.write("scheduler.json", {
    apiVersion: "kubescheduler.config.k8s.io/v1",
    kind: "KubeSchedulerConfiguration",
    clientConnection: { kubeconfig, qps: 200, burst: 400 },
    leaderElection: { leaderElect: false },
    // The default of 10 s would outlast a lab's reboot.
    podMaxBackoffSeconds: 1,
  });
  const startScheduler = () => host.start("kube-scheduler", [`--config=${schedulerConfig}`, "--secure-port=0"]);
  let scheduler = startScheduler();
  const startManager = () =>
    host.start("kube-controller-manager", [
      `--kubeconfig=${kubeconfig}`,
      "--leader-elect=false",
      "--secure-port=0",
      "--kube-api-qps=200",
      "--kube-api-burst=400",
      "--controllers=deployment,replicaset,replicationcontroller,statefulset,daemonset,job",
      `--controllers=${["disruption", "nodelifecycle", "persistentvolume-binder", ...more].join()}`,
      // Stand-in kubelets send no heartbeats.
      "--node-monitor-grace-period=1h",
      "--node-startup-grace-period=1h",
    ]);
  let manager = startManager();
  return {
    async restart(meanwhile) {
      await Promise.all([scheduler.stop(), manager.stop()]);
      try {
        await meanwhile();
      } finally {
        [scheduler, manager] = [startScheduler(), startManager()];
      }
    },
    async restartScheduler() {
      await scheduler.stop();
      scheduler = startScheduler();
    },
  };
}
