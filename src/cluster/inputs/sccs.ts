import * as z from "zod";
import { flag, integer, optional, struct, text, words } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const userId = optional(z.number());

const schema = z.object({
  metadata: metadata(),
  priority: integer,
  users: words,
  groups: words,
  allowPrivilegedContainer: flag,
  allowHostNetwork: flag,
  allowHostPorts: flag,
  allowHostPID: flag,
  allowHostIPC: flag,
  allowPrivilegeEscalation: optional(z.boolean()),
  seccompProfiles: words,
  volumes: words,
  allowedCapabilities: words,
  defaultAddCapabilities: words,
  requiredDropCapabilities: words,
  readOnlyRootFilesystem: flag,
  runAsUser: struct({ type: text, uid: userId, uidRangeMin: userId, uidRangeMax: userId }),
  seLinuxContext: struct({ type: text }),
});
export type Scc = z.output<typeof schema>;

export const sccs = defineResource("security.openshift.io/v1", "SecurityContextConstraints", {
  plural: "securitycontextconstraints",
  schema,
});
