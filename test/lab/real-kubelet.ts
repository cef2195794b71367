import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type ControlPlane, startControlPlane } from "./control-plane.ts";
import { installOpenShiftCrds } from "./crds.ts";
import { describeLab, skipLoudly } from "./describe.ts";
import { Objects } from "./objects.ts";
import { type Authority, createAuthority } from "./pki.ts";
import { type Env, type RunResult, run } from "./processes.ts";
import type { Registry } from "./registry.ts";
import { buildImage, type Files } from "./release-image.ts";
import { type Sandbox, sandboxRefusal, startSandbox } from "./sandbox.ts";
import { missingTools, type Tool, tool } from "./tools.ts";
import { Workspace } from "./workspace.ts";

export interface RealKubeletOptions {
  /** Replaces the kubelet's defaults, as in `{ "nodefs.available": "25%" }`. */
  evictionHard?: Record<string, string>;
  /** Lets the node run pods, with images from this registry, which must have no TLS. */
  registry?: Registry;
}

export interface RealKubelet extends Pick<Objects, "apply" | "get" | "patch" | "remove"> {
  nodeName: string;
  capacityBytes: number;
  /** Leaves this fraction of the node's filesystem free, and resolves once the kubelet's stats show it. */
  fill(freeFraction: number): Promise<void>;
  diskPressure(): Promise<boolean>;
  /** Waits until the kubelet must have judged the disk as it is now. Only then does "no pressure" prove anything. */
  settle(): Promise<void>;
  /** Runs a command in the sandbox's network, with KUBECONFIG set for the user "preflight". */
  run(command: string, args: readonly string[], env?: Env): Promise<RunResult>;
  request: ControlPlane["api"]["request"];
  waitFor: Workspace["waitFor"];
  stop(): Promise<void>;
}

const nodeName = "real-node";
const address = "192.0.2.10";
const capacityBytes = 256 * 2 ** 20;
/** The kubelet and containerd both keep their data below this, so they share one disk as on an OpenShift node. */
const disk = "/var/lib";
/** Fixed in the kubelet. */
const evictionPeriodMs = 10_000;
const runtimeSocket = "/run/containerd/containerd.sock";

const needs: Tool[] = [
  "etcd",
  "kube-apiserver",
  "kubelet",
  "kubectl",
  "containerd",
  "containerd-shim-runc-v2",
  "runc",
  "busybox",
  "openssl",
  "setpriv",
  "unshare",
  "nsenter",
];

/** `describeLab`, which also skips, even in CI, where the machine allows no user namespaces. */
export function describeRealKubelet(name: string, body: () => void): void {
  const refusal = missingTools(needs).length === 0 && sandboxRefusal();
  if (refusal)
    skipLoudly(name, `A real kubelet needs unprivileged user namespaces, which this machine refuses: ${refusal}`);
  else describeLab(name, body, needs);
}

export function startRealKubelet(options: RealKubeletOptions = {}): Promise<RealKubelet> {
  // TMPDIR may be closed to the sandbox's user.
  const workspace = new Workspace("kubelet", "/tmp");
  return workspace.orStop(async () => {
    const sandbox = await startSandbox(workspace);
    prepareMachine(sandbox);
    const { registry } = options;
    if (registry) await sandbox.admit(registry.port);
    const pause = buildImage([busyboxFiles()], {}, "amd64", ["/bin/busybox", "sleep", "1d"]);
    startContainerd(workspace, sandbox, (await registry?.pushImage("lab/pause", pause, "1"))?.image);
    const ca = createAuthority(workspace);
    const controlPlane = await startControlPlane(workspace, sandbox, ca, kubeletClientFlags(ca));
    const { api, kubeconfig } = controlPlane;
    const objects = new Objects(api);
    startKubelet(workspace, sandbox, ca, kubeconfig("control-plane"), options);
    await installOpenShiftCrds(objects);

    const nodePath = `/api/v1/nodes/${nodeName}`;
    const condition = async (type: string) => {
      const node = await api.call<{ status: { conditions: { type: string; status: string }[] } }>("GET", nodePath);
      return node.status.conditions.some((found) => found.type === type && found.status === "True");
    };
    const statsShow = (availableBytes: number) =>
      workspace.waitFor("the kubelet's stats to show the free space", async () => {
        const { node } = await api.call<Summary>("GET", `${nodePath}/proxy/stats/summary`);
        return [node.fs, node.runtime.imageFs].every(
          (fs) => Math.abs(fs.availableBytes - availableBytes) < capacityBytes / 500,
        );
      });
    await workspace.waitFor("the node to be Ready", () => condition("Ready"), 120_000);
    await statsShow(measure(sandbox).free);

    return {
      nodeName,
      capacityBytes,
      async fill(freeFraction) {
        const wanted = Math.round(capacityBytes * freeFraction);
        resizeBallast(sandbox, wanted);
        await statsShow(wanted);
      },
      settle: () => sleep(evictionPeriodMs + 4000),
      diskPressure: () => condition("DiskPressure"),
      run: (command, args, env) =>
        run([...sandbox.networkPrefix, command, ...args], {
          env: { HOME: workspace.dir, KUBECONFIG: kubeconfig("preflight"), ...env },
        }),
      request: api.request.bind(api),
      apply: objects.apply.bind(objects),
      get: objects.get.bind(objects),
      patch: objects.patch.bind(objects),
      remove: objects.remove.bind(objects),
      waitFor: workspace.waitFor.bind(workspace),
      stop: () => workspace.stop(),
    };
  });
}

