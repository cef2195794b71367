import { readFileSync } from "node:fs";
import type { Agent } from "node:http";
import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { proxyFor, proxyFromEnvironment } from "../../platform/release/proxy.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { agentFor } from "../net/agents.ts";
import { systemRoots, trustIn } from "../net/trust.ts";
import { decodeText } from "../text-file.ts";
import { runExecPlugin } from "./exec-plugin.ts";
import type { Login } from "./kubeconfig.ts";

export interface Connection {
  /** With any path prefix, and no trailing slash or credentials. */
  server: string;
  agent: Agent;
  headers: Record<string, string | string[]>;
  /** The kubeconfig's CA or else the system's, for reaching the cluster's routes in the same way. */
  roots: string[];
  proxyUrl?: string;
}

/** Without `pluginTimeoutMs`, a credential plugin may wait for its user for as long as it likes. */
export async function connect(login: Login, compression: boolean, pluginTimeoutMs?: number): Promise<Connection> {
  const { cluster, user } = login;
  const url = URL.canParse(cluster.server) ? new URL(cluster.server) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError(
      "The API server address is not a URL. Give it as https://HOST:PORT, in --server or the kubeconfig.",
    );
  }
  try {
    // As in kubectl, no credential is sent in the clear.
    const { ca, cert, key, servername, rejectUnauthorized, authorization } =
      url.protocol === "https:" ? await credentialsOf(login, pluginTimeoutMs) : noCredentials;
    const roots = ca?.length ? [String(ca)] : systemRoots(process.env);
    const proxy = cluster.proxyUrl || proxyFor(url, proxyFromEnvironment(process.env));
    const headers = {
      "user-agent": "upgrade-preflight",
      accept: "application/json",
      "accept-encoding": compression && "gzip",
      authorization,
      "impersonate-user": user.impersonateUser,
      "impersonate-group": user.impersonateGroups?.length ? user.impersonateGroups : undefined,
      "impersonate-uid": user.impersonateUid,
    };
    return {
      server: url.origin + url.pathname.replace(/\/+$/, ""),
      agent: agentFor(
        url,
        { ...trustIn(roots, { cert, key }), rejectUnauthorized, ...(servername && { servername }) },
        proxy,
      ),
      roots,
      proxyUrl: cluster.proxyUrl,
      headers: Object.fromEntries(Object.entries(headers).flatMap(([name, value]) => (value ? [[name, value]] : []))),
    };
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`Cannot use the connection settings: ${messageOf(error)}. Check the kubeconfig and the flags.`);
  }
}

type Credentials = RequestOptions & { authorization?: string };

const noCredentials: Credentials = {};

async function credentialsOf({ cluster, user }: Login, pluginTimeoutMs?: number): Promise<Credentials> {
  const token = user.tokenFile ? decodeText(readFileSync(user.tokenFile)) : user.token;
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    { ...cluster, proxyUrl: undefined },
    { ...user, token: token?.trim(), exec: undefined },
  );
  const headers: Record<string, string> = {};
  const options: RequestOptions = { headers };
  await config.applyToHTTPSOptions(options);
  const basic = options.auth ? `Basic ${Buffer.from(options.auth).toString("base64")}` : undefined;
  const authorization = headers.Authorization ?? basic;
  if (!user.exec || authorization || options.cert) return { ...options, authorization };

  const issued = await runExecPlugin(user.exec, cluster, pluginTimeoutMs);
  return {
    ...options,
    ...(issued.clientCertificateData && { cert: issued.clientCertificateData, key: issued.clientKeyData }),
    authorization: issued.token && `Bearer ${issued.token}`,
  };
}
