import type { Api } from "./api.ts";
import { type AuditEvent, readAuditEvents } from "./audit.ts";
import { type ControlPlane, startControllers, startControlPlane, thisMachine, type User } from "./control-plane.ts";
import { installOpenShiftCrds } from "./crds.ts";
import { type KubeletEndpoints, startKubeletEndpoints } from "./kubelets.ts";
import { Objects } from "./objects.ts";
import { type Authority, createAuthority } from "./pki.ts";
import { runPods } from "./pod-runner.ts";
import { type Env, type RunResult, run } from "./processes.ts";
import { tool } from "./tools.ts";
import { Workspace } from "./workspace.ts";

export { describeLab } from "./describe.ts";
export type { KubeObject, ObjectRef } from "./objects.ts";
export { kubeletAnnotation } from "./pod-runner.ts";
export type { RunResult } from "./processes.ts";

export interface LabOptions {
  /** Also run the controller manager and the scheduler. They overwrite the statuses that they own. */
  controllers?: boolean;
  /** Further ones of the controller manager's, such as `resourcequota`. */
  moreControllers?: string[];
  /** `false` gives plain Kubernetes. */
  openshift?: boolean;
  apiServerFlags?: string[];
}

export interface CommandOptions {
  /** Default "admin". */
  user?: User;
  /** Laid over PATH, HOME and KUBECONFIG, which are all that the command inherits. */
  env?: Env;
  input?: string;
}

export interface Lab extends Pick<Objects, "apply" | "get" | "patch" | "remove"> {
  server: string;
  caFile: string;
  /** For `store`. */
  etcd: string;
  /** A scratch folder that goes with the lab. */
  dir: string;
  token: ControlPlane["token"];
  kubeconfig: ControlPlane["kubeconfig"];
  clientCertificate: Authority["clientCertificate"];
  /** Creates the account if need be, and asks the TokenRequest API. */
  serviceAccountToken(namespace: string, name: string, expirationSeconds?: number): Promise<string>;
  request: Api["request"];
  watch: Api["watch"];
  /** Makes the scheduler try every Pending pod again. */
  restartScheduler(): Promise<void>;
  restartApiServer: ControlPlane["restartApiServer"];
  /** Runs before the servers stop, last registered first. */
  onStop: Workspace["onStop"];
  waitFor: Workspace["waitFor"];
  run(command: string, args: readonly string[], options?: CommandOptions): Promise<RunResult>;
  oc(args: readonly string[], options?: CommandOptions): Promise<RunResult>;
  kubectl(args: readonly string[], options?: CommandOptions): Promise<RunResult>;
  auditEvents(user: string): AuditEvent[];
  kubelets: { serve: KubeletEndpoints["serve"]; runPods(): () => Promise<void> };
  stop(): Promise<void>;
}

export function startLab({
  controllers = false,
  moreControllers,
  openshift = true,
  apiServerFlags = [],
}: LabOptions = {}): Promise<Lab> {
  const workspace = new Workspace("cluster");
  return workspace.orStop(async () => {
    const ca = createAuthority(workspace);
    const host = thisMachine(workspace);
    const kubelets = await startKubeletEndpoints(workspace, ca);
    const controlPlane = await startControlPlane(workspace, host, ca, [kubelets.apiServerFlag, ...apiServerFlags]);
    const { server, token, kubeconfig, api, etcd } = controlPlane;
    const objects = new Objects(api, etcd);
    const running = controllers ? startControllers(workspace, host, controlPlane, moreControllers) : undefined;
    if (openshift) await installOpenShiftCrds(objects);

    const runAs: Lab["run"] = (command, args, { user = "admin", env, input } = {}) =>
      run([command, ...args], { env: { HOME: workspace.dir, KUBECONFIG: kubeconfig(user), ...env }, input });

    return {
      server,
      caFile: ca.certFile,
      etcd,
      dir: workspace.dir,
      token,
      kubeconfig,
      clientCertificate: ca.clientCertificate,
      async serviceAccountToken(namespace, name, expirationSeconds) {
        await objects.apply({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace } });
        const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
        return (await api.call<{ status: { token: string } }>("POST", path, { spec: { expirationSeconds } })).status
          .token;
      },
      request: api.request.bind(api),
      watch: api.watch.bind(api),
      restartScheduler: async () => running?.restartScheduler(),
      restartApiServer(meanwhile) {
        const restart = () => controlPlane.restartApiServer(meanwhile);
        // Left running, the controllers would back off for up to half a minute.
        return running ? running.restart(restart) : restart();
      },
      onStop: workspace.onStop.bind(workspace),
      apply: objects.apply.bind(objects),
      get: objects.get.bind(objects),
      patch: objects.patch.bind(objects),
      remove: objects.remove.bind(objects),
      waitFor: workspace.waitFor.bind(workspace),
      run: runAs,
      oc: (args, options) => runAs(tool("oc"), args, options),
      kubectl: (args, options) => runAs(tool("kubectl"), args, options),
      auditEvents: (user) => readAuditEvents(workspace, user),
      kubelets: {
        serve: kubelets.serve,
        runPods() {
          const stop = runPods(api);
          workspace.onStop(stop);
          return stop;
        },
      },
      stop: () => workspace.stop(),
    };
  });
}
