import { send } from "./http.ts";

/**
 * Rewrites an object's creationTimestamp in etcd. The API server stamps it with the present and never
 * lets it change, yet "Pending for a day" is what many incidents are about.
 */
export async function backdate(etcd: string, stored: StoredObject, to: Date): Promise<void> {
  const key = Buffer.from(storageKey(stored)).toString("base64");
  const from = new Date(stored.creationTimestamp);
  for (;;) {
    const { kvs } = await post<{ kvs?: { value: string; mod_revision: string }[] }>(etcd, "range", { key });
    if (!kvs?.[0]) throw new Error(`Cannot set creationTimestamp: etcd has no ${storageKey(stored)}`);
    const value = Buffer.from(kvs[0].value, "base64");
    const encode = value.toString("latin1", 0, 3) === "k8s" ? asProtobuf : asJson;
    const [before, after] = [encode(from), encode(to)];
    const offset = value.indexOf(before);
    if (offset < 0 || before.length !== after.length)
      throw new Error(`Cannot set creationTimestamp to ${to.toISOString()}`);
    after.copy(value, offset);
    const { succeeded } = await post<{ succeeded?: boolean }>(etcd, "txn", {
      compare: [{ key, target: "MOD", mod_revision: kvs[0].mod_revision }],
      success: [{ request_put: { key, value: value.toString("base64") } }],
    });
    if (succeeded) return;
  }
}

interface StoredObject {
  apiVersion: string;
  plural: string;
  namespace?: string;
  name: string;
  creationTimestamp: string;
}

const historicalPrefixes: Record<string, string> = {
  nodes: "minions",
  services: "services/specs",
  endpoints: "services/endpoints",
  replicationcontrollers: "controllers",
  ingresses: "ingress",
};

export function storageKey({ apiVersion, plural, namespace, name }: Omit<StoredObject, "creationTimestamp">): string {
  const group = apiVersion.split("/")[0] ?? "";
  const builtIn = !group.includes(".") || group.endsWith(".k8s.io");
  const prefix = builtIn ? (historicalPrefixes[plural] ?? plural) : `${group}/${plural}`;
  return ["/registry", prefix, namespace, name].filter(Boolean).join("/");
}

const asJson = (time: Date) => Buffer.from(`"creationTimestamp":"${time.toISOString().slice(0, 19)}Z"`);

/** ObjectMeta's field 8, up to its seconds. Those take five bytes from 1978 on, so no length changes. */
function asProtobuf(time: Date): Buffer {
  const bytes = [0x42, 0x08, 0x08];
  let rest = Math.floor(time.getTime() / 1000);
  for (; rest > 127; rest = Math.floor(rest / 128)) bytes.push(128 + (rest % 128));
  return Buffer.from([...bytes, rest]);
}

async function post<T>(etcd: string, method: string, body: object): Promise<T> {
  const reply = await send(`${etcd}/v3/kv/${method}`, { method: "POST" }, JSON.stringify(body));
  if (reply.status !== 200) throw new Error(`etcd ${method}: ${reply.status} ${reply.text}`);
  return JSON.parse(reply.text);
}
