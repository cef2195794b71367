// What a file's path says of it, in the trees that oc adm inspect, must-gather, Insights and gather-extra write.
import type { SavedFile } from "./files.ts";
import { isReadIn, type Kind, kindsCalled } from "./kinds.ts";

/** Files that hold something other than Kubernetes objects. */
export type Extra =
  "member_list" | "endpoint_health" | "endpoint_status" | "alarm_list" | "alerts" | "gathers" | "discovery";

export type Place =
  | { role: "unneeded" | "timestamp" | "loose" }
  | { role: "extra"; extra: Extra; root: string }
  /** In an inspect tree, which a must-gather is too: a kind's whole list, or one object. */
  | { role: "list" | "object"; kinds: Kind[]; namespace?: string; root: string }
  | { role: "insights"; kinds: Kind[]; root: string };

const group = String.raw`(?<group>core|apps|batch|policy|autoscaling|[^/.]+\.[^/]+)`;
const document = String.raw`\.(?:ya?ml|json)(?:\.gz)?$`;
const inspected = new RegExp(
  `^(?<root>.*)/(?:cluster-scoped-resources|namespaces/(?<namespace>[^/]+))/${group}/(?<plural>[^/.]+)(?<name>/[^/]+)?${document}`,
  "i",
);
const inspectedPod = /^(?<root>.*)\/namespaces\/(?<namespace>[^/]+)\/pods\/([^/]+)\/\3\.yaml$/;
const inspectedNamespace = /^(?<root>.*)\/namespaces\/([^/]+)\/\2\.yaml$/;

const extras: readonly [RegExp, Extra?][] = [
  [/^(.*)\/etcd_info\/(member_list|endpoint_health|endpoint_status|alarm_list)\.json$/],
  [/^(.*)\/(?:monitoring\/(?:prometheus\/)?(?:rules|alerts)|config\/alerts)\.json$/, "alerts"],
  [/^(.*)\/insights-operator\/gathers\.json$/, "gathers"],
  [/^(.*)\/aggregated-discovery-apis\.yaml$/, "discovery"],
];

/** Tested on the path below --from, since the folders above it are the user's own. */
const unneeded = new RegExp(
  [
    // Logs, and what is plainly no document.
    String.raw`\.(?:logs?|html?|stderr|pem|crt|pcap|png|pdf|md|sh|service)(?:[.-][\w.-]*)?$`,
    String.raw`/(?:journal|audit|openapi|prometheus|sysinfo|heap)[^/]*\.t?gz$`,
    "/(?:host_service_logs|audit_logs|network_logs|static-pods|oc_cmds|pod_network_connectivity_check)/",
    // Older Insights archives, inside a must-gather.
    "/insights-data/",
    // Insights keeps only the spec of operators' own resources, blanks the proxy, and lists silenced alerts apart.
    String.raw`/config/(?:clusteroperator/[^/]+/|configmaps/[^/]+/[^/]+/|(?:silenced_alerts|proxy)\.json$)`,
  ].join("|"),
  "i",
);

export function placeOf(file: SavedFile): Place {
  const place = placeByRoute(file.route);
  if (file.named) return place.role === "unneeded" ? { role: "loose" } : place;
  const isDocument = /\.(?:ya?ml|json)$/i.test(file.route);
  const below = `/${file.path.slice(file.origin === "." ? 0 : file.origin.replace(/^\.\/|\/$/g, "").length)}`;
  const found = unneeded.exec(below.replaceAll("\\", "/"));
  // A node can be called `a.log.example.com`.
  return found && !(isDocument && found[0].startsWith(".")) ? { role: "unneeded" } : place;
}

function placeByRoute(route: string): Place {
  if (route.endsWith("/timestamp")) return { role: "timestamp" };
  for (const [pattern, extra] of extras) {
    const [, root, name] = pattern.exec(route) ?? [];
    if (root !== undefined) return { role: "extra", extra: extra ?? (name as Extra), root };
  }
  return inspectPlace(route) ?? insightsPlace(route) ?? { role: "loose" };
}

function inspectPlace(route: string): Place | undefined {
  const fields: Partial<Record<string, string>> | undefined =
    withFields(inspectedPod.exec(route), { group: "core", plural: "pods", name: "pod" }) ??
    withFields(inspectedNamespace.exec(route), { group: "core", plural: "namespaces", name: "namespace" }) ??
    inspected.exec(route)?.groups;
  if (!fields) return undefined;
  const { root = "", namespace, group, plural = "", name } = fields;
  const kinds = kindsCalled(plural.toLowerCase()).filter(
    (kind) => (kind.group || "core") === group && (namespace === undefined || isReadIn(kind, namespace)),
  );
  return kinds.length > 0 ? { role: name ? "object" : "list", kinds, namespace, root } : { role: "unneeded" };
}

function withFields(match: RegExpExecArray | null, fields: Record<string, string>): Record<string, string> | undefined {
  return match ? { ...match.groups, ...fields } : undefined;
}

/** Insights leaves the kind out of most objects, and names the file or its folder for it. */
function insightsPlace(route: string): Place | undefined {
  const [, root, word, folder] =
    /^(.*)\/(?:config\/(?:storage\/)?|(?=machinesets\/))([a-z]+)(\/(?:[^/]+\/)?[^/]+)?\.json$/.exec(route) ?? [];
  if (root === undefined || word === undefined) return undefined;
  const called = kindsCalled(word === "version" ? "clusterversion" : word);
  const kinds = folder ? called : called.filter(({ group }) => group === "config.openshift.io");
  return kinds.length > 0 ? { role: "insights", kinds, root } : undefined;
}

export type Layout = "inspect" | "insights" | "gather-extra";

const markers: readonly [RegExp, Layout][] = [
  [/^(.*)\/cluster-scoped-resources\//, "inspect"],
  [/^(.*)\/(?:insights-operator\/gathers\.json|config\/id|config\/(?:clusteroperator|node)\/[^/]+\.json)$/, "insights"],
  [/^(.*)\/(?:oc_cmds\/[^/]+|config-resources\.json)$/, "gather-extra"],
];

/** The top folders of the dumps. An archive's files come in any order, so they are known only at its end. */
export class Roots {
  readonly #layouts = new Map<string, Layout>();

  note(route: string, place: Place): void {
    if (place.role === "list" || place.role === "object") this.#layouts.set(place.root, "inspect");
    for (const [pattern, layout] of markers) {
      const root = pattern.exec(route)?.[1];
      if (root !== undefined) this.#layouts.set(root, layout);
    }
  }

  layoutAt(root: string): Layout | undefined {
    return this.#layouts.get(root);
  }

  of(layout: Layout): string[] {
    return [...this.#layouts.keys()].filter((root) => this.#layouts.get(root) === layout);
  }

  /** The layout of the dump that holds this file directly. */
  layoutBeside(route: string): Layout | undefined {
    return this.layoutAt(route.slice(0, route.lastIndexOf("/")));
  }

  /** A collector wrote it somewhere below a dump's top folder, and nothing says how it chose the objects. */
  isStray({ route, named }: Pick<SavedFile, "route" | "named">): boolean {
    if (named || this.layoutBeside(route)) return false;
    return [...this.#layouts.keys()].some((root) => route.startsWith(`${root}/`));
  }
}
