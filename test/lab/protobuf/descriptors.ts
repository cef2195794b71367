// Finds where the kept fields lie in Kubernetes' protobuf messages, from the descriptors inside the real API server.
import { readFileSync } from "node:fs";
import { inflateRawSync } from "node:zlib";
import { PbfReader } from "pbf";
import * as z from "zod";
import { apiRoot } from "../../../src/cluster/resource.ts";
import { resources } from "../../../src/cluster/snapshot.ts";
import { fieldsIn, textIn } from "../../../src/sources/live/protobuf/envelope.ts";
import { layersOf } from "../../../src/sources/live/protobuf/layers.ts";
import { isValueType } from "../../../src/sources/live/protobuf/values.ts";
import { tool } from "../tools.ts";

/** The built-in kinds that grow with a cluster. */
const largeKinds = {
  core: [
    "Namespace",
    "Node",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "Pod",
    "ReplicationController",
    "ResourceQuota",
  ],
  apps: ["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"],
  batch: ["Job"],
  policy: ["PodDisruptionBudget"],
  storage: ["CSINode"],
};
const groupOf = ({ group }) => group.replace(/\.k8s\.io$/, "") || "core";
export const messageOf = (resource) => `.k8s.io.api.${groupOf(resource)}.${resource.version}.${resource.kind}`;

export const largeResources = Object.entries(resources).filter(
  ([, resource]) => !resource.name && largeKinds[groupOf(resource)]?.includes(resource.kind),
);

/** Go embeds these, and JSON shows their fields in the parent. Descriptors do not say so. */
export const embedded = ["volumeSource", "persistentVolumeSource", "handler", "localObjectReference"];

const gzipHeader = Buffer.from("1f8b08000000000002ff", "hex");
const scalars = { 3: "integer", 5: "integer", 8: "bool", 9: "string" };
const repeated = 3;

function shortName(name) {
  const [group, , message] = name.split(".").slice(-3);
  return isValueType(message) ? message : `${group}.${message}`;
}

function fieldOf(descriptor) {
  const numbers = new PbfReader(descriptor).readFields((tag, found, reader) => {
    if (reader.type === 0) found[tag] = reader.readVarint();
  }, {});
  const [number, label, type] = [numbers[3], numbers[4], numbers[5]];
  return {
    name: textIn(descriptor, 1),
    number,
    isList: label === repeated,
    type: scalars[type] ?? textIn(descriptor, 6),
  };
}

/** The fields of every message, by its full name. */
export function readMessages() {
  const binary = readFileSync(tool("kube-apiserver"));
  const messages = new Map();
  function add(prefix, descriptor) {
    const name = `${prefix}.${textIn(descriptor, 1)}`;
    messages.set(name, fieldsIn(descriptor, 2).map(fieldOf));
    for (const nested of fieldsIn(descriptor, 3)) add(name, nested);
  }
  for (let at = binary.indexOf(gzipHeader); at >= 0; at = binary.indexOf(gzipHeader, at + 1)) {
    const file = inflateRawSync(binary.subarray(at + gzipHeader.length));
    for (const descriptor of fieldsIn(file, 4)) add(`.${textIn(file, 2)}`, descriptor);
  }
  return messages;
}

/** The content of field-numbers.json, for the fields that are kept today. */
export function deriveFieldNumbers() {
  const described = readMessages();
  const table = { kinds: {}, messages: {} };
  // Kinds may share a schema. A field that none of them has is misspelt, or newer than the lab's Kubernetes.
  const found = new Map();
  const wanted = [];

  function locate(message, key) {
    for (const field of described.get(message)) {
      if (field.name === key) return field;
      const inner = embedded.includes(field.name) && locate(field.type, key);
      if (inner) return { ...inner, number: `${field.number}.${inner.number}` };
    }
  }

  function visit(schema, message, path) {
    const core = layersOf(schema)?.core;
    if (core instanceof z.ZodArray) return visit(core.element, message, path);
    if (!(core instanceof z.ZodObject)) throw underivable(path, "is a message, but is not kept with struct or list");
    table.messages[shortName(message)] ??= {};
    const places = table.messages[shortName(message)];
    if (!found.has(core)) found.set(core, new Set());
    for (const [key, kept] of Object.entries(core.shape)) {
      const field = locate(message, key);
      wanted.push({ core, key, path });
      places[key] = null;
      if (!field) continue;
      found.get(core).add(key);
      const isMap = field.type.startsWith(`${message}.`);
      const type = isMap ? described.get(field.type)[1].type : field.type;
      const name = type.startsWith(".") ? shortName(type) : type;
      const isOpaque = !type || /\.(MicroTime|Duration|RawExtension|FieldsV1)$/.test(type);
      if (isOpaque || (isMap && !isValueType(name))) throw underivable(`${path}.${key}`, "has no reader in values.ts");
      places[key] = [field.number, isMap ? "map" : field.isList && "list", name].filter(Boolean).join(" ");
      if (!isValueType(name)) visit(kept, type, `${path}.${key}`);
    }
  }

  for (const [, resource] of largeResources) {
    const message = messageOf(resource);
    table.kinds[`${apiRoot(resource)}/${resource.kind}`] = shortName(message);
    visit(resource.schema, message, resource.kind);
  }
  const unknown = wanted.find(({ core, key }) => !found.get(core).has(key));
  if (unknown) throw underivable(`${unknown.path}.${unknown.key}`, "is not a field of the lab's Kubernetes");
  return table;
}

function underivable(path, why) {
  return new Error(
    `${path} ${why}, so its kind would be listed as JSON, which is slower. Correct the field in src/cluster/, or extend src/sources/live/protobuf/.`,
  );
}