interface Summary {
  node: { fs: { availableBytes: number }; runtime: { imageFs: { availableBytes: number } } };
}

/** The network plugin only claims this: a pod gets a namespace with no way out. */
const podNetwork = {
  cniVersion: "0.4.0",
  interfaces: [{ name: "eth0" }],
  ips: [{ version: "4", address: "198.51.100.2/24", interface: 0 }],
};

/** A layer that can run a shell script, with this machine's own C library. */
export function busyboxFiles(): Files {
  const libraries = spawnSync("ldd", [tool("busybox")], { encoding: "utf8" }).stdout.match(/\/\S+/g) ?? [];
  const program = readFileSync(tool("busybox"));
  return Object.fromEntries([
    ...libraries.map((path) => [path.slice(1), readFileSync(path)]),
    ...["busybox", "sh", "cat", "grep"].map((name) => [`bin/${name}`, program]),
  ]);
}

/** Covers the paths that the kubelet and containerd hard-code. */
function prepareMachine(sandbox: Sandbox): void {
  sandbox.stage("busybox", "runc", "containerd-shim-runc-v2");
  sandbox.shell(`
    busybox ip link set lo up
    busybox ip address add ${address}/32 dev lo
    busybox mount -t tmpfs -o size=${capacityBytes} disk ${disk}
    busybox mount -t tmpfs run /run
    busybox mount -t tmpfs log /var/log
    mkdir -p /run/cni/bin
    printf '%s\\n' '#!/bin/sh' 'cat > /dev/null' "echo '${JSON.stringify(podNetwork).replaceAll('"', '\\"')}'" > /run/cni/bin/loopback
    chmod +x /run/cni/bin/loopback
    echo '{"cniVersion":"0.4.0","name":"lab","plugins":[{"type":"loopback"}]}' > /run/cni/lab.conflist
    touch ${disk}/ballast
  `);
}

function startContainerd(workspace: Workspace, sandbox: Sandbox, pauseImage = "pause.invalid/pause:1"): void {
  const config = `
    version = 2
    disabled_plugins = ["io.containerd.internal.v1.opt"]
    [plugins."io.containerd.grpc.v1.cri"]
      disable_cgroup = true
      disable_apparmor = true
      restrict_oom_score_adj = true
      containerd.snapshotter = "native"
      sandbox_image = "${pauseImage}"
      cni.conf_dir = "/run/cni"
      cni.bin_dir = "/run/cni/bin"
  `;
  sandbox.start("containerd", ["--config", workspace.write("containerd.toml", config)]);
}

function kubeletClientFlags(ca: Authority): string[] {
  const { certFile, keyFile } = ca.clientCertificate("kube-apiserver", ["system:masters"]);
  return [`--kubelet-client-certificate=${certFile}`, `--kubelet-client-key=${keyFile}`];
}

function startKubelet(
  workspace: Workspace,
  sandbox: Sandbox,
  ca: Authority,
  kubeconfig: string,
  options: RealKubeletOptions,
): void {
  const serving = ca.serverCertificate([address]);
  const config = workspace.write("kubelet.json", {
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    containerRuntimeEndpoint: `unix://${runtimeSocket}`,
    authentication: { x509: { clientCAFile: ca.certFile } },
    tlsCertFile: serving.certFile,
    tlsPrivateKeyFile: serving.keyFile,
    featureGates: { KubeletInUserNamespace: true },
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    failSwapOn: false,
    failCgroupV1: false,
    makeIPTablesUtilChains: false,
    resolvConf: "",
    volumePluginDir: "/run/volume-plugins",
    evictionHard: options.evictionHard,
    // Zero would mean the default of five minutes.
    evictionPressureTransitionPeriod: "1s",
    nodeStatusUpdateFrequency: "1s",
  });
  sandbox.start("kubelet", [
    `--config=${config}`,
    `--kubeconfig=${kubeconfig}`,
    `--hostname-override=${nodeName}`,
    `--node-ip=${address}`,
    "--housekeeping-interval=1s",
  ]);
}

function measure(sandbox: Sandbox): { free: number; ballast: number } {
  const output = sandbox.shell(`stat -f -c '%a %S' ${disk}; stat -c %s ${disk}/ballast`);
  const [blocks = 0, blockSize = 0, ballast = 0] = output.trim().split(/\s+/).map(Number);
  return { free: blocks * blockSize, ballast };
}

function resizeBallast(sandbox: Sandbox, wantedFree: number): void {
  const { free, ballast } = measure(sandbox);
  const size = Math.max(0, ballast + free - wantedFree);
  // Never by way of an empty file, which the kubelet might see.
  sandbox.shell(size > ballast ? `fallocate -l ${size} ${disk}/ballast` : `truncate -s ${size} ${disk}/ballast`);
}
