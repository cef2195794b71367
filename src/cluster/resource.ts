import type * as z from "zod";
import type { KubeObject } from "./meta.ts";

/** An input that is read from the Kubernetes API, or from saved copies of its objects. */
export interface Resource<T extends KubeObject = KubeObject> {
  /** Empty for the core group. */
  group: string;
  version: string;
  plural: string;
  kind: string;
  namespaced?: true;
  /** Only these namespaces are read. */
  namespaces?: readonly string[];
  /** Only this object is read, with `get` in place of `list`. */
  name?: string;
  fieldSelector?: string;
  /** Saves a live list some work. Saved files are not filtered by it. */
  labelSelector?: string;
  /** The server is asked for nothing but metadata, so that the rest never leaves it. */
  metadataOnly?: true;
  /** A live list asks for metadata alone, and then gets the objects that pass one by one. */
  wholeIf?: (object: KubeObject) => boolean;
  /** What the schema drops may be secret, so nobody is told to save it. */
  holdsSecrets?: true;
  /** A whole list is too large to ask for, so nobody is told to save one. */
  onlyBySelector?: true;
  /** The fields that are kept. */
  schema: z.ZodType<T>;
}

/** `apiVersion` and `kind` are as in a manifest. Give `plural` only where it is not the kind's in English. */
export function defineResource<T extends KubeObject>(
  apiVersion: string,
  kind: string,
  rest: Omit<Resource<T>, "group" | "version" | "kind" | "plural"> & { plural?: string },
): Resource<T> {
  const [version = "", group = ""] = apiVersion.split("/").reverse();
  const plural = `${kind.toLowerCase().replace(/y$/, "ie").replace(/s$/, "se")}s`;
  return { group, version, kind, plural, ...rest };
}

/** As `oc get` and RBAC errors spell it. */
export function resourceName({ plural, group }: Resource): string {
  return group ? `${plural}.${group}` : plural;
}

export function apiRoot({ group, version }: Resource): string {
  return group ? `/apis/${group}/${version}` : `/api/${version}`;
}

export function apiPath(resource: Resource, namespace?: string): string {
  const parts = [apiRoot(resource), namespace && `namespaces/${namespace}`, resource.plural, resource.name];
  return parts.filter(Boolean).join("/");
}

/** The RBAC rule that reading it needs, in words. */
export function permissionFor(resource: Resource, namespace?: string, verbs = resource.name ? "get" : "list"): string {
  const what = `${verbs} ${resourceName(resource)}${resource.name ? `/${resource.name}` : ""}`;
  if (namespace) return `${what} in namespace ${namespace}`;
  return resource.namespaced ? `${what} in all namespaces` : what;
}
