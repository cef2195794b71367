// The collect script ends each file with a receipt. Only that tells "there are none" from "they could not be read".
import * as z from "zod";
import type { Lacking, Shortfall } from "../../cluster/reading.ts";
import { apiPath, permissionFor, type Resource } from "../../cluster/resource.ts";
import { type Shape, shapeOf } from "../../cluster/shape.ts";
import { fieldsOf } from "../capture/field-list.ts";

export const receiptKind = "UpgradePreflightReceipt";

export const receiptSchema = z.object({
  /** What `requestOf` gives, or a feed's path. */
  request: z.string(),
  outcome: z.enum(["whole", "denied", "failed"]),
  /** What `keysOf` gave, joined by spaces. */
  keys: z.string().default(""),
  /** Of a feed. */
  reply: z.unknown().optional(),
});
export type Receipt = z.output<typeof receiptSchema>;

export function requestOf(resource: Resource): string {
  const { namespaces = [], labelSelector, fieldSelector } = resource;
  return [apiPath(resource), ...namespaces, labelSelector, fieldSelector].filter(Boolean).join(" ");
}

/** The JSON keys that lead to what is read. `*` is a wildcard, and one that ends in a colon is kept with all below it. */
export function keysOf({ schema }: Resource): string[] {
  return [...new Set(keysBelow(shapeOf(schema), ""))];
}

function keysBelow(shape: Shape, name: string): string[] {
  switch (shape.kind) {
    case "value":
      return [];
    case "textMap":
      return shape.keys.includes("*") ? [`${name}:`] : [...shape.keys];
    case "record":
      return [`${name}:`];
    case "list":
      return keysBelow(shape.item, name);
    case "struct":
      return [...shape.members].flatMap(([key, member]) => [key, ...keysBelow(member.shape, key)]);
  }
}

/** What is read today, and the script of an older release did not keep. */
export function lackingIn({ keys }: Receipt, resource: Resource): Lacking | undefined {
  const kept = new Set(keys.split(" "));
  const lost = keysOf(resource).flatMap((key) => (kept.has(key) ? [] : key.replace(/:$/, "")));
  const isLost = (field: string): boolean =>
    lost.some((key) => field.split(/[.[{]/).includes(key) || field.includes(`{${key}}`));
  const fields = fieldsOf(shapeOf(resource.schema)).filter(isLost);
  return fields.length > 0 ? { fields, capture: "the folder of an older collect script" } : undefined;
}

export function shortfallIn({ outcome }: Receipt, what: Resource | string): Shortfall {
  const permission = typeof what === "string" ? `ask Prometheus for ${what}` : permissionFor(what);
  if (outcome === "denied" && typeof what !== "string") {
    const remedy = "Run the collect script as a user who may. For the roles that grant it: oc upgrade-preflight rbac";
    return { reason: `the collect script may not ${permission} (403)`, remedy, failed: true, denied: permission };
  }
  const remedy = "Run the collect script again, and read what it prints.";
  return { reason: `the collect script could not ${permission}`, remedy, failed: true };
}
