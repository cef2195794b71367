import { manual, type Proposal } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";

/** `lead` is a sentence to go before it. */
export function restartKubelet(node: string, lead = ""): Proposal {
  return manual(
    `${lead}Read why in the kubelet's log, then restart the kubelet`,
    oc`adm node-logs ${node} -u kubelet`,
    oc`debug node/${node} -- chroot /host systemctl restart kubelet`,
  );
}
