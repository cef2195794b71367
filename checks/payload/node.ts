// What a node's own pull of the release proves.
import { targetName } from "../../src/platform/release/target.ts";
import type { Gap } from "../../src/report/report.ts";
import { shell } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import type { Survey } from "./survey.ts";

export function nodeFindings({ probe: { node: pull, image }, target }: Survey): Found[] {
  if (!pull || pull.outcome === "no-verdict") return [];
  const { node, outcome, detail } = pull;
  const common = {
    objects: [{ kind: "Node", name: node }],
    evidence: { image, ...pull },
  } satisfies Partial<Found>;
  if (outcome === "pulled") {
    return [
      {
        ...common,
        code: "payload/node-pulled",
        severity: "note",
        message: `${node} pulled the release image of ${targetName(target)}, with its own rules, credentials, trust and route. That does not prove the components, the OS image, the GPG signature, other nodes, or layers that it already had.`,
        remedy: "Nothing. The image stays on the node until the kubelet collects it.",
      },
    ];
  }
  const final = outcome === "refused";
  return [
    {
      ...common,
      code: "payload/node-pull-failed",
      severity: final ? "blocker" : "warning",
      message: `${node} could not pull the release image of ${targetName(target)}: ${detail}. The cluster's own download ${final ? "would" : "may"} fail alike.`,
      remedy: shell`Mend what the message names. To try by hand: oc debug node/${node} -- chroot /host podman pull --authfile /var/lib/kubelet/config.json ${image}`,
    },
  ];
}

export function nodeGaps({ probe: { node: pull } }: Survey): Gap[] {
  if (pull?.outcome !== "failed" && pull?.outcome !== "no-verdict") return [];
  const failed = pull.outcome === "failed";
  return [
    {
      input: "node-probe",
      reason: failed
        ? `the pull on ${pull.node} failed in a way that may pass`
        : `--probe-node gave no verdict: ${pull.detail}`,
      remedy: failed
        ? "Run again, or name another node."
        : "It needs create, get and delete on pods, and get on pods/log, in openshift-cluster-version. Check those, or name another node.",
      decisive: true,
    },
  ];
}
