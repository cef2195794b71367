// What a schema keeps, as a tree that can be walked without knowing zod.
import * as z from "zod";
import { keptItems, keptKeys } from "./fields.ts";

export interface Member {
  shape: Shape;
  schema: z.core.$ZodType;
}

export type Shape =
  | { kind: "value" }
  | { kind: "struct"; members: ReadonlyMap<string, Member> }
  /** `which` is empty if every item is kept. */
  | { kind: "list"; item: Shape; which: string }
  | { kind: "record"; item: Shape }
  | { kind: "textMap"; keys: readonly string[] };

export function shapeOf(schema: z.core.$ZodType, which = ""): Shape {
  const keys = keptKeys.get(schema);
  if (keys) return { kind: "textMap", keys };
  const kept = keptItems.get(schema) ?? which;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case "pipe":
      return shapeOf(def.in, kept);
    case "optional":
    case "nullable":
    case "default":
    case "catch":
    case "readonly":
      return shapeOf(def.innerType, kept);
    case "array":
      return { kind: "list", item: shapeOf(def.element), which: kept };
    case "record":
      return { kind: "record", item: shapeOf(def.valueType) };
    case "object":
      return structOf(
        Object.entries(def.shape).map(([name, member]) => [name, { schema: member, shape: shapeOf(member) }]),
      );
    case "intersection":
      return structOf([def.left, def.right].flatMap((side) => membersOf(shapeOf(side))));
    default:
      return { kind: "value" };
  }
}

function structOf(members: [string, Member][]): Shape {
  return { kind: "struct", members: new Map(members) };
}

function membersOf(shape: Shape): [string, Member][] {
  return shape.kind === "struct" ? [...shape.members] : [];
}

/** What the member reads as when it is absent. Undefined too for one that must be there. */
export function zeroOf({ schema }: Member): unknown {
  return z.safeParse(schema, undefined).data;
}
