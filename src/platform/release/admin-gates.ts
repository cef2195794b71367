import type { TextMap } from "../../cluster/fields.ts";
import { minorOf } from "./versions.ts";

export interface OpenGate {
  key: string;
  text: string;
  /** No acknowledgement opens a malformed or empty gate. */
  broken: boolean;
}

/** The gates that stop a minor update. They name the version that the cluster leaves, not the target. */
export function openGates(gates: TextMap, acks: TextMap, version: string | null): OpenGate[] {
  const current = minorOf(version);
  return Object.entries(gates).flatMap(([key, text]) => {
    const gated = /^ack-([45]\.\d+)-[^-]/.exec(key)?.[1];
    if (gated === undefined) return [{ key, text, broken: true }];
    if (gated !== `${current?.major}.${current?.minor}`) return [];
    return text === "" || acks[key] !== "true" ? [{ key, text, broken: text === "" }] : [];
  });
}
