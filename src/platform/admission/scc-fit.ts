// Whether an SCC allows what a pod asks for. SELinux, groups, sysctls and other types of volume are taken to fit.

import { includesOrAll } from "../../cluster/fields.ts";
import type { PodSpec } from "../../cluster/inputs/pod-spec.ts";
import type { Scc } from "../../cluster/inputs/sccs.ts";
import { containersOf } from "./new-pod.ts";

/** The SCC's fields that forbid something that the pod asks for. */
export function fieldsAgainst(scc: Scc, spec: PodSpec): (keyof Scc)[] {
  const containers = containersOf(spec);
  const contexts = containers.map(({ securityContext }) => securityContext);
  const capabilities = [...scc.allowedCapabilities, ...scc.defaultAddCapabilities];
  const forbidding: [keyof Scc, boolean][] = [
    ["allowHostNetwork", spec.hostNetwork && !scc.allowHostNetwork],
    ["allowHostPID", spec.hostPID && !scc.allowHostPID],
    ["allowHostIPC", spec.hostIPC && !scc.allowHostIPC],
    ["allowHostPorts", !scc.allowHostPorts && containers.some(({ ports }) => ports.some(({ hostPort }) => hostPort))],
    ["allowPrivilegedContainer", !scc.allowPrivilegedContainer && contexts.some(({ privileged }) => privileged)],
    [
      "allowPrivilegeEscalation",
      scc.allowPrivilegeEscalation === false && contexts.some((context) => context.allowPrivilegeEscalation),
    ],
    [
      "readOnlyRootFilesystem",
      scc.readOnlyRootFilesystem && contexts.some((context) => context.readOnlyRootFilesystem === false),
    ],
    [
      "allowedCapabilities",
      contexts.some((context) => context.capabilities.add.some((name) => !includesOrAll(capabilities, name))),
    ],
    [
      "volumes",
      spec.volumes.some(
        ({ hostPath, emptyDir }) =>
          !includesOrAll(scc.volumes, hostPath ? "hostPath" : emptyDir ? "emptyDir" : "persistentVolumeClaim"),
      ),
    ],
    [
      "seccompProfiles",
      [spec.securityContext, ...contexts].some(({ seccompProfile: { type } }) => type && !allowsProfile(scc, type)),
    ],
    [
      "runAsUser",
      contexts.some(
        ({ runAsUser = spec.securityContext.runAsUser }) => runAsUser !== undefined && !allowsUser(scc, runAsUser),
      ),
    ],
  ];
  return forbidding.flatMap(([field, forbids]) => (forbids ? [field] : []));
}

const profileNames = new Map([
  ["RuntimeDefault", /^(runtime|docker)\/default$/],
  ["Unconfined", /^unconfined$/],
  ["Localhost", /^localhost\//],
]);

function allowsProfile({ seccompProfiles }: Scc, type: string): boolean {
  return seccompProfiles.some((name) => name === "*" || profileNames.get(type)?.test(name));
}

function allowsUser({ runAsUser: { type, uid, uidRangeMin, uidRangeMax } }: Scc, user: number): boolean {
  if (type === "MustRunAsNonRoot") return user !== 0;
  if (type === "MustRunAs") return user === uid;
  if (type !== "MustRunAsRange") return true;
  // With no range of its own it takes the namespace's, which starts above any user that a release names.
  return user >= (uidRangeMin ?? 1e9) && user <= (uidRangeMax ?? Number.POSITIVE_INFINITY);
}

/** Whether a `runAsUser` strategy gives a user to a container that names none. */
export function assignsUser(strategy: string): boolean {
  return strategy !== "RunAsAny" && strategy !== "MustRunAsNonRoot";
}
