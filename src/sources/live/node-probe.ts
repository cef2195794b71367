// --probe-node: the one place where a preflight writes. It creates one pod, and deletes it.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Node } from "../../cluster/inputs/nodes.ts";
import { messageOf } from "../../util/errors.ts";
import { beforeExit } from "../../util/exit-tasks.ts";
import { parseJson } from "../../util/json.ts";
import { excerpt } from "../../util/wording.ts";
import { readAll, send } from "../net/http.ts";
import { withRetries } from "../net/retry.ts";
import type { NodeReport } from "../registry/probe.ts";
import { ApiError, hasStatus } from "./api-client.ts";
import type { Connection } from "./connection.ts";
import { project } from "./list.ts";
import {
  chooseNode,
  filesInLog,
  probeDeadlineSeconds,
  probeNamespace,
  probePod,
  probeStatus,
  pullIn,
} from "./probe-pod.ts";

const pollMs = 500;
const podsPath = `/api/v1/namespaces/${probeNamespace}/pods`;

export interface NodeProbeOptions {
  connection: Connection;
  timeoutMs: number;
  /** A node's name, or true for any. */
  wanted: string | true;
  /** Shows the user a line at once. */
  tell: (line: string) => void;
}

export async function pullOnNode(
  image: string,
  nodes: readonly Node[],
  options: NodeProbeOptions,
): Promise<NodeReport> {
  const node = chooseNode(nodes, options.wanted);
  if (!node) return { node: "", outcome: "no-verdict", detail: "no healthy node was found to run its pod" };
  // Named here, so that it can be deleted even if the reply to its creation is lost.
  const name = `upgrade-preflight-${randomBytes(4).toString("hex")}`;
  options.tell(
    `Creating pod ${probeNamespace}/${name} on ${node}, to pull ${image}. The pod is deleted afterwards; the image stays on the node.`,
  );
  const creating = call(options, "POST", podsPath, probePod(name, node, image)).catch((error: unknown) => {
    // An earlier try of this same request got through.
    if (!hasStatus(error, 409)) throw error;
  });
  const cleanUp = beforeExit(async () => {
    const refused = await creating.then(
      () => false,
      (error: unknown) => error instanceof ApiError && error.status < 500,
    );
    if (!refused) await deletePod(name, options);
  });
  try {
    await creating;
    return { node, ...(await awaitPull(`${podsPath}/${name}`, options)) };
  } catch (error) {
    return { node, outcome: "no-verdict", detail: `its pod could not be run (${excerpt(messageOf(error))})` };
  } finally {
    await cleanUp();
  }
}

async function awaitPull(path: string, options: NodeProbeOptions): Promise<Omit<NodeReport, "node">> {
  const deadline = Date.now() + probeDeadlineSeconds * 1000;
  for (;;) {
    const { settled, ...pull } = pullIn(project(probeStatus, parseJson(await call(options, "GET", path))));
    if (settled || Date.now() > deadline) {
      const log = pull.outcome === "pulled" ? await call(options, "GET", `${path}/log`).catch(() => "") : "";
      return { ...pull, files: filesInLog(log.toString()) };
    }
    await sleep(pollMs);
  }
}

async function deletePod(name: string, options: NodeProbeOptions): Promise<void> {
  try {
    await call(options, "DELETE", `${podsPath}/${name}`);
  } catch (error) {
    if (hasStatus(error, 404) && error.objectName === name) return;
    options.tell(
      `Could not delete the probe's pod (${excerpt(messageOf(error))}). Delete it: oc -n ${probeNamespace} delete pod ${name}`,
    );
  }
}

async function call(
  { connection, timeoutMs }: NodeProbeOptions,
  method: "GET" | "POST" | "DELETE",
  path: string,
  object?: object,
): Promise<Buffer> {
  const headers = { ...connection.headers, accept: "application/json, */*", "content-type": "application/json" };
  const options = { agent: connection.agent, headers, method, body: object && JSON.stringify(object), timeoutMs };
  const reply = await withRetries(() => send(new URL(connection.server + path), options, (body) => readAll(body, 8e6)));
  if (reply.status >= 300) throw new ApiError({ ...reply, body: parseJson(reply.body) });
  return reply.body;
}
