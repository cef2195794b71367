// kubectl's rules for finding and merging kubeconfigs. client-node's own loader refuses a name that two
// files share, and lets the last file choose the context.
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import type { Cluster, User } from "@kubernetes/client-node/dist/config_types.js";
import jsYaml from "js-yaml";
import * as z from "zod";
import { describeMismatch, list, optional, struct, text } from "../../cluster/fields.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { decodeText } from "../text-file.ts";
import { type ExecPlugin, execPlugin } from "./exec-plugin.ts";
import { kubeconfigFiles } from "./kubeconfig-files.ts";

export interface ConnectionFlags {
  kubeconfig?: string;
  context?: string;
  cluster?: string;
  user?: string;
  server?: string;
  token?: string;
  as?: string;
  asGroup?: string[];
  asUid?: string;
  certificateAuthority?: string;
  clientCertificate?: string;
  clientKey?: string;
  insecureSkipTlsVerify?: boolean;
  tlsServerName?: string;
  disableCompression?: boolean;
}

/** With the settings that client-node drops or reads differently from kubectl. */
export interface Identity extends Omit<User, "exec"> {
  exec?: ExecPlugin;
  tokenFile?: string;
  impersonateGroups?: string[];
  impersonateUid?: string;
}

export interface Login {
  context?: string;
  cluster: Cluster;
  user: Identity;
}

export interface Host {
  env: NodeJS.ProcessEnv;
  /** Where a pod's service account is mounted. */
  serviceAccountDir: string;
}

const thisHost: Host = { env: process.env, serviceAccountDir: "/var/run/secrets/kubernetes.io/serviceaccount" };

const extras = struct({
  users: list(
    struct({
      name: text,
      user: struct({ tokenFile: text, "as-groups": list(z.string()), "as-uid": text, exec: optional(execPlugin) }),
    }),
  ),
});

type ConfigFile = Pick<KubeConfig, "clusters" | "contexts" | "currentContext"> & { users: Identity[] };

function loadFile(file: string): ConfigFile {
  try {
    const content = decodeText(readFileSync(file));
    const parsed = extras.parse(jsYaml.load(content));
    const config = new KubeConfig();
    if (content.trim() !== "") config.loadFromString(content, { onInvalidEntry: "filter" });
    const folder = path.dirname(path.resolve(file));
    config.makePathsAbsolute(folder);
    const users = config.users.map((user): Identity => {
      const own = parsed.users.find(({ name }) => name === user.name)?.user;
      const exec =
        own?.exec && /[/\\]/.test(own.exec.command)
          ? { ...own.exec, command: path.resolve(folder, own.exec.command) }
          : own?.exec;
      const tokenFile = own?.tokenFile && path.resolve(folder, own.tokenFile);
      return { ...user, exec, tokenFile, impersonateGroups: own?.["as-groups"], impersonateUid: own?.["as-uid"] };
    });
    return { clusters: config.clusters, contexts: config.contexts, currentContext: config.currentContext, users };
  } catch (error) {
    throw new UserError(
      `Cannot read the kubeconfig ${file}: ${describeFault(error)}. Fix it, or name another with --kubeconfig.`,
    );
  }
}

/** The YAML parser's own message quotes the lines around the fault, tokens included. */
function describeFault(error: unknown): string {
  if (error instanceof jsYaml.YAMLException) return `it is not valid YAML near line ${(error.mark?.line ?? 0) + 1}`;
  return error instanceof z.ZodError ? describeMismatch(error) : messageOf(error);
}

/** The first file that defines a name wins. */
function entry<T extends { name: string }>(
  entries: T[],
  what: string,
  name: string | undefined,
  required: boolean,
): T | undefined {
  const found = entries.find((candidate) => candidate.name === name);
  if (found || !name || !required) return found;
  throw new UserError(`The kubeconfig has no ${what} "${name}". See what it has with: oc config view`);
}

export function contextNames({ kubeconfig }: ConnectionFlags): string[] {
  const files = kubeconfigFiles(kubeconfig, thisHost.env).map(loadFile);
  return [...new Set(files.flatMap(({ contexts }) => contexts.map(({ name }) => name)))];
}

export function resolveLogin(flags: ConnectionFlags, host: Host = thisHost): Login {
  const files = kubeconfigFiles(flags.kubeconfig, host.env).map(loadFile);
  const contextName = flags.context || files.find((file) => file.currentContext)?.currentContext;
  const context = entry(
    files.flatMap((file) => file.contexts),
    "context",
    contextName,
    !flags.server || Boolean(flags.context),
  );
  const cluster = entry(
    files.flatMap((file) => file.clusters),
    "cluster",
    flags.cluster || context?.cluster,
    !flags.server,
  );
  const user = entry(
    files.flatMap((file) => file.users),
    "user",
    flags.user || context?.user,
    Boolean(flags.user),
  );
  const base = cluster || flags.server ? { cluster, user } : inCluster(host);
  if (!base)
    throw new UserError(
      "No cluster is configured. Log in with oc login, name a kubeconfig with --kubeconfig, or judge saved state with --from.",
    );
  return {
    context: context?.name,
    cluster: overrideCluster(base.cluster, flags),
    user: overrideUser(base.user, flags),
  };
}

function inCluster({ env, serviceAccountDir }: Host): Login | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = path.join(serviceAccountDir, "token");
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  const server = `https://${host.includes(":") ? `[${host}]` : host}:${port}`;
  return {
    cluster: { name: "in-cluster", server, caFile: path.join(serviceAccountDir, "ca.crt"), skipTLSVerify: false },
    user: { name: "in-cluster", tokenFile },
  };
}

function overrideCluster(base: Cluster | undefined, flags: ConnectionFlags): Cluster {
  const server = flags.server || base?.server || "";
  const { certificateAuthority, insecureSkipTlsVerify } = flags;
  // Either flag replaces all that the file says about trust.
  const trust =
    certificateAuthority || insecureSkipTlsVerify
      ? { caFile: certificateAuthority, caData: undefined, skipTLSVerify: insecureSkipTlsVerify === true }
      : { skipTLSVerify: insecureSkipTlsVerify ?? base?.skipTLSVerify ?? false };
  return {
    name: "cluster",
    ...base,
    ...trust,
    server: server.includes("://") ? server : `https://${server}`,
    tlsServerName: flags.tlsServerName || (flags.server ? undefined : base?.tlsServerName),
  };
}

function overrideUser(base: Identity | undefined, flags: ConnectionFlags): Identity {
  return {
    name: "user",
    ...base,
    ...(flags.token && { token: flags.token, tokenFile: undefined }),
    ...(flags.clientCertificate && { certFile: flags.clientCertificate, certData: undefined }),
    ...(flags.clientKey && { keyFile: flags.clientKey, keyData: undefined }),
    ...(flags.as && { impersonateUser: flags.as }),
    ...(flags.asGroup && { impersonateGroups: flags.asGroup }),
    ...(flags.asUid && { impersonateUid: flags.asUid }),
  };
}
