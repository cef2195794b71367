// A grant as the roles and bindings that `oc apply` takes.
import { createHash } from "node:crypto";
import { groupBy } from "../util/collections.ts";
import { type GrantId, grants } from "./grants.ts";
import { compact } from "./rules.ts";

export interface Subject {
  kind: "User" | "Group" | "ServiceAccount";
  name: string;
  namespace?: string;
}

const apiGroup = "rbac.authorization.k8s.io";
const apiVersion = `${apiGroup}/v1`;

/** A ClusterRole for its cluster-wide rules and a Role for each namespace, each followed by its bindings. */
export function manifestsOf(id: GrantId, subjects: readonly Subject[]): object[] {
  const { purpose, risk, without, rules } = grants[id];
  const name = `upgrade-preflight-${id}`;
  const labels = { "app.kubernetes.io/name": "upgrade-preflight", "upgrade-preflight/grant": id };
  const annotations = { "kubernetes.io/description": `${purpose} ${risk}`, "upgrade-preflight/without": without };
  const scopes = [...groupBy(compact(rules), ({ namespace }) => namespace ?? "")].sort(([a], [b]) => (a < b ? -1 : 1));
  return scopes.flatMap(([namespace, own]) => {
    const kind = namespace ? "Role" : "ClusterRole";
    const place = namespace ? { namespace } : {};
    return [
      {
        apiVersion,
        kind,
        metadata: { name, ...place, labels, annotations },
        rules: own.map(({ apiGroups, resources, resourceNames, verbs }) => ({
          apiGroups,
          resources,
          ...(resourceNames && { resourceNames }),
          verbs,
        })),
      },
      ...subjects.map((subject) => ({
        apiVersion,
        kind: `${kind}Binding`,
        metadata: { name: `${name}:${bindingSuffix(subject)}`, ...place, labels },
        roleRef: { apiGroup, kind, name },
        subjects: [subject.kind === "ServiceAccount" ? subject : { apiGroup, ...subject }],
      })),
    ];
  });
}

/** Each subject has bindings of its own, so that binding a second one does not unbind the first. */
function bindingSuffix({ kind, namespace, name }: Subject): string {
  const whole = [kind.toLowerCase(), namespace, name].filter(Boolean).join(":");
  const plain = whole.replace(/[^\w@.:-]/g, "-").slice(0, 120);
  return plain === whole ? whole : `${plain}-${createHash("sha256").update(whole).digest("hex").slice(0, 8)}`;
}
