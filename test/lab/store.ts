// Writes objects straight into etcd: unvalidated, with any uid, time and status, and far faster than through the API.
import { Agent } from "node:http";
import { storageKey } from "./backdate.ts";
import { send } from "./http.ts";
import type { KubeObject } from "./objects.ts";

/** etcd's limits are 128 operations and 1.5 MB a transaction. */
const maxPuts = 128;
const maxBytes = 1.3e6;

export type Entry = readonly [key: string, value: Buffer];

/** The API server reads JSON from its storage as well as protobuf. */
export function entryOf(object: KubeObject): Entry {
  const { apiVersion, kind, metadata } = object;
  return [
    storageKey({ apiVersion, plural: `${kind.toLowerCase()}s`, ...metadata }),
    Buffer.from(JSON.stringify(object)),
  ];
}

export async function store(etcd: string, entries: Iterable<Entry>): Promise<void> {
  const agent = new Agent({ keepAlive: true });
  let sending: Promise<void> | undefined;
  for (const batch of batches(entries)) {
    const puts = batch.map(
      ([key, value]) => `{"request_put":{"key":"${btoa(key)}","value":"${value.toString("base64")}"}}`,
    );
    await sending;
    sending = send(`${etcd}/v3/kv/txn`, { method: "POST", agent }, `{"success":[${puts}]}`).then(({ status, text }) => {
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
    if (batch.length === maxPuts || bytes + entry[1].length > maxBytes) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(entry);
    bytes += entry[1].length;
  }
  if (batch.length > 0) yield batch;
}
