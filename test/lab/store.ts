// Writes objects straight into etcd: unvalidated, with any uid, time and status, and far faster than through the API.
import { Agent } from "node:http";
import { storageKey } from "./backdate.ts";
import { send } from "./http.ts";
import type { KubeObject } from "./objects.ts";

/** etcd's limits are 128 operations and 1.5 MB a transaction. */
const maxOperations = 128;
const maxBytes = 1.3e6;

/** Without a value, the object is deleted. */
export type Entry = readonly [key: string, value?: Buffer];

export function keyOf({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): string {
  return storageKey({ apiVersion, plural: `${kind.toLowerCase()}s`, namespace, name });
}

/** The API server reads JSON from its storage as well as protobuf. */
export function entryOf(object: KubeObject): Entry {
  return [keyOf(object), Buffer.from(JSON.stringify(object))];
}

function operation([key, value]: Entry): string {
  if (!value) return `{"request_delete_range":{"key":"${btoa(key)}"}}`;
  return `{"request_put":{"key":"${btoa(key)}","value":"${value.toString("base64")}"}}`;
}

export async function store(etcd: string, entries: Iterable<Entry>): Promise<void> {
  const agent = new Agent({ keepAlive: true });
  let sending: Promise<void> | undefined;
  for (const batch of batches(entries)) {
    const body = `{"success":[${batch.map(operation)}]}`;
    await sending;
    sending = send(`${etcd}/v3/kv/txn`, { method: "POST", agent }, body).then(({ status, text }) => {
      if (status !== 200) throw new Error(`etcd txn: ${status} ${text}`);
    });
  }
  await sending;
  agent.destroy();
}

function* batches(entries: Iterable<Entry>): Generator<Entry[]> {
  let batch: Entry[] = [];
  let bytes = 0;
  for (const entry of entries) {
    if (batch.length === maxOperations || bytes + (entry[1]?.length ?? 0) > maxBytes) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(entry);
    bytes += entry[1]?.length ?? 0;
  }
  if (batch.length > 0) yield batch;
}
