// The last OpenShift minor that an add-on says it supports, read as the Operator Lifecycle Manager reads it.
import * as z from "zod";
import { parseJson } from "../../util/json.ts";
import { minorsBetween } from "../release/versions.ts";

/** An invalid limit stops every minor update. */
export type AddonLimit = { max: string } | { invalid: string };

const properties = z.object({ properties: z.array(z.object({ type: z.string(), value: z.unknown() })).nullish() });

/** OLM v1 keeps its limits in Helm's Secrets. Its operator's Upgradeable message names what stops the next minor. */
export function incompatibleBundlesIn(message = ""): { bundle: string; extension: string }[] {
  const matches = message.matchAll(/bundle "([^"]*)" for ClusterExtension "([^"]+)"/g);
  return [...matches].map(([, bundle = "", extension = ""]) => ({ bundle, extension }));
}

export function stops(limit: AddonLimit | undefined, version: string | null): boolean {
  return limit !== undefined && ("invalid" in limit || minorsBetween(limit.max, version) > 0);
}

export function limitIn(annotation: string | undefined): AddonLimit | undefined {
  if (!annotation) return undefined;
  // A bare 4.20 would be parsed as 4.2.
  const parsed = properties.safeParse(parseJson(annotation.replace(/("value"\s*:\s*)(\d[\d.]*)/g, '$1"$2"')));
  if (!parsed.success) return { invalid: "its properties are not valid JSON" };
  const limits = (parsed.data.properties ?? []).filter(({ type }) => type === "olm.maxOpenShiftVersion");
  if (limits.length > 1) return { invalid: "it declares more than one" };
  const [limit] = limits;
  if (!limit) return undefined;
  const [, major, minor = "0"] = /^v?(\d+)(?:\.(\d+)(?:\.0+)?)?$/.exec(String(limit.value).trim()) ?? [];
  return major ? { max: `${major}.${minor}` } : { invalid: `${JSON.stringify(limit.value)} is not of the form X.Y` };
}
