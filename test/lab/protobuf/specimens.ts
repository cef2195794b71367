// Objects made from a schema, so that a field that is newly kept is tested without anyone thinking of it.
import * as z from "zod";
import { apiRoot } from "../../../src/cluster/resource.ts";
import { layersOf } from "../../../src/sources/live/protobuf/layers.ts";
import { isValueType } from "../../../src/sources/live/protobuf/values.ts";

const annotations = ["kubernetes.io/config.mirror", "machineconfiguration.openshift.io/state", "a.test/node-selector"];

/** Every value differs from every other, so a field that is read from the wrong number shows. */
const set = {
  string: (n) => `välue-${n}`,
  integer: (n) => (n % 2 ? n : -n) * 1000,
  bool: () => true,
  Quantity: (n) => `${2 * n + 1}m`,
  IntOrString: (n) => (n % 2 ? n : `${n}%`),
  Time: (n) => new Date(1.7e12 + n * 1000).toISOString().replace(".000", ""),
};
const zero = { string: "", integer: 0, bool: false, Quantity: "0", IntOrString: 0, Time: null };

/** Go leaves a zero value out of JSON and writes it in protobuf, unless its field is a pointer. */
const fillings = {
  set: (type, n) => set[type](n),
  twin: (type, n) => set[type](n + (n % 5 === 0 ? 1 : 0)),
  zero: (type) => zero[type],
  hollow: () => undefined,
};

const unsigned = (value) => value && Math.abs(value);

export function specimensOf(resource, { kinds, messages }) {
  function make(schema, message, fill) {
    const { core } = layersOf(schema);
    if (core instanceof z.ZodArray) return [make(core.element, message, fill), make(core.element, message, fill)];
    const entries = Object.entries(core.shape).map(([key, kept]) => {
      const [type, form] = messages[message][key]?.split(" ").reverse() ?? [];
      if (!type) return [key, undefined];
      if (!isValueType(type)) return [key, make(kept, type, fill)];
      if (form === "list") return [key, [fill(type), fill(type)].filter((value) => value !== undefined)];
      // The API server turns a pod's negative grace period into 1.
      if (key === "terminationGracePeriodSeconds") return [key, unsigned(fill(type))];
      const keys = key === "annotations" ? annotations : ["cpu", "memory"];
      return [key, form === "map" ? Object.fromEntries(keys.map((name) => [name, fill(type)])) : fill(type)];
    });
    return Object.fromEntries(entries);
  }

  const { group, version, kind, namespaced, namespaces, schema } = resource;
  const bodies = Object.entries(fillings).map(([name, filling]) => {
    let made = 0;
    return [name, make(schema, kinds[`${apiRoot(resource)}/${kind}`], (type) => filling(type, ++made))];
  });
  return [...bodies, ["bare", {}]].map(([name, body]) => ({
    ...body,
    apiVersion: group ? `${group}/${version}` : version,
    kind,
    metadata: {
      ...body.metadata,
      name: `specimen-${name}`,
      namespace: namespaced && (namespaces?.[0] ?? "default"),
      resourceVersion: undefined,
    },
  }));
}
