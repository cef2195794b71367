// client-node runs these without KUBERNETES_EXEC_INFO and without a terminal, so that a plugin which
// prints a login link would wait unseen.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text as readText } from "node:stream/consumers";
import type { Cluster } from "@kubernetes/client-node/dist/config_types.js";
import * as z from "zod";
import { flag, list, text } from "../../cluster/fields.ts";
import { codeOf, messageOf, UserError } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { excerpt } from "../../util/wording.ts";

export const execPlugin = z.object({
  apiVersion: text,
  command: text,
  args: list(z.coerce.string()),
  env: list(z.object({ name: text, value: z.coerce.string() })),
  installHint: text,
  interactiveMode: text,
  provideClusterInfo: flag,
});
export type ExecPlugin = z.output<typeof execPlugin>;

const execCredential = z.object({
  status: z.object({ token: text, clientCertificateData: text, clientKeyData: text }),
});
export type ExecCredential = z.output<typeof execCredential>["status"];

export async function runExecPlugin(plugin: ExecPlugin, cluster: Cluster, timeoutMs?: number): Promise<ExecCredential> {
  const interactive = plugin.interactiveMode !== "Never" && process.stdin.isTTY === true;
  const clusterInfo = {
    server: cluster.server,
    "certificate-authority-data": cluster.caData,
    "tls-server-name": cluster.tlsServerName,
    "insecure-skip-tls-verify": cluster.skipTLSVerify,
  };
  const request = {
    apiVersion: plugin.apiVersion,
    kind: "ExecCredential",
    spec: { interactive, cluster: plugin.provideClusterInfo ? clusterInfo : undefined },
  };
  const env = {
    ...process.env,
    ...Object.fromEntries(plugin.env.map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify(request),
  };
  const failure = (what: string, next = "Run it by hand to see why, or log in again."): UserError =>
    new UserError(`The kubeconfig's credential plugin ${plugin.command} ${what}. ${next}`);

  let output: string;
  let exitCode: unknown;
  try {
    const child = spawn(plugin.command, plugin.args, {
      env,
      signal: timeoutMs === undefined ? undefined : AbortSignal.timeout(Math.ceil(timeoutMs)),
      stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
    });
    [output, [exitCode]] = await Promise.all([readText(child.stdout), once(child, "close")]);
  } catch (error) {
    if (codeOf(error) === "ENOENT")
      throw failure("was not found", excerpt(plugin.installHint) || "Install it, or put it on PATH.");
    if (codeOf(error) === "ABORT_ERR") throw failure(`gave no answer within ${Number(timeoutMs) / 1000} s`);
    throw failure(`could not start: ${messageOf(error)}`);
  }
  if (exitCode !== 0) throw failure(`exited with ${exitCode}`);
  const credential = execCredential.safeParse(parseJson(output)).data?.status;
  if (!credential?.token && !credential?.clientCertificateData) throw failure("printed no ExecCredential");
  return credential;
}
