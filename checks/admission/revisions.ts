// A static pod has no template to admit, but each of its revisions is a new set of ConfigMaps and Secrets.

import { manual, ocOn } from "../../src/engine/fixes.ts";
import type { Admission } from "../../src/platform/admission/admission.ts";
import { staticPodNamespaces } from "../../src/platform/control-plane/guards.ts";
import type { Found } from "./codes.ts";
import { titleOf } from "./subjects.ts";

export function revisionFindings(admission: Admission): Found[] {
  return staticPodNamespaces.flatMap((namespace) =>
    admission
      .policyOf(namespace)
      .limits.filter(({ resource, spare }) => /^(count\/)?(configmaps|secrets)$/.test(resource) && spare < 1)
      .map(
        ({ quota, resource, hard, spare }): Found => ({
          code: "admission/quota",
          severity: "warning",
          objects: [quota, { kind: "Namespace", name: namespace }],
          qualifier: resource,
          message: `${titleOf(quota)} is full, with ${hard - spare} of ${hard} ${resource} in use. Each new revision of the static pods in ${namespace} needs more, so the update may wait for it.`,
          remedy: [manual(`Raise or remove the quota's ${resource}`, ocOn("edit", quota))],
          evidence: { resource, workloads: 0 },
        }),
      ),
  );
}
