import { conditionOf, minutesSince, nameOf } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, ref, refsNamed, wholeMinutes } from "../../src/engine/check.ts";
import { manual } from "../../src/engine/fixes.ts";
import type { UnavailableApi } from "../../src/platform/admission/webhooks.ts";
import { oc } from "../../src/platform/oc.ts";
import { operatorOf } from "../../src/platform/workloads/platform-pods.ts";
import { groupBy } from "../../src/util/collections.ts";
import { duration, explanation, listOf } from "../../src/util/wording.ts";
import { ailingPartsOf, type Backends } from "./backends.ts";
import type { Found } from "./codes.ts";

/** One finding a service: OpenShift's own API server stands behind nine APIs. */
export function judgeApis(
  down: readonly UnavailableApi[],
  backends: Backends,
  { operators }: Pick<Inputs, "operators">,
  { now }: Context,
): Found[] {
  const byService = groupBy(down, ({ service }) => `${service.namespace}/${service.name}`);
  return [...byService].map(([serviceName, [{ api, service }, ...others]]): Found => {
    const backend = backends.of(service);
    const apis = [api, ...others.map((other) => other.api)];
    const condition = conditionOf(api, "Available");
    const minutes = minutesSince(condition?.lastTransitionTime ?? api.metadata.creationTimestamp, now);
    const isPassing = minutes < 10 && backends.isBeingReplaced(backend, now);
    const operator = operatorOf(service.namespace, operators.items);
    const why = explanation(condition ?? {}, 160);
    const effect = isPassing
      ? "Its pods are being replaced."
      : "Until it answers, API discovery fails in part, and no namespace can finish being deleted.";
    return {
      code: "webhooks/api-unavailable",
      severity: isPassing ? "note" : "warning",
      objects: [
        ref("APIService", api),
        ...others.map((other) => ref("APIService", other.api)),
        ...ailingPartsOf(backend),
        ...refsNamed("ClusterOperator", [operator]),
      ],
      message: `Service ${serviceName} has not served ${listOf(apis.map(nameOf), 2)} for ${duration(minutes)}: ${why}. ${effect}`,
      remedy:
        backend.isMissing && !operator
          ? [
              manual("Its service is gone. Reinstall the add-on, or remove what it left", [
                ...oc`delete apiservice`,
                ...apis.map(nameOf),
              ]),
            ]
          : [manual("Bring its pods back", oc`-n ${service.namespace} get pods -o wide`)],
      evidence: { service: serviceName, reason: condition?.reason ?? null, minutes: wholeMinutes(minutes) },
    };
  });
}
