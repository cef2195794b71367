// Webhooks that work, and have a say over the platform's own pods.

import { nameOf } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { ref } from "../../src/engine/check.ts";
import { manual } from "../../src/engine/fixes.ts";
import { configurationsOf, matches, serviceOf, type WebhookInputs } from "../../src/platform/admission/webhooks.ts";
import { oc } from "../../src/platform/oc.ts";
import { platformPodsOf, releaseNamespaces } from "../../src/platform/workloads/platform-pods.ts";
import { isEmptySelector } from "../../src/platform/workloads/selectors.ts";
import { listOf } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import { Reach, type ReachInputs } from "./reach.ts";

/** `reported` are the webhooks that have a finding already. */
export function judgeThirdParties(inputs: WebhookInputs & ReachInputs, reported: readonly string[]): Found[] {
  const platform = releaseNamespaces(inputs);
  let seen: { reach: Reach; pods: Inputs["pods"]["items"] } | undefined;
  return configurationsOf(inputs).flatMap(({ kind, configuration }): Found[] => {
    const reaching = configuration.webhooks.flatMap((webhook) => {
      const service = serviceOf(webhook, inputs.apiServices.items);
      const isOwn = service ? platform.has(service.namespace) : webhook.name.endsWith(".openshift.io");
      if (isOwn || webhook.failurePolicy === "Ignore" || reported.includes(webhook.name)) return [];
      if (!matches(webhook, "CREATE pods")) return [];
      if (inputs.namespaces.shortfall && !isEmptySelector(webhook.namespaceSelector)) return [];
      seen ??= { reach: new Reach(inputs), pods: platformPodsOf(inputs) };
      const { reach, pods } = seen;
      const reached = pods.filter((pod) => reach.sees({ webhook, steps: ["starts"] }, "starts", pod));
      return reached.length > 0 ? [{ webhook, reached }] : [];
    });
    if (reaching.length === 0) return [];
    const names = reaching.map(({ webhook }) => webhook.name);
    const namespaces = [...new Set(reaching.flatMap(({ reached }) => reached.map((pod) => pod.metadata.namespace)))];
    const isConditional = reaching.every(({ webhook }) => webhook.matchConditions.length > 0);
    return [
      {
        code: "webhooks/reaches-platform",
        severity: isConditional ? "note" : "warning",
        objects: [ref(kind, configuration)],
        message: `The admission webhook ${listOf(names, 3)} fails closed, and is asked about new pods in ${listOf(namespaces, 3)}${isConditional ? ", unless its matchConditions exempt them" : ""}. The update replaces those pods, and stops if one is refused or broken.`,
        remedy: [
          manual(
            "Exempt the platform's namespaces in the add-on's settings, or in its namespaceSelector",
            oc`edit ${kind.toLowerCase()} ${nameOf(configuration)}`,
          ),
        ],
        evidence: { webhooks: names, namespaces },
      },
    ];
  });
}
