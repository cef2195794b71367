// The list of the fields that a section keeps, and what a reader makes of one that is shorter than its own.
import type { Shape } from "../../cluster/shape.ts";
import { wildcardMatcher } from "../../util/wildcards.ts";

function memberPath(path: string, name: string): string {
  return path ? `${path}.${name}` : name;
}

/** Such as `spec.containers[].image`, `spec.volumes[claims and emptyDirs].name` and `metadata.labels{*}`. */
export function fieldsOf(shape: Shape, path = ""): string[] {
  switch (shape.kind) {
    case "value":
      return [path];
    case "textMap":
      return shape.keys.map((key) => `${path}{${key}}`);
    case "list":
      return fieldsOf(shape.item, `${path}[${shape.which}]`);
    case "record":
      return fieldsOf(shape.item, `${path}{*}`);
    case "struct": {
      const fields = [...shape.members].flatMap(([name, member]) => fieldsOf(member.shape, memberPath(path, name)));
      return fields.length > 0 ? fields : [path];
    }
  }
}

/** Copies a parsed value, with getters that throw in place of its unread fields. Zero values are shared, so it must. */
type Marker = (value: unknown) => unknown;

/** The path of a value that was not kept at all, how to mark one that was kept in part, or nothing. */
type Lack = string | Marker | undefined;

/** Undefined if `kept` has every field of `shape`. `refuse` is called when one that it lacks is touched. */
export function markerFor(shape: Shape, kept: readonly string[], refuse: (field: string) => never): Marker | undefined {
  const holds = (path: string): boolean =>
    kept.some((field) => field.startsWith(path) && /^([.[{]|$)/.test(field.slice(path.length)));

  function lackIn(part: Shape, path: string): Lack {
    if (part.kind === "textMap") return lackInMap(part.keys, path);
    if (path && !holds(path)) return path;
    if (part.kind === "value") return undefined;
    if (part.kind === "struct") {
      const lacks = [...part.members].map(([name, member]) => ({
        name,
        lack: lackIn(member.shape, memberPath(path, name)),
      }));
      return lacks.some(({ lack }) => lack) ? (value) => markStruct(value, lacks) : undefined;
    }
    const step = part.kind === "record" ? "{*}" : holds(`${path}[]`) ? "[]" : `[${part.which}]`;
    const lack = lackIn(part.item, path + step);
    return typeof lack === "function" ? (value) => mapItems(value, lack) : lack;
  }

  function markStruct(value: unknown, lacks: readonly { name: string; lack: Lack }[]): unknown {
    if (!value) return value;
    const copy: Record<string, unknown> = { ...value };
    for (const { name, lack } of lacks) {
      if (typeof lack === "string") Object.defineProperty(copy, name, { enumerable: true, get: () => refuse(lack) });
      else if (lack) copy[name] = lack(copy[name]);
    }
    return copy;
  }

  function lackInMap(keys: readonly string[], path: string): Lack {
    const wasKept = wildcardMatcher(
      kept.filter((field) => field.startsWith(`${path}{`)).map((field) => field.slice(path.length + 1, -1)),
    );
    const lacking = keys.filter((key) => !wasKept(key));
    if (lacking.length === 0) return undefined;
    const isWanted = wildcardMatcher(lacking);
    const ask = (key: string | symbol): string | symbol =>
      typeof key === "string" && isWanted(key) && !wasKept(key) ? refuse(`${path}{${key}}`) : key;
    const traps: ProxyHandler<object> = {
      get: (map, key) => Reflect.get(map, ask(key)),
      has: (map, key) => Reflect.has(map, ask(key)),
      getOwnPropertyDescriptor: (map, key) => Reflect.getOwnPropertyDescriptor(map, ask(key)),
      ownKeys: () => refuse(`${path}{${lacking[0]}}`),
    };
    return (value) => value && new Proxy(value, traps);
  }

  const lack = lackIn(shape, "");
  return typeof lack === "string" ? () => refuse(lack) : lack;
}

/** Of a list or a record. */
export function mapItems(value: unknown, change: (item: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => change(item));
  return value && Object.fromEntries(Object.entries(value).map(([key, item]) => [key, change(item)]));
}
