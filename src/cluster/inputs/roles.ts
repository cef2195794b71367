// RBAC, as far as it says who may use an SCC.
import * as z from "zod";
import { includesOrAll, listWhere, struct, text, words } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const role = z.object({
  metadata: metadata(),
  rules: listWhere(
    z.object({ apiGroups: words, resources: words, verbs: words, resourceNames: words }),
    "use of security context constraints",
    ({ apiGroups, resources, verbs }) =>
      includesOrAll(verbs, "use") &&
      includesOrAll(apiGroups, "security.openshift.io") &&
      includesOrAll(resources, "securitycontextconstraints"),
  ),
});
export type Role = z.output<typeof role>;

const binding = z.object({
  metadata: metadata(),
  roleRef: struct({ kind: text, name: text }),
  // People's names are not needed.
  subjects: listWhere(
    z.object({ kind: text, namespace: text, name: text }),
    "service accounts and system names",
    ({ kind, name }) => kind === "ServiceAccount" || name.startsWith("system:"),
  ),
});
export type Binding = z.output<typeof binding>;

export const roleResources = {
  clusterRoles: defineResource("rbac.authorization.k8s.io/v1", "ClusterRole", { schema: role }),
  clusterRoleBindings: defineResource("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", { schema: binding }),
  roles: defineResource("rbac.authorization.k8s.io/v1", "Role", { namespaced: true, schema: role }),
  roleBindings: defineResource("rbac.authorization.k8s.io/v1", "RoleBinding", { namespaced: true, schema: binding }),
};
