// The way past the gates that are opened by hand, whether the cluster has raised them or they are foreseen.

import type { TextMap } from "../../src/cluster/fields.ts";
import { upgradeableToAnnotation } from "../../src/cluster/inputs/cloud-credential.ts";
import type { Observation } from "../../src/engine/codes.ts";
import type { Change, Proposal } from "../../src/engine/fixes.ts";
import { minorName } from "../../src/platform/release/versions.ts";

export const acksRef = { kind: "ConfigMap", namespace: "openshift-config", name: "admin-acks" };

/** `acks` is the data of the admin-acks ConfigMap. */
export function acknowledge(key: string, acks: TextMap = {}, first = "Do what it asks"): Proposal[] {
  const change: Change = { object: acksRef, path: ["data", key], seen: acks[key] ?? null, wanted: "true" };
  return [{ title: `${first}, then acknowledge it`, risk: "manual", changes: [change], stays: true }];
}

export function credentialsFor(
  version: string,
  preparedFor: string | null,
): Pick<Observation, "objects" | "message" | "remedy"> {
  const object = { kind: "CloudCredential", name: "cluster" };
  const path = ["metadata", "annotations", upgradeableToAnnotation] as const;
  const changes = [{ object, path, seen: preparedFor, wanted: version }];
  return {
    objects: [object],
    message: `Cloud credentials are managed by hand, and ${minorName(version)} needs its own.`,
    remedy: [{ title: "Create them, then set upgradeable-to", risk: "manual", changes, stays: true }],
  };
}
