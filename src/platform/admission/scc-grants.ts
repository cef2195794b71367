// Who may use an SCC. Admission asks for the pod's service account, and for its creator.

import type { Binding, Role } from "../../cluster/inputs/roles.ts";
import type { Scc } from "../../cluster/inputs/sccs.ts";
import { nameOf, qualifiedName } from "../../cluster/meta.ts";
import { ObjectIndex } from "../../cluster/object-index.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import { groupBy } from "../../util/collections.ts";

export const grantInputs = ["clusterRoles", "clusterRoleBindings", "roles", "roleBindings"] as const;
export type GrantInputs = Pick<Inputs, (typeof grantInputs)[number]>;

/** Who asks for a pod to be admitted. `creator` is the kind of its controller. */
export interface Applicant {
  namespace: string;
  account: string;
  creator: string;
}

const creators = new Map([
  ["Deployment", "replicaset-controller"],
  ["ReplicaSet", "replicaset-controller"],
  ["DaemonSet", "daemon-set-controller"],
  ["StatefulSet", "statefulset-controller"],
  ["Job", "job-controller"],
]);

function identitiesOf(namespace: string, account: string): string[] {
  return [
    `User system:serviceaccount:${namespace}:${account}`,
    `Group system:serviceaccounts:${namespace}`,
    "Group system:serviceaccounts",
    "Group system:authenticated",
  ];
}

interface Grant {
  identity: string;
  binding: Binding;
  rules: Role["rules"];
}

export class SccGrants {
  readonly #byIdentity: ReadonlyMap<string, Grant[]>;

  constructor({ clusterRoles, clusterRoleBindings, roles, roleBindings }: GrantInputs) {
    const index = new ObjectIndex([...clusterRoles.items, ...roles.items]);
    const grants = [...clusterRoleBindings.items, ...roleBindings.items].flatMap((binding) => {
      const { metadata, roleRef, subjects } = binding;
      const rules = index.get(roleRef.kind === "Role" ? metadata.namespace : "", roleRef.name)?.rules ?? [];
      if (rules.length === 0) return [];
      return subjects.map(({ kind, namespace, name }) => ({
        identity:
          kind === "ServiceAccount"
            ? `User system:serviceaccount:${namespace || metadata.namespace}:${name}`
            : `${kind} ${name}`,
        binding,
        rules,
      }));
    });
    this.#byIdentity = groupBy(grants, ({ identity }) => identity);
  }

  /** What lets this pod use the SCC, in words. */
  of(scc: Scc, { namespace, account, creator: kind }: Applicant): string | undefined {
    const creator = creators.get(kind);
    const identities = [
      ...identitiesOf(namespace, account || "default"),
      ...(creator ? identitiesOf("kube-system", creator) : []),
    ];
    const user = scc.users.find((name) => identities.includes(`User ${name}`));
    if (user) return `its user ${user}`;
    const group = scc.groups.find((name) => identities.includes(`Group ${name}`));
    if (group) return `its group ${group}`;
    const lets = ({ binding: { metadata }, rules }: Grant): boolean =>
      (metadata.namespace === "" || metadata.namespace === namespace) &&
      rules.some(({ resourceNames }) => resourceNames.length === 0 || resourceNames.includes(nameOf(scc)));
    const binding = identities.flatMap((identity) => this.#byIdentity.get(identity) ?? []).find(lets)?.binding;
    return binding && `${binding.metadata.namespace ? "RoleBinding" : "ClusterRoleBinding"} ${qualifiedName(binding)}`;
  }
}
