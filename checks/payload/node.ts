// What a node's own pull of the release proves.
import { manual } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { targetName } from "../../src/platform/release/target.ts";
import type { Gap } from "../../src/report/report.ts";
import type { Found } from "./codes.ts";
import type { Survey } from "./survey.ts";

export function nodeFindings({ probe: { node: pull, image }, target }: Survey): Found[] {
  if (!pull || pull.outcome === "no-verdict") return [];
  const { node, outcome, detail } = pull;
  const release = `the release image of ${targetName(target)}`;
  const about = { objects: [{ kind: "Node", name: node }], evidence: { image, ...pull } } satisfies Partial<Found>;
  if (outcome === "pulled") {
    const message = `${node} pulled ${release}, with its own rules, credentials, trust and route. That does not prove the components, the OS image, the GPG signature, other nodes, or layers that it already had.`;
    const remedy = "Nothing. The image stays on the node until the kubelet collects it.";
    return [{ ...about, code: "payload/node-pulled", severity: "note", message, remedy }];
  }
  const final = outcome === "refused";
  const message = `${node} could not pull ${release}: ${detail}. The cluster's own download ${final ? "would" : "may"} fail alike.`;
  const remedy = [
    manual(
      "Fix what the message names. To try by hand",
      oc`debug node/${node} -- chroot /host podman pull --authfile /var/lib/kubelet/config.json ${image}`,
    ),
  ];
  return [{ ...about, code: "payload/node-pull-failed", severity: final ? "blocker" : "warning", message, remedy }];
}

export function nodeGaps({ probe: { node: pull } }: Survey): Gap[] {
  const gap = (reason: string, remedy: string): Gap[] => [{ input: "node-probe", reason, remedy, decisive: true }];
  if (pull?.outcome === "failed")
    return gap(`the pull on ${pull.node} failed in a way that may pass`, "Run again, or name another node.");
  if (pull?.outcome !== "no-verdict") return [];
  return gap(
    `--probe-node gave no verdict: ${pull.detail}`,
    "It needs create, get and delete on pods, and get on pods/log, in openshift-cluster-version. Check those, or name another node.",
  );
}
