// The monitoring stack's two config.yaml. Their values hold tokens and passwords, so only an outline is kept.
import jsYaml from "js-yaml";
import * as z from "zod";
import { parseJson } from "../../util/json.ts";
import { struct, text } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource, type Resource } from "../resource.ts";

/** Each top-level key with its own keys. All values are null but these. */
export type Outline = Record<
  string,
  { externalLabels?: Record<string, null>; additionalAlertmanagerConfigs?: { apiVersion?: "v1" }[] }
>;

/** Aliases let a small text stand for a huge one. */
const mostKeys = 100;
/** It is no YAML either, so an outline can be read again like the text that it stands for. */
const malformed = "{";

function mapOf(value: unknown, keep: (key: string, inner: unknown) => unknown): object {
  const isMap = typeof value === "object" && value !== null && !Array.isArray(value);
  const entries = isMap ? Object.entries(value).slice(0, mostKeys) : [];
  return Object.fromEntries(entries.map(([key, inner]) => [key.slice(0, 100), keep(key, inner)]));
}

function settingOutline(key: string, value: unknown): unknown {
  if (key === "externalLabels") return mapOf(value, () => null);
  const hasV1 = Array.isArray(value) && value.some((alertmanager) => alertmanager?.apiVersion === "v1");
  return key === "additionalAlertmanagerConfigs" && hasV1 ? [{ apiVersion: "v1" }] : null;
}

function outlined(yaml: string): string {
  try {
    return JSON.stringify(mapOf(jsYaml.load(yaml), (_, component) => mapOf(component, settingOutline)));
  } catch {
    return malformed;
  }
}

const schema = z.object({ metadata: metadata(), data: struct({ "config.yaml": text.transform(outlined) }) });
export type MonitoringConfig = z.output<typeof schema>;

/** Undefined if it is not YAML, or repeats a key. */
export function outlineOf({ data }: MonitoringConfig): Outline | undefined {
  return parseJson(data["config.yaml"] || "{}") as Outline | undefined;
}

function configIn(namespace: string, name: string): Resource<MonitoringConfig> {
  return defineResource("v1", "ConfigMap", {
    namespaced: true,
    namespaces: [namespace],
    name,
    holdsSecrets: true,
    schema,
  });
}

export const monitoringConfigs = {
  monitoringConfig: configIn("openshift-monitoring", "cluster-monitoring-config"),
  userMonitoringConfig: configIn("openshift-user-workload-monitoring", "user-workload-monitoring-config"),
};
