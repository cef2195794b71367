// The kinds that are worth keeping from saved files, derived from the inputs' declarations.
import { pullSecret } from "../../cluster/inputs/image-config.ts";
import { settingResources } from "../../cluster/inputs/release-settings.ts";
import type { Resource } from "../../cluster/resource.ts";
import { resources } from "../../cluster/snapshot.ts";
import { groupBy } from "../../util/collections.ts";
import type { Fields } from "./text/splitter.ts";

/** Inputs that keep the same fields of one kind, such as the ConfigMaps, share one. */
export type Kind = Omit<Resource, "name">;

function isOfKind(kind: Kind, { group, kind: name, schema }: Resource): boolean {
  return kind.group === group && kind.kind === name && kind.schema === schema;
}

function kindsIn(declared: readonly Resource[]): Kind[] {
  return declared
    .filter((resource, index) => declared.findIndex((other) => isOfKind(other, resource)) === index)
    .map((first) => {
      const scopes = declared.filter((other) => isOfKind(first, other)).map(({ namespaces }) => namespaces);
      return { ...first, namespaces: scopes.includes(undefined) ? undefined : scopes.flatMap((scope) => scope ?? []) };
    });
}

const kinds = kindsIn([...Object.values(resources), ...settingResources, pullSecret]);
// With the group, since kinds collide: config.openshift.io has a Node too.
const byType = groupBy(kinds, ({ group, kind }) => `${group}/${kind}`);

export function kindOf(resource: Resource): Kind | undefined {
  return kinds.find((kind) => isOfKind(kind, resource));
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));
}

export function kindsOfType({ apiVersion, kind }: Fields): readonly Kind[] {
  if (typeof kind !== "string") return [];
  return byType.get(`${typeof apiVersion === "string" ? groupOf(apiVersion) : ""}/${kind}`) ?? [];
}

export function typeOf({ group, version, kind }: Kind): Fields {
  return { apiVersion: group ? `${group}/${version}` : version, kind };
}

export function isReadIn({ namespaces }: Kind, namespace: string): boolean {
  return namespaces?.includes(namespace) ?? true;
}

const shortNames = new Map(
  Object.entries({
    cm: "configmaps",
    co: "clusteroperators",
    csr: "certificatesigningrequests",
    csv: "clusterserviceversions",
    cv: "clusterversions",
    deploy: "deployments",
    ds: "daemonsets",
    mcp: "machineconfigpools",
    ns: "namespaces",
    pdb: "poddisruptionbudgets",
    pv: "persistentvolumes",
    pvc: "persistentvolumeclaims",
    rs: "replicasets",
    sts: "statefulsets",
  }),
);

/** The kinds that `oc get` would take this word for. */
export function kindsCalled(word: string): Kind[] {
  const plural = shortNames.get(word) ?? shortNames.get(word.replace(/s$/, "")) ?? word;
  return kinds.filter((kind) => kind.plural === plural || kind.kind.toLowerCase() === word);
}

/** The kinds that a file's name is made of, as in `nodes-pods.yaml`. None if it says anything else. */
export function kindsNamedBy(route: string): Kind[] {
  const words = /([^/.]*)[^/]*$/.exec(route.toLowerCase())?.[1]?.split(/[^a-z]+/) ?? [];
  const called = words.filter(Boolean).map(kindsCalled);
  return called.every((found) => found.length > 0) ? called.flat() : [];
}
