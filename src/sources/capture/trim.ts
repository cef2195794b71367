// What is written of a parsed value: only declared fields, no zero values, and no credential in any text.

import type { ConfigMap } from "../../cluster/inputs/config-maps.ts";
import { clusterProxy } from "../../cluster/inputs/image-config.ts";
import { releaseVerification } from "../../cluster/inputs/signatures.ts";
import type { KubeObject } from "../../cluster/meta.ts";
import type { Resource } from "../../cluster/resource.ts";
import { type Shape, zeroOf } from "../../cluster/shape.ts";
import { resources } from "../../cluster/snapshot.ts";
import { withoutCredentials } from "../../util/credentials.ts";

type Trimmer = (value: unknown) => unknown;

/** Of a list or a record. */
function mapItems(value: unknown, change: Trimmer): unknown {
  if (Array.isArray(value)) return value.map((item) => change(item));
  return value && Object.fromEntries(Object.entries(value).map(([key, item]) => [key, change(item)]));
}

export function scrubbed(value: unknown): unknown {
  if (typeof value === "string") return withoutCredentials(value);
  return typeof value === "object" ? mapItems(value, scrubbed) : value;
}

function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length === 0;
}

/** As Go's `omitempty`, but an empty selector, or 0 where absence means 1, is kept. */
export function trimmerFor(shape: Shape): Trimmer {
  if (shape.kind === "value" || shape.kind === "textMap") return scrubbed;
  if (shape.kind !== "struct") {
    const trimItem = trimmerFor(shape.item);
    return (value) => mapItems(value, trimItem);
  }
  const members = [...shape.members].map(([name, member]) => {
    const trim = trimmerFor(member.shape);
    const zero = zeroOf(member);
    return { name, trim, zero, isZeroEmpty: zero !== undefined && isEmpty(trim(zero)) };
  });
  return (value) => {
    const kept: Record<string, unknown> = {};
    for (const { name, trim, zero, isZeroEmpty } of members) {
      const whole = (value as Record<string, unknown>)[name];
      if (whole === undefined || whole === zero) continue;
      const trimmed = whole === null ? null : trim(whole);
      if (!isZeroEmpty || !isEmpty(trimmed)) kept[name] = trimmed;
    }
    return kept;
  };
}

const certificate = /-----BEGIN CERTIFICATE-----[\w\s+/=]+-----END CERTIFICATE-----/g;
const readAsText: readonly Resource[] = [...Object.values(resources), releaseVerification];

/** Cuts what no pattern could tell for a secret, from the objects where administrators put one. */
export function censored(resource: Resource, object: KubeObject): object {
  if (resource.kind === "ConfigMap" && !readAsText.includes(resource)) {
    const data = Object.entries((object as ConfigMap).data).map(([key, text]) => [
      key,
      (text.match(certificate) ?? []).map((pem) => `${pem}\n`).join(""),
    ]);
    return { ...object, data: Object.fromEntries(data) };
  }
  if (resource !== clusterProxy) return object;
  // However the URL is malformed.
  const status = mapItems(clusterProxy.schema.parse(object).status, (url) =>
    String(url).replace(/^(\w+:\/\/)?.*@/s, "$1"),
  );
  return { ...object, status };
}
