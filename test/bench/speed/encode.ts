// Objects as the API server stores them. It would take JSON too, but then every list would pay for converting it.
import { embedded, messageOf, readMessages } from "../../lab/protobuf/descriptors.ts";
import { keyOf } from "../../lab/store.ts";

// Bytes are built as strings of one character each, since those join without copying. All text here is ASCII.
function varint(value) {
  return value < 128
    ? String.fromCharCode(value)
    : String.fromCharCode(128 + (value % 128)) + varint(Math.floor(value / 128));
}
const number = (field, value) => varint(field * 8) + varint(Number(value));
const bytes = (field, value) => varint(field * 8 + 2) + varint(value.length) + value;

const scalarsInJson = {
  Time: (value) => number(1, Date.parse(value) / 1000),
  Quantity: (value) => bytes(1, value),
  FieldsV1: (value) => bytes(1, value),
  IntOrString: (value) => (typeof value === "number" ? number(2, value) : number(1, 1) + bytes(3, value)),
};

const described = readMessages();
const writers = new Map();

function writerOf(message) {
  if (!writers.has(message)) writers.set(message, scalarsInJson[message.split(".").at(-1)] ?? messageWriter(message));
  return writers.get(message);
}

function messageWriter(message) {
  const fields = described.get(message).map((field) => [field.name, fieldWriter(message, field)]);
  const inner = fields.filter(([name]) => embedded.includes(name)).map(([, write]) => write);
  const byName = new Map(fields);
  return (object) => {
    let written = "";
    for (const key in object) if (object[key] != null) written += byName.get(key)?.(object[key]) ?? "";
    for (const write of inner) written += write(object);
    return written;
  };
}

function fieldWriter(message, { number: field, type, isList }) {
  const write = (value) => {
    if (type === "integer" || type === "bool") return number(field, value);
    return bytes(field, type === "string" ? value : writerOf(type)(value));
  };
  if (!isList) return write;
  const isMap = type.startsWith(`${message}.`);
  const entriesOf = (map) => Object.entries(map).map(([key, value]) => ({ key, value }));
  return (values) => (isMap ? entriesOf(values) : values).reduce((written, value) => written + write(value), "");
}

export function storedAs(object) {
  const { apiVersion, kind } = object;
  const [version, group = ""] = apiVersion.split("/").reverse();
  const message = writerOf(messageOf({ group, version, kind }))(object);
  const envelope = `k8s\0${bytes(1, bytes(1, apiVersion) + bytes(2, kind))}${bytes(2, message)}`;
  return [keyOf(object), Buffer.from(envelope, "latin1")];
}
